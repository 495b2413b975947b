package io.sfmirror.config;

/**
 * The choices of the key {@code watermark}. What each does is in the plan package's WatermarkRule.
 */
public enum Strategy {
  TARGET_MAX,
  STORED,
  LAST_RUN,
  WINDOW;

  /** Whether the window starts at a time on the clock, and not at a value found in the rows. */
  public boolean startsFromClock() {
    return this == LAST_RUN || this == WINDOW;
  }

  /**
   * Whether the table is taken to hold every row read so far. With the other strategies, something
   * else may take rows out of it.
   */
  public boolean usesTableMax() {
    return this == TARGET_MAX;
  }
}
