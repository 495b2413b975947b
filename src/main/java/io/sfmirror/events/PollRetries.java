package io.sfmirror.events;

import io.sfmirror.daemon.Scheduler;
import io.sfmirror.failure.BackOff;
import io.sfmirror.failure.Failure;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * Tries the failed polls of objects with events again. An object gets no events until a poll has
 * succeeded, and its next timed one may be hours away.
 */
final class PollRetries {
  static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  // Stands for all objects, while no cycle has got as far as to find out which there are.
  private static final String FIRST_CYCLE = "";

  private record Retry(int failuresInARow, Future<?> timer) {}

  private final Scheduler scheduler;
  private final BackOff backOff;
  private final Map<String, Retry> byObject = new HashMap<>();

  PollRetries(Scheduler scheduler, Duration firstWait) {
    this.scheduler = scheduler;
    this.backOff = new BackOff(firstWait, LONGEST_WAIT);
  }

  /**
   * False at the API reserve, and for a login that Salesforce has refused: trying that again and
   * again could lock the user out.
   */
  static boolean isWorthRetrying(Failure why) {
    return switch (why.code()) {
      case API_LIMIT -> false;
      case SALESFORCE_ACCESS ->
          Stream.<Throwable>iterate(why, Objects::nonNull, Throwable::getCause)
              .anyMatch(
                  cause ->
                      cause instanceof Failure known && (known.isTransient() || known.isOutage()));
      default -> true;
    };
  }

  void retryFirstCycle() {
    schedule(FIRST_CYCLE, scheduler::startEarly);
  }

  void retry(String object) {
    schedule(object, () -> scheduler.makeDue(object));
  }

  private synchronized void schedule(String object, Runnable retry) {
    int failures = cancel(object) + 1;
    byObject.put(object, new Retry(failures, Threads.later(backOff.after(failures), retry)));
  }

  /** The objects whose last polls have failed. */
  synchronized Set<String> objects() {
    return Set.copyOf(byObject.keySet());
  }

  void firstCycleHasBegun() {
    cancel(FIRST_CYCLE);
  }

  /** Returns how many polls of the object had failed in a row. */
  synchronized int cancel(String object) {
    Retry retry = byObject.remove(object);
    if (retry == null) {
      return 0;
    }
    retry.timer.cancel(/* mayInterruptIfRunning= */ false);
    return retry.failuresInARow;
  }
}
