package io.sfmirror.database.trino;

import io.sfmirror.config.Key;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.Keys;
import io.sfmirror.config.Section;
import io.sfmirror.config.StoreLocation;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.config.Times;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code target} that only Trino has.
 *
 * @param staging where rows wait as Parquet files; null if they travel inside statements
 * @param stagingInTrino the same place as Trino names it, if that is not the usual way
 * @param lease how long a table's lock lasts unless its holder renews it
 * @param compactEvery null for never
 * @param keepSnapshots how old a snapshot has to be for a compaction to expire it
 */
record TrinoConfig(
    @Nullable StoreLocation staging,
    @Nullable String stagingInTrino,
    Duration lease,
    @Nullable Duration compactEvery,
    Duration keepSnapshots) {
  private static final Keys KEYS = new Keys();
  private static final Key<String> STAGING = KEYS.custom("staging", StoreLocation::read);
  private static final Key<String> STAGING_IN_TRINO =
      KEYS.parsed("stagingInTrino", TrinoConfig::location);
  private static final Key<Duration> LEASE =
      KEYS.parsed("lease", text -> Times.secondsUpToAnHour(text, 5), Duration.ofSeconds(60));
  private static final Key<Duration> COMPACT_EVERY =
      KEYS.parsed("compactEvery", Times::positiveDuration, Duration.ofHours(24));
  private static final Key<Duration> KEEP_SNAPSHOTS =
      KEYS.parsed("keepSnapshots", Times::duration, Duration.ofDays(7));

  static final KeyGroup<TrinoConfig> GROUP =
      KeyGroup.inTarget(TrinoConfig.class, KEYS, TrinoConfig::read);

  /** Null for any other database. */
  private static @Nullable TrinoConfig read(Section section, KeyGroup.Context context) {
    if (!section.get(TargetConfig.URL).startsWith("jdbc:trino:")) {
      KEYS.all().stream()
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
    if (section.has(STAGING_IN_TRINO) && !section.has(STAGING)) {
      section.problem(
          STAGING_IN_TRINO,
          "stagingInTrino does nothing without target.staging. Add that, or remove it.");
    }
    String staging = section.find(STAGING);
    return new TrinoConfig(
        staging == null ? null : new StoreLocation(staging, context.s3()),
        section.find(STAGING_IN_TRINO),
        section.get(LEASE),
        section.isOff(COMPACT_EVERY) ? null : section.get(COMPACT_EVERY),
        section.get(KEEP_SNAPSHOTS));
  }

  private static String location(String text) {
    if (!text.matches("\\w+://.*")) {
      throw new IllegalArgumentException("write it as Trino does, as in local:///staging");
    }
    return text;
  }
}
