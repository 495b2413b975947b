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
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.extract.Probe;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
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

  /** Empty if the calls are plenty, or the plan's rows have to be read in one piece. */
  Optional<ResumableRead> readerIfCallsAreShort(SyncPlan plan) {
    return locked.attempt().mayUseCursors()
            && PartialReads.arePossible(plan)
            && source().budget().isShortFor(plan.rowsInWindow())
        ? Optional.of(new ResumableRead(object(), source(), PartialReads.begunBy(plan)))
        : Optional.empty();
  }

  /** Commits what has been staged before the limit was met. Returns the failure to throw. */
  Failure keepStaged(Failure limit, SyncPlan plan, Stage stage, Stager stager, PartialRead read) {
    ChangeSet changes = stager.changesSoFar(plan);
    boolean hasAdvanced = !read.cursor().isEmpty();
    if (!hasAdvanced
        && changes.upserts().rows() == 0
        && changes.deletes().stream().allMatch(deletes -> deletes.ids().isEmpty())) {
      return limit;
    }
    commit(plan, stage, changes, hasAdvanced ? read : null);
    return withSliceCommitted(limit);
  }

  private static Failure withSliceCommitted(Failure limit) {
    return limit.prefixed(
        "What it has read of its changes is kept, and the rest is still to come.");
  }

  /** Reads on from an earlier run's cursor. Returns the checkpoint, once the last row is in. */
  Checkpoint readRest(SyncPlan plan, Read.RestOfWindow rest) {
    ResumableRead reader = new ResumableRead(object(), source(), rest.from());
    try (Stage stage = locked.table().openStage(Stage.Use.SYNC)) {
      Stager stager = new Stager(object(), locked.table(), stage, source());
      try {
        reader.stage(stager.rows(), rest.query(), plan.rowsInWindow(), /* isExact= */ false);
      } catch (Failure e) {
        if (!Failure.isApiLimit(e) || reader.reached().equals(rest.from())) {
          throw e;
        }
        commit(plan, stage, stager.changesSoFar(plan), reader.reached());
        throw withSliceCommitted(e);
      }
      return commit(plan, stage, stager.changesSoFar(plan), reader.reached());
    }
  }

  /**
   * A query that was given up halfway has not shown whether Salesforce withheld rows, so a read
   * that has ended is held against a count.
   */
  void requireAllRowsOf(PartialRead ended) {
    long counted =
        PartialReads.rowsDueFrom(ended, object()).map(source().extractor()::count).orElse(0L);
    if (counted != Probe.TOO_MANY_TO_COUNT && counted > ended.rows()) {
      throw IncompleteRead.tooFew("A count after the last slice", ended.rows(), counted);
    }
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
    return completion.checkpoint();
  }

  private static Checkpoint afterSlice(
      Checkpoint checkpoint, SyncPlan plan, @Nullable PartialRead read, Applied applied) {
    Checkpoint reached =
        read == null
            ? checkpoint
            : checkpoint.partlyRead(plan.orgId(), read.having(applied.highestRead()));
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
