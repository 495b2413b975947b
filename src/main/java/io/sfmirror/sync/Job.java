package io.sfmirror.sync;

import java.util.function.BooleanSupplier;

/**
 * One object's work on its queue, under {@code run}. It reports its own failures, and throws only
 * if it is cancelled.
 */
public interface Job {

  String object();

  /** Whether it is known to have many rows to read, or a Bulk job to wait for. */
  default boolean isLarge() {
    return false;
  }

  void readChanges();

  /** Whether {@link #runTasks} has anything to do. */
  default boolean hasTasksDue() {
    return false;
  }

  /** Stops early, at a point from which it can go on, once {@code shouldYield} is true. */
  default void runTasks(BooleanSupplier shouldYield) {}

  /** Comes last, unless the job is cancelled. */
  default void finish() {}
}
