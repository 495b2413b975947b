package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.target.LockedTable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Work on one table that comes after its changes. It notes its progress in the checkpoint, so
 * whatever stops it, a later run goes on.
 */
public interface Task {
  boolean isDue(Checkpoint checkpoint);

  /** Takes at least one step, and returns when it is done or {@code shouldYield} says so. */
  void run(LockedTable table, BooleanSupplier shouldYield, Consumer<String> warnings);
}
