package io.sfmirror.schedule;

import java.util.function.BooleanSupplier;

/** One object's work in one cycle. It reports its own failures. */
public interface Job {
  String object();

  /** Whether it is known to have many rows to read, or a Bulk job to wait for. */
  boolean isLarge();

  /** Returns whether {@link #doUpkeep} should follow. */
  boolean syncChanges();

  /** Stops early, at a point from which it can go on, once {@code changesAreWaiting} is true. */
  void doUpkeep(BooleanSupplier changesAreWaiting);

  /** Comes last, unless the job is cancelled. */
  void finish();
}
