package io.sfmirror.privacy;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An object with a row for each change of a tracked field, such as ContactHistory.
 *
 * @param nameField says which field a row is about
 * @param valueFields hold that field's values, as OldValue and NewValue do
 * @param parent the object whose fields are tracked; null if there are several, as in
 *     FieldHistoryArchive
 */
record FieldHistory(
    ObjectDescription describe,
    FieldDescription nameField,
    List<FieldDescription> valueFields,
    @Nullable String parent) {
  /** Newer describes have it. It gives the tracked field's type. */
  static final String DATA_TYPE = "DataType";

  private static final Pattern HISTORY = Pattern.compile("(.+?)(__History|FieldHistory|History)");
  private static final Map<String, String> DATA_TYPES =
      Map.of(
          "date",
          "DateOnly",
          "time",
          "TimeOnly",
          "encryptedstring",
          "EncryptedText",
          "string",
          "Text",
          "reference",
          "EntityId");

  /** Empty for any other object. */
  static Optional<FieldHistory> of(ObjectDescription describe) {
    List<FieldDescription> values =
        describe.fields().stream()
            .filter(
                field ->
                    field.isStandard()
                        && (field.name().startsWith("OldValue")
                            || field.name().startsWith("NewValue")))
            .toList();
    return Stream.of("Field", "FieldName")
        .flatMap(name -> Stream.ofNullable(describe.field(name)))
        .findFirst()
        .filter(name -> !values.isEmpty())
        .map(
            name ->
                new FieldHistory(
                    describe,
                    name,
                    values,
                    trackedObject(describe.name())
                        .filter(object -> !object.equals("Activity"))
                        .orElse(null)));
  }

  /**
   * Contact for ContactHistory, and Invoice__c for Invoice__History. Empty for a name of another
   * form.
   */
  static Optional<String> trackedObject(String history) {
    Matcher name = HISTORY.matcher(history);
    return name.matches()
        ? Optional.of(name.group(1) + (name.group(2).startsWith("__") ? "__c" : ""))
        : Optional.empty();
  }

  /**
   * What the rows about this field have in {@link #nameField}. The lookup AccountId is tracked as
   * Account.
   */
  static List<String> namesOf(FieldRef field) {
    if (field.type().equals("reference") && field.name().endsWith("Id")) {
      return List.of(field.name(), field.name().replaceFirst("Id$", ""));
    }
    return field.name().equals("Name") && field.isOf("Account")
        ? List.of("Name", "TextName")
        : List.of(field.name());
  }

  /** The names that its own describe offers, which may include those of hidden fields. */
  Stream<String> listedNames() {
    return nameField.notes().picklist().stream()
        .map(FieldDescription.PicklistValue::value)
        .filter(name -> name.matches("\\w+"));
  }

  /** What {@link #DATA_TYPE} says for a field of this type. */
  static String dataTypeOf(String type) {
    return DATA_TYPES.getOrDefault(type.toLowerCase(Locale.ROOT), type);
  }
}
