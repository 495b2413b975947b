package io.sfmirror.objects;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the fields whose values can change while no stamp of their own row moves. */
final class UnstampedFields {
  // Nobody can write these, yet they are fixed, move a stamp, or differ by who is asking.
  private static final Set<String> NOT_COMPUTED =
      Set.of(
          "IsDeleted",
          "CreatedById",
          "LastModifiedById",
          "MasterRecordId",
          "NamespacePrefix",
          "LastActivityDate",
          "LastViewedDate",
          "LastReferencedDate");

  private UnstampedFields() {}

  /** Salesforce sets these when the user who asks looks at the record. */
  static boolean tellsOfViewing(FieldDescription field) {
    return field.is("LastViewedDate") || field.is("LastReferencedDate");
  }

  static Predicate<FieldDescription> of(ObjectDescription object, ChangeFields changeFields) {
    Predicate<FieldDescription> undeclared = undeclared(object, changeFields);
    return field ->
        field.calculated()
            || (field.is("Status") && KnownObjects.hasComputedStatus(object.name()))
            || (!field.autoNumber()
                && !ChangeFields.isStamp(field)
                && !NOT_COMPUTED.contains(field.name())
                && undeclared.test(field));
  }

  /**
   * Fields such as Case.ContactEmail show a parent's value, and are not marked as calculated. What
   * gives them away is that they cannot be written.
   */
  private static Predicate<FieldDescription> undeclared(
      ObjectDescription object, ChangeFields changeFields) {
    if (changeFields.editStamp() == null) {
      // No stamp shows edits, so every field is refreshed, unless the object is read whole anyway
      // or is a log.
      return field ->
          changeFields.filter() != null
              && (object.updateable() || !KnownObjects.isLog(object.name()));
    }
    if (object.fields().stream().anyMatch(FieldDescription::writable)
        || KnownObjects.showsFieldsOfParents(object.name())) {
      return field -> field.isStandard() && !field.writable();
    }
    // To a user who may only read, no field is writable. Taking them all would read the whole
    // object every day, so only those count that are named after a lookup.
    List<String> relationships =
        object.fields().stream()
            .flatMap(field -> Stream.ofNullable(field.lookup()))
            // Asset.ProductCode comes through Product2.
            .map(lookup -> lookup.relationship().replaceFirst("\\d+$", ""))
            .toList();
    return field ->
        field.isStandard()
            && field.lookup() == null
            && relationships.stream().anyMatch(field.name()::startsWith);
  }
}
