package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.FeatureStorage;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.Target;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.PlanRule;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.preflight.DescribeHooks;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A feature such as history or files, which lives in a package of its own and has one line in
 * {@code Wiring}. These are the points of a sync at which it is called, in their order; the parent
 * interfaces have those of the other packages. Each method does nothing unless the feature has
 * something for it.
 */
public interface Feature extends DescribeHooks, FeatureStorage, PlanRule, FeatureReports {
  /** Adds to the questions that are sent to Salesforce for all objects together. */
  default void addProbes(List<SyncPlan> plans, RunProbes probes) {}

  /** Whether the table may be skipped as idle, if Salesforce has no changes for it. */
  default boolean isUpToDate(SyncPlan plan, ObjectTable table) {
    return true;
  }

  /**
   * Once per run, before any job: for warnings, and for work on objects that are not being synced,
   * such as paused ones. Returns the failures, by table name.
   */
  default Map<String, Failure> beforeSync(Workload workload, Target target) {
    return Map.of();
  }

  /**
   * Runs before any ALTER, so that one that fails run after run cannot delay an erasure. Returns
   * the checkpoint to go on with. Throws if nothing may be written to the table.
   */
  default @Nullable Checkpoint beforeAligning(LockedObject locked, @Nullable Checkpoint stored) {
    return stored;
  }

  /**
   * The checkpoint that is to go with the aligned table. It writes nothing, as dry runs and checks
   * call it too. Throws if the table cannot be used.
   */
  default Checkpoint planAlignment(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      Consumer<String> warnings) {
    return checkpoint;
  }

  /** The stored values that {@link #afterAligning} is going to change. */
  default List<PendingChange> pendingChanges(ReplicatedObject object, Checkpoint checkpoint) {
    return List.of();
  }

  /** The holds that {@link #afterAligning} is going to raise. It changes nothing. */
  default List<Problem> pendingHolds(
      ReplicatedObject object, ObjectTable table, Checkpoint checkpoint) {
    return List.of();
  }

  /**
   * Returns the checkpoint, which it has saved. With {@code hasLostCheckpoint}, the table is
   * sfmirror's own although the checkpoint is new.
   */
  default Checkpoint afterAligning(
      LockedObject locked, Checkpoint checkpoint, boolean hasLostCheckpoint) {
    return checkpoint;
  }

  /** Once the plan is made, before any row is read. */
  default void beforeChanges(LockedObject locked, SyncPlan plan) {}

  /** The checkpoint for the run's commit, with any checks noted that the plan makes due. */
  default Checkpoint withChecksDue(Checkpoint checkpoint, SyncPlan plan) {
    return checkpoint;
  }

  /**
   * Comes before every commit of rows, and may still ask Salesforce. Returns the changes to commit.
   */
  default ChangeSet beforeCommit(
      LockedObject locked, ChangeSet changes, Stage stage, Checkpoint before) {
    return changes;
  }

  /**
   * Once the run's changes are committed. Returns the checkpoint, which the caller saves if it has
   * changed.
   */
  default Checkpoint afterChanges(LockedObject locked, SyncPlan plan, Checkpoint committed) {
    return committed;
  }

  /** Its work after the changes, whether or not that is due. */
  default List<Task> tasksOf(ReplicatedObject object) {
    return List.of();
  }

  /** Before a reconcile reads its first range. */
  default void beforeReconcile(LockedObject locked) {}

  /** The checkpoint for the commit with which upkeep has compared every value of every row. */
  default Checkpoint afterAllValuesCompared(Checkpoint checkpoint) {
    return checkpoint;
  }

  /** Work that spans tables, once their changes are in. It throws only if it is cancelled. */
  default void afterSync(Target target) {}

  /** Whether rows may be committed before the table's next run, as for change events. */
  default boolean allowsCommitBetweenRuns(LockedObject locked, Checkpoint checkpoint) {
    return true;
  }
}
