package io.sfmirror.events;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The wait before something that keeps failing is tried again. */
final class BackOff {
  private static final Duration LONGEST = Duration.ofMinutes(10);
  private static final int MOST_DOUBLINGS = 20;

  private BackOff() {}

  /** {@code first} after one failure, and twice as long after each further one. */
  static Duration after(int failuresInARow, Duration first) {
    return Collections.min(
        List.of(first.multipliedBy(1L << Math.min(failuresInARow - 1, MOST_DOUBLINGS)), LONGEST));
  }
}
