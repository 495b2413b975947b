package io.sfmirror.objects;

import io.sfmirror.config.IdentifierCase;
import io.sfmirror.config.Privacy;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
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
  public static List<Finding> in(List<ObjectDescription> objects, Privacy privacy) {
    Map<String, Finding> byRule = new LinkedHashMap<>();
    for (ObjectDescription object : objects) {
      for (FieldDescription field : object.fields()) {
        String name = object.name() + "." + field.name();
        boolean byType = CONTACT_TYPES.contains(field.type());
        // A user's login name has the form of an email address, and mostly is one.
        boolean hash = byType || name.equals("User.Username");
        if ((hash || isSensitive(object, field))
            && privacy.treatmentOf(object, field) == Privacy.Treatment.NONE) {
          byRule
              .computeIfAbsent(
                  byType ? "type:" + field.type() : name,
                  rule -> new Finding(rule, hash, new ArrayList<>()))
              .fields
              .add(name);
        }
      }
    }
    return List.copyOf(byRule.values());
  }

  private static boolean isSensitive(ObjectDescription object, FieldDescription field) {
    return field.isEncrypted()
        || (field.type().equals("address") && PEOPLE.contains(object.name()))
        || SENSITIVE.matcher(IdentifierCase.SNAKE.respell(field.name())).find();
  }
}
