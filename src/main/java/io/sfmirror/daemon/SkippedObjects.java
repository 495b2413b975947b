package io.sfmirror.daemon;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.objects.Due;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Paces the objects that cannot be replicated, of which a whole org has many. They commit nothing,
 * so no checkpoint says when they were last looked at, and each would cost a probe in every cycle.
 */
final class SkippedObjects {
  private final Config config;
  private final Set<String> skipped = ConcurrentHashMap.newKeySet();
  private final Map<String, Instant> lastTurns = new HashMap<>();

  SkippedObjects(Config config) {
    this.config = config;
  }

  /** Any thread may call this. */
  void note(Outcome outcome) {
    if (outcome.status() == Status.SKIPPED) {
      skipped.add(outcome.name());
    } else {
      skipped.remove(outcome.name());
    }
  }

  boolean contains(String object) {
    return skipped.contains(object);
  }

  /** The given interval, except that a skipped object waits as long as its {@code every} allows. */
  @Nullable Duration interval(String object, @Nullable Duration every) {
    return contains(object)
        ? requireNonNull(config.entryFor(object)).settings().every().longest()
        : every;
  }

  /** Asks the rule, for a skipped object with its longer interval and the time of its last turn. */
  boolean isDue(
      Due rule, String object, @Nullable Duration every, @Nullable Instant lastStart, Instant now) {
    boolean due =
        rule.test(
            object,
            interval(object, every),
            contains(object) ? lastTurns.get(object) : lastStart,
            now);
    if (due) {
      lastTurns.put(object, now);
    }
    return due;
  }
}
