package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.database.LockedTable.Applied;
import io.sfmirror.database.LockedTable.Completion;
import io.sfmirror.database.Stage;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.PartialReads;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.salesforce.extract.Extractor;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a run has read when its API calls run out, so that changes which need more calls than
 * any one run has still arrive. Such a commit is a slice of the changes. It leaves the position
 * where it is, and {@link PartialReads} plans how later runs go on.
 */
record SlicedChanges(LockedObject locked) {
  private ReplicatedObject object() {
    return locked.object();
  }

  private Source source() {
    return locked.source();
  }

  /** Commits what has been staged before the limit was met. Returns the failure to throw. */
  Failure keepStaged(Failure limit, SyncPlan plan, Stage stage, Stager stager, PartialRead read) {
    boolean hasAdvanced = !read.cursor().isEmpty();
    if (!hasAdvanced && stager.rowsAndDeletes() == 0) {
      return limit;
    }
    commit(
        plan,
        stage,
        stager.changesSoFar(plan),
        hasAdvanced ? read.withWithheld(stager.withheldRows()) : null);
    return withSliceCommitted(limit);
  }

  private static Failure withSliceCommitted(Failure limit) {
    return limit.prefixed(
        "What it has read of its changes is kept, and a plain sync reads the rest.");
  }

  /** Reads on from an earlier run's cursor. Returns the checkpoint, once the last row is in. */
  Checkpoint readRest(SyncPlan plan, Read.RestOfWindow rest) {
    ResumableRead reader = new ResumableRead(object(), source(), rest.from());
    try (Stage stage = locked.table().openStage(Stage.Use.SYNC)) {
      Stager stager = new Stager(object(), locked.table(), stage, source());
      try {
        stager.countingWithheld(
            () ->
                reader.stage(
                    stager.rows(), rest.query(), plan.rowsInWindow(), /* isExact= */ false));
      } catch (Failure e) {
        if (!Failure.isApiLimit(e) || reader.reached().equals(rest.from())) {
          throw e;
        }
        commit(plan, stage, stager.changesSoFar(plan), reader.reached());
        throw withSliceCommitted(e);
      }
      return commit(
          plan,
          stage,
          stager.changesSoFar(plan),
          reader.reached().withWithheld(stager.withheldRows()));
    }
  }

  /**
   * A query that was given up halfway has not shown whether Salesforce withheld rows, so once the
   * read has ended, the number of its rows is compared with a new COUNT().
   */
  void noteIfShort(PartialRead ended) {
    Extractor extractor = source().extractor();
    if (ended.withheld() > 0) {
      extractor.noteShortRead(ended.withheld());
    } else {
      PartialReads.unchangedRowsOf(ended, object())
          .ifPresent(rows -> extractor.noteIfCountHasMore(rows, ended.rows()));
    }
  }

  /**
   * Returns the checkpoint to plan from, and saves it if it has changed. The stored read starts
   * over if resuming it has failed, or if --full or --since asks for the rows as they are now. But
   * if such an option began the read and calls are still short, it goes on, or a scheduled --full
   * would never finish.
   */
  Checkpoint restartedIfNeeded(Checkpoint checkpoint, SyncRequest request) {
    PartialRead read = checkpoint.partialRead();
    if (read == null) {
      return checkpoint;
    }
    boolean isAskedAnew =
        request.choosesWindow()
            && !(read.wasRequested() && source().budget().isShortFor(read.rows()));
    if (locked.attempt().mayUseCursors() && !isAskedAnew) {
      return checkpoint;
    }
    Checkpoint restarted = checkpoint.with(read.startedOver());
    locked.table().save(restarted);
    return restarted;
  }

  /** With a null {@code read}, the rows are not of the window, and the stored cursor stays. */
  private Checkpoint commit(
      SyncPlan plan, Stage stage, ChangeSet changes, @Nullable PartialRead read) {
    Checkpoint marked =
        new SchemaAligner(locked.attempt())
            .withFilledFieldsRecorded(locked.table(), plan.checkpoint(), /* allRows= */ false);
    // The rows change what later plans see of the table, so what this one has found is stored now.
    Checkpoint next =
        read == null && plan.reconcileReasons().isEmpty()
            ? marked
            : marked
                .with(PartialReads.pendingAfterSlice(plan))
                .with(
                    marked
                        .tableState()
                        .withDeletes(plan.deleteContext(() -> locked.table().liveRows().count())));
    RunReport report = locked.attempt().report();
    Completion completion =
        locked.commit(
            new KeptRows(object(), locked.table()).spare(changes, locked.problems()),
            stage,
            plan.checkpoint(),
            applied -> {
              Checkpoint reached = afterSlice(next, plan, read, applied);
              return new Completion(reached, report.countsWith(applied), /* run= */ null);
            });
    report.setCommitted(completion.counts());
    // Later slices do not come across these rows again.
    DifferingRows.raiseForSkipped(locked.problems(), report.skippedAsOlder());
    return completion.checkpoint();
  }

  private static Checkpoint afterSlice(
      Checkpoint checkpoint, SyncPlan plan, @Nullable PartialRead read, Applied applied) {
    Checkpoint reached =
        read == null
            ? checkpoint
            : checkpoint.partlyRead(plan.orgId(), read.withHighest(applied.highestRead()));
    Position last = checkpoint.position();
    if (last == null) {
      return reached;
    }
    // If something else has changed the table's maximum, the old one is kept, so that later runs
    // still see that.
    boolean wasAsLeft = Objects.equals(plan.facts().table().max(), last.tableMax());
    return reached.at(
        plan.orgId(),
        last.afterCommitBetweenRuns(
            wasAsLeft ? applied.tableMax() : last.tableMax(), Instant.now()));
  }
}
