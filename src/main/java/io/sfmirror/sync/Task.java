package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.failure.Failure;
import io.sfmirror.plan.SyncRequest;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Work on one table that comes after its changes, such as upkeep or downloads. It notes its
 * progress in the database, so whatever stops it, a later run goes on.
 */
public interface Task {
  boolean isDue(Checkpoint committed);

  /** Takes at least one step, and returns when it is done or {@code shouldYield} says so. */
  void run(Attempt attempt, SyncRequest request, BooleanSupplier shouldYield);

  /**
   * Is called when it has been given up. Returns the object's failure, unless the object does not
   * fail for it.
   */
  Optional<Failure> giveUp(Failure why);

  /** Whether it has to come before the upkeep, and not after. */
  default boolean precedesUpkeep() {
    return false;
  }

  /**
   * Whether the run's entry in the run log is written again after it, as it makes calls that no
   * commit records.
   */
  default boolean addsToRunLog() {
    return false;
  }
}
