package io.sfmirror.config;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key {@code every}: how often the scheduler looks at one object.
 *
 * @param longest the most time between two looks; null for every cycle
 * @param auto whether only an object that has long been quiet waits that long
 */
public record Pace(@Nullable Duration longest, boolean auto) {
  public static final Pace AUTO = new Pace(Duration.ofHours(1), true);
  private static final Duration QUIET_AFTER = Duration.ofHours(1);
  private static final int QUIET_TIME_DIVISOR = 6;

  /**
   * The time between two looks at an object that has not changed for this long; null for every
   * cycle. With auto it is a sixth of that time: 10 minutes after one quiet hour, and an hour after
   * six.
   */
  public @Nullable Duration intervalAfter(Duration quiet) {
    if (!auto) {
      return longest;
    }
    return quiet.compareTo(QUIET_AFTER) < 0
        ? null
        : Collections.min(List.of(quiet.dividedBy(QUIET_TIME_DIVISOR), requireNonNull(longest)));
  }

  static Pace parse(String text) {
    try {
      return text.equalsIgnoreCase("auto")
          ? AUTO
          : new Pace(Keys.isOff(text) ? null : Times.duration(text), false);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + ", or auto", e);
    }
  }
}
