package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.formula.FormulaInputs;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.ReadOnlyTable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of an object's values may be stored, and keeps what is stored in line with that.
 * The package {@code privacy} implements it. A sync calls it at these points, and knows nothing of
 * rules or erasures.
 */
public interface DataPolicy {
  /**
   * What a decision about one object can see of the others.
   *
   * @param configured all that the config selects
   * @param describes gives null for an object that has not been described so far
   */
  record OrgContext(
      List<ObjectSummary> org,
      List<ConfiguredObject> configured,
      Checkpoints checkpoints,
      FormulaInputs.Describes describes) {}

  /** One object's table, while a run has its lock. */
  record LockedObject(
      ReplicatedObject object, LockedTable table, Problems problems, Consumer<String> warnings) {}

  /**
   * Stored values that the next sync changes.
   *
   * @param isHeld whether that waits until a problem is accepted
   */
  record Change(Cells cells, Action action, boolean endsProtection, boolean isHeld) {}

  /** What is done to stored values. */
  enum Action {
    /** They cannot be turned into what is wanted. If the field is replicated, it is refilled. */
    CLEAR,
    HASH,
    /** There are none, so only the checkpoint changes. */
    NONE
  }

  /**
   * It does no I/O. If the result depends on an object without a describe, the caller gets that and
   * asks again.
   */
  Protection protectionOf(ObjectDescription describe, ConfiguredObject object, OrgContext context);

  /**
   * About the config. {@code sawAll} says whether all configured objects are among the described
   * ones.
   */
  List<String> warnings(OrgContext context, List<ReplicatedObject> described, boolean sawAll);

  /** About the columns of one table. */
  List<String> warnings(ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint);

  List<Change> changes(ReplicatedObject object, Checkpoint checkpoint);

  /** Whether a run has nothing to do or to note for the policy. */
  boolean isUpToDate(ReplicatedObject object, Checkpoint checkpoint);

  /** The holds that the next sync would have. It changes nothing. */
  List<Problem> pendingHolds(ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint);

  /**
   * Does what must not wait for a change of columns, which can fail run after run. Returns the
   * checkpoint to go on with. Throws if nothing may be written to the table.
   */
  @Nullable Checkpoint beforeAligning(LockedObject locked, @Nullable Checkpoint stored);

  /**
   * Returns the checkpoint, which it has saved. With {@code hasLostCheckpoint}, the table is
   * sfmirror's own although the checkpoint is new.
   */
  Checkpoint afterAligning(LockedObject locked, Checkpoint checkpoint, boolean hasLostCheckpoint);

  /** Makes the tasks due that a table needs if something else may have written to it. */
  Checkpoint withRecheckDue(Checkpoint checkpoint);

  List<Task> tasksOf(ReplicatedObject object);

  /**
   * For selected objects that this run does not sync, such as paused ones. Returns the failures, by
   * table name.
   */
  Map<String, Failure> applyToUnsynced(List<ConfiguredObject> objects, OrgContext context);

  /** Work that spans tables, once their changes are in. It throws only if it is cancelled. */
  void afterSync();
}
