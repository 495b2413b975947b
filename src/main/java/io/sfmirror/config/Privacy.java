package io.sfmirror.config;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.secret.HashKey;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for personal data. They hold for every object, whatever its own settings say.
 *
 * @param key null if the config has none, or the command reads no rows and so does without
 */
public record Privacy(List<FieldRule> exclude, List<FieldRule> hash, @Nullable HashKey key) {
  /** What the rules do to a field. */
  public enum Treatment {
    NONE,
    EXCLUDE,
    HASH
  }

  public boolean hasRules() {
    return !exclude.isEmpty() || !hash.isEmpty();
  }

  public List<FieldRule> rules() {
    return Stream.concat(exclude.stream(), hash.stream()).toList();
  }

  public Treatment treatmentOf(ObjectDescription object, FieldDescription field) {
    return forType(field.type(), treatment(rule -> rule.matches(object, field)));
  }

  /** For a field without a describe. The type is empty if it is not known. */
  public Treatment treatmentOf(String object, String field, String type) {
    return forType(type, treatment(rule -> rule.matchesUndescribed(object, field, type)));
  }

  /** A file cannot be stored as a hash, so one that a rule would hash is left out. */
  private static Treatment forType(String type, Treatment treatment) {
    return treatment == Treatment.HASH && type.equals(FieldDescription.BLOB_TYPE)
        ? Treatment.EXCLUDE
        : treatment;
  }

  /** Where both lists match, the stricter one wins. */
  private Treatment treatment(Predicate<FieldRule> matches) {
    if (!hasRules()) {
      return Treatment.NONE;
    }
    if (exclude.stream().anyMatch(matches)) {
      return Treatment.EXCLUDE;
    }
    return hash.stream().anyMatch(matches) ? Treatment.HASH : Treatment.NONE;
  }
}
