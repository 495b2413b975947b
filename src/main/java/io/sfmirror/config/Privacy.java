package io.sfmirror.config;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.secret.HashKey;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for personal data. They hold for every object, whatever its own settings say.
 *
 * @param key null if the config has none, or the command reads no rows and so does without
 * @param inForce by {@code Object.Field}, the protection that a table's columns have so far. It
 *     holds until its lifting is accepted, whatever the rules say.
 */
public record Privacy(
    List<FieldRule> exclude,
    List<FieldRule> hash,
    @Nullable HashKey key,
    Map<String, Treatment> inForce) {
  /** What the rules do to a field, from the weakest protection to the strongest. */
  public enum Treatment {
    NONE,
    HASH,
    EXCLUDE
  }

  public Privacy(List<FieldRule> exclude, List<FieldRule> hash, @Nullable HashKey key) {
    this(exclude, hash, key, Map.of());
  }

  /** With the protection that the object's fields have so far, by their names. */
  public Privacy keeping(String object, Map<String, Treatment> byField) {
    Map<String, Treatment> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byField.forEach((field, treatment) -> all.put(object + "." + field, treatment));
    return new Privacy(exclude, hash, key, all);
  }

  public Privacy rulesAlone() {
    return new Privacy(exclude, hash, key);
  }

  public boolean hasRules() {
    return !exclude.isEmpty() || !hash.isEmpty() || !inForce.isEmpty();
  }

  public List<FieldRule> rules() {
    return Stream.concat(exclude.stream(), hash.stream()).toList();
  }

  public Treatment treatmentOf(ObjectDescription object, FieldDescription field) {
    return forType(
        field.type(), treatment(object.name(), field.name(), rule -> rule.matches(object, field)));
  }

  /** For a field without a describe. The type is empty if it is not known. */
  public Treatment treatmentOf(String object, String field, String type) {
    return forType(
        type, treatment(object, field, rule -> rule.matchesUndescribed(object, field, type)));
  }

  /** A file cannot be stored as a hash, so one that a rule would hash is left out. */
  private static Treatment forType(String type, Treatment treatment) {
    return treatment == Treatment.HASH && type.equals(FieldDescription.BLOB_TYPE)
        ? Treatment.EXCLUDE
        : treatment;
  }

  /** Where several protections apply, the strongest wins. */
  private Treatment treatment(String object, String field, Predicate<FieldRule> matches) {
    if (!hasRules()) {
      return Treatment.NONE;
    }
    Treatment soFar = inForce.getOrDefault(object + "." + field, Treatment.NONE);
    if (soFar == Treatment.EXCLUDE || exclude.stream().anyMatch(matches)) {
      return Treatment.EXCLUDE;
    }
    return hash.stream().anyMatch(matches) ? Treatment.HASH : soFar;
  }
}
