package io.sfmirror.schedule;

import io.sfmirror.failure.Cancellation;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts cycles one after another, at the times of a schedule. It does not know what a cycle does.
 */
public final class Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
  // Short sleeps, so that a suspended machine or a corrected clock does not delay a cycle for long.
  private static final long LONGEST_SLEEP_MILLIS = 10_000;

  private Scheduler() {}

  /**
   * Returns the last cycle's result. Each is given its number, from 0. Throws {@link Cancellation}
   * if the thread is interrupted.
   */
  public static <R> R run(Schedule schedule, long cycles, LongFunction<R> cycle) {
    Instant start = null;
    for (long number = 0; ; number++) {
      start = schedule.next(start, Instant.now());
      if (start.isAfter(Instant.now().plusSeconds(1))) {
        LOG.info("The next cycle starts at {}", start.truncatedTo(ChronoUnit.SECONDS));
      }
      sleepUntil(start);
      R result = cycle.apply(number);
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      if (number == cycles - 1) {
        return result;
      }
    }
  }

  /**
   * Whether an object with an interval of its own takes part in this cycle.
   *
   * <p>It is due a twentieth early. With hourly cycles and {@code every: 1h}, a cycle that starts a
   * second sooner than the last would otherwise skip it.
   */
  public static boolean isDue(@Nullable Duration every, @Nullable Instant lastStart, Instant now) {
    return every == null
        || lastStart == null
        || !lastStart.plus(every.minus(every.dividedBy(20))).isAfter(now);
  }

  private static void sleepUntil(Instant time) {
    try {
      while (Instant.now().isBefore(time)) {
        Thread.sleep(
            Math.max(
                1,
                Math.min(LONGEST_SLEEP_MILLIS, Duration.between(Instant.now(), time).toMillis())));
      }
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }
}
