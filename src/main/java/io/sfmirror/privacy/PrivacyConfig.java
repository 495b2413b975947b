package io.sfmirror.privacy;

import io.sfmirror.config.Config;
import io.sfmirror.config.Key;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.Keys;
import io.sfmirror.config.Section;
import io.sfmirror.secret.HashKey;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for personal data. They hold for every object, whatever its own settings say.
 *
 * @param allow fields that are copied although they derive from a protected one, or are new
 * @param key null if the config has none, or the command reads no rows and so does without
 */
public record PrivacyConfig(
    List<FieldRule> exclude, List<FieldRule> hash, List<FieldRule> allow, @Nullable HashKey key) {

  private static final Keys KEYS = new Keys();
  private static final Key<List<FieldRule>> EXCLUDE = KEYS.list("exclude", PrivacyConfig::rule);
  private static final Key<List<FieldRule>> HASH = KEYS.list("hash", PrivacyConfig::rule);
  private static final Key<List<FieldRule>> ALLOW = KEYS.list("allow", PrivacyConfig::exemption);
  private static final Key<String> HASH_KEY = KEYS.verbatim("hashKey");

  public static final KeyGroup<PrivacyConfig> GROUP =
      KeyGroup.inSection("privacy", PrivacyConfig.class, KEYS, PrivacyConfig::read);

  // The fields that no table can be kept up to date without, as name:type.
  private static final List<String> NEEDED_FIELDS =
      List.of(
          "Id:id",
          "SystemModstamp:datetime",
          "LastModifiedDate:datetime",
          "CreatedDate:datetime",
          "IsDeleted:boolean");

  /** Those that protect a field. */
  public List<FieldRule> rules() {
    return Stream.concat(exclude.stream(), hash.stream()).toList();
  }

  public boolean hasRules() {
    return !exclude.isEmpty() || !hash.isEmpty();
  }

  private static PrivacyConfig read(Section section, KeyGroup.Context context) {
    List<FieldRule> exclude = section.get(EXCLUDE);
    List<FieldRule> hash = section.get(HASH);
    List<FieldRule> allow = section.get(ALLOW);
    // A command that reads no rows does not use the key, and so need not have access to it.
    if (!context.readsRows()) {
      return new PrivacyConfig(exclude, hash, allow, null);
    }
    if (!hash.isEmpty() && !section.has(HASH_KEY)) {
      section.missing(
          "privacy.hash needs a hashKey that is not empty. Put a long random text in a file, and"
              + " add 'hashKey: ${file:secrets/hash-key}'.");
    }
    String key = section.find(HASH_KEY);
    if (key != null && section.text(HASH_KEY) == null) {
      section.problem(HASH_KEY, "hashKey is blank. Give it a long random text.");
    }
    return new PrivacyConfig(
        exclude, hash, allow, key == null ? null : new HashKey(context.secrets().add(key)));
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

  static PrivacyConfig of(Config config) {
    return config.groups().get(GROUP);
  }
}
