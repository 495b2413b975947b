package io.sfmirror.failure;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * The wait before something that keeps failing is tried again. It is {@code first} after one
 * failure, and doubles with each further one, up to {@code longest}.
 */
public record BackOff(Duration first, Duration longest) {
  // More would only risk an overflow.
  private static final int MOST_DOUBLINGS = 20;

  public Duration after(int failuresInARow) {
    return Collections.min(
        List.of(first.multipliedBy(1L << Math.min(failuresInARow - 1, MOST_DOUBLINGS)), longest));
  }
}
