package io.sfmirror.config;

import io.sfmirror.secret.HashKey;
import io.sfmirror.secret.Secrets;
import java.util.List;

/** Reads the {@code privacy} section. */
final class PrivacySection {
  static final List<String> KEYS = List.of("exclude", "hash", "allow", "hashKey");

  // The fields that no table can be kept up to date without, as name:type.
  private static final List<String> NEEDED_FIELDS =
      List.of(
          "Id:id",
          "SystemModstamp:datetime",
          "LastModifiedDate:datetime",
          "CreatedDate:datetime",
          "IsDeleted:boolean");

  private PrivacySection() {}

  /** A command that reads no rows has no use for the key, and so need not have access to it. */
  static PrivacyConfig read(Section section, Secrets secrets, boolean needsKey) {
    List<FieldRule> exclude = rules(section, "exclude");
    List<FieldRule> hash = rules(section, "hash");
    List<FieldRule> allow = section.list("allow", PrivacySection::exemption);
    if (!needsKey) {
      return new PrivacyConfig(exclude, hash, allow, null);
    }
    if (!hash.isEmpty() && !section.has("hashKey")) {
      section.missing(
          "privacy.hash needs a hashKey that is not empty. Put a long random text in a file, and"
              + " add 'hashKey: ${file:secrets/hash-key}'.");
    }
    String key = section.verbatim("hashKey");
    if (key != null && section.text("hashKey") == null) {
      section.problem("hashKey", "hashKey is blank. Give it a long random text.");
    }
    return new PrivacyConfig(
        exclude, hash, allow, key == null ? null : new HashKey(secrets.add(key)));
  }

  private static List<FieldRule> rules(Section section, String key) {
    return section.list(key, PrivacySection::rule);
  }

  private static FieldRule rule(String text) {
    FieldRule rule = FieldRule.parse(text);
    for (String needed : NEEDED_FIELDS) {
      String[] nameAndType = needed.split(":", 2);
      if (rule.field().matches(nameAndType[0]) && rule.type().matches(nameAndType[1])) {
        throw new IllegalArgumentException(
            "the privacy rule %s would hit %s, which is needed to follow changes. Narrow the rule, or list the object in excludeObjects"
                .formatted(text, nameAndType[0]));
      }
    }
    return rule;
  }

  private static FieldRule exemption(String text) {
    FieldRule rule = FieldRule.parse(text);
    if (rule.isForType()) {
      throw new IllegalArgumentException(
          "privacy.allow takes names such as Case.ContactEmail, and not " + text);
    }
    return rule;
  }
}
