package io.sfmirror.privacy;

import io.sfmirror.config.IdentifierCase;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.ReplicatedObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Guesses from names and types which fields hold personal data. It cannot see into free text. */
public final class PersonalData {
  private static final Set<String> CONTACT_TYPES = Set.of("email", "phone");
  private static final Set<String> PEOPLE = Set.of("Contact", "Lead", "User", "Individual");
  // Whole words of the name in snake case, so that "dob" does not find Adobe.
  private static final Pattern SENSITIVE =
      Pattern.compile(
          "(^|_)(ssn|social_security|national_id|national_insurance|passport|tax_id|birth|birthdate|birthday|dob|gender|iban|bank_account|credit_card|card_number|salary|drivers?_licen[cs]e|ethnicity|religion|medical|diagnosis)(_|$)");

  /**
   * Fields that one privacy rule would cover.
   *
   * @param hash whether hashing suits them, as people join on them; if not, they are best excluded
   */
  public record Finding(String rule, boolean hash, List<String> fields) {}

  private PersonalData() {}

  /** Leaves out what the privacy rules cover already. */
  public static List<Finding> in(List<ReplicatedObject> objects) {
    Map<String, Finding> byRule = new LinkedHashMap<>();
    for (ReplicatedObject object : objects) {
      for (FieldDescription field : object.describe().fields()) {
        String name = object.name() + "." + field.name();
        if (looksPersonal(object.describe(), field) && !isCovered(object, field)) {
          byRule
              .computeIfAbsent(
                  CONTACT_TYPES.contains(field.type()) ? "type:" + field.type() : name,
                  rule ->
                      new Finding(rule, isJoinedOn(object.describe(), field), new ArrayList<>()))
              .fields
              .add(name);
        }
      }
    }
    return List.copyOf(byRule.values());
  }

  /** An address is stored as its parts. */
  private static boolean isCovered(ReplicatedObject object, FieldDescription field) {
    List<FieldDescription> parts =
        object.describe().fields().stream()
            .filter(part -> field.isCompound() && field.name().equals(part.compound()))
            .toList();
    return (parts.isEmpty() ? List.of(field) : parts)
        .stream().allMatch(part -> object.protection().hasRuleFor(part.name()));
  }

  /** A part of an address or a location is judged by the whole too. */
  static boolean mayBePersonal(ObjectDescription object, FieldDescription field) {
    FieldDescription whole = object.addressOrLocationOf(field);
    return looksPersonal(object, field) || (whole != null && looksPersonal(object, whole));
  }

  private static boolean looksPersonal(ObjectDescription object, FieldDescription field) {
    return isJoinedOn(object, field) || isSensitive(object, field);
  }

  /** A user's login name has the form of an email address, and mostly is one. */
  private static boolean isJoinedOn(ObjectDescription object, FieldDescription field) {
    return CONTACT_TYPES.contains(field.type())
        || (object.name().equals("User") && field.is("Username"));
  }

  private static boolean isSensitive(ObjectDescription object, FieldDescription field) {
    return field.isEncrypted()
        || (field.type().equals("address") && PEOPLE.contains(object.name()))
        || SENSITIVE.matcher(IdentifierCase.SNAKE.respell(field.name())).find();
  }
}
