package io.sfmirror.config;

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
  /** Those that protect a field. */
  public List<FieldRule> rules() {
    return Stream.concat(exclude.stream(), hash.stream()).toList();
  }

  public boolean hasRules() {
    return !exclude.isEmpty() || !hash.isEmpty();
  }
}
