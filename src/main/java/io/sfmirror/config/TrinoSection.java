package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the keys of the {@code target} section that only Trino has. */
final class TrinoSection {
  static final List<String> KEYS =
      List.of("staging", "stagingInTrino", "lease", "compactEvery", "keepSnapshots");

  private TrinoSection() {}

  /** Null for any other database. */
  static @Nullable TrinoConfig read(Section section, String url, S3Config s3) {
    if (!url.startsWith("jdbc:trino:")) {
      KEYS.stream()
          .filter(section::has)
          .forEach(
              key ->
                  section.problem(
                      key,
                      "target."
                          + key
                          + " is only for jdbc:trino. Remove it, or correct target.url."));
      return null;
    }
    if (section.has("stagingInTrino") && !section.has("staging")) {
      section.problem(
          "stagingInTrino",
          "stagingInTrino does nothing without target.staging. Add that, or remove it.");
    }
    boolean compacts =
        !requireNonNullElse(section.text("compactEvery"), "").matches(ObjectsSection.OFF);
    return new TrinoConfig(
        StoreLocation.read(section, "staging", s3),
        section.parsed("stagingInTrino", TrinoSection::location),
        section.parsed("lease", TrinoSection::lease, Duration.ofSeconds(60)),
        compacts
            ? section.parsed("compactEvery", Times::positiveDuration, Duration.ofHours(24))
            : null,
        section.parsed("keepSnapshots", Times::duration, Duration.ofDays(7)));
  }

  private static String location(String text) {
    if (!text.matches("\\w+://.*")) {
      throw new IllegalArgumentException("write it as Trino does, as in local:///staging");
    }
    return text;
  }

  private static Duration lease(String text) {
    Duration lease = Times.duration(text);
    if (lease.toSeconds() < 5 || lease.compareTo(Duration.ofHours(1)) > 0) {
      throw new IllegalArgumentException("it must be from 5s to 1h");
    }
    return lease;
  }
}
