package io.sfmirror.config;

import io.sfmirror.failure.Retries;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A validated config file.
 *
 * @param keepRuns how long entries stay in the run log
 * @param groups the settings of the features that have a section of their own
 */
public record Config(
    SalesforceConfig salesforce,
    TargetConfig target,
    S3Config s3,
    int parallelism,
    Retries retries,
    RunRetention keepRuns,
    NewObjects newObjects,
    ObjectSettings defaults,
    List<ObjectEntry> objects,
    List<NamePattern> excludeObjects,
    KeyGroup.Values groups) {

  /**
   * How long the run log keeps its entries.
   *
   * @param idle for the entries of runs that succeeded with no change, reject or warning
   */
  public record RunRetention(Duration all, Duration idle) {}

  /** What a sync does about an object that has no table yet. */
  public enum NewObjects {
    CREATE,
    /** Leaves it out if a pattern chose it. One that is named still fails. */
    SKIP,
    FAIL
  }

  /**
   * The entry that governs the object, or null if it is not selected. The more specific wins: a
   * name beats a pattern, whether it selects or excludes, and on a tie the exclusion wins.
   */
  public @Nullable ObjectEntry entryFor(String object) {
    for (boolean wildcard : new boolean[] {false, true}) {
      Predicate<NamePattern> applies =
          name -> name.isWildcard() == wildcard && name.matches(object);
      if (excludeObjects.stream().anyMatch(applies)) {
        return null;
      }
      for (ObjectEntry entry : objects) {
        if (applies.test(entry.name())) {
          return entry;
        }
      }
    }
    return null;
  }
}
