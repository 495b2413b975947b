package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.LockedTable.Completion;
import io.sfmirror.database.Stage;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.DeleteLimits;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.ProblemKind;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Commits the steps of one table's upkeep, and holds the checkpoint that the last of them left. */
final class UpkeepCommits {
  private final LockedObject locked;
  private final SyncRequest request;
  private final RunId run;
  private final BooleanSupplier shouldYield;
  private final RunReport report;
  private Checkpoint checkpoint;

  /** {@code shouldYield} says between two steps whether to leave the rest to a later run. */
  UpkeepCommits(
      LockedObject locked,
      SyncRequest request,
      RunId run,
      BooleanSupplier shouldYield,
      Checkpoint start) {
    this.locked = locked;
    this.request = request;
    this.run = run;
    this.shouldYield = shouldYield;
    this.report = locked.attempt().report();
    this.checkpoint = start;
  }

  LockedObject locked() {
    return locked;
  }

  Source source() {
    return locked.source();
  }

  ReplicatedObject object() {
    return locked.object();
  }

  LockedTable table() {
    return locked.table();
  }

  Problems problems() {
    return locked.problems();
  }

  Checkpoint checkpoint() {
    return checkpoint;
  }

  Upkeep pending() {
    return checkpoint.upkeep();
  }

  DeleteLimits limits() {
    return DeleteLimits.of(
        object(), request, checkpoint.deleteContext(), problems().has(ProblemKind.MASS_DELETE));
  }

  @Nullable Instant keepNewerUpTo() {
    return request.keepNewerUpTo(source().runStart());
  }

  boolean shouldYield() {
    return shouldYield.getAsBoolean();
  }

  ChangeSet spareKeptRows(ChangeSet changes) {
    return new KeptRows(object(), table()).spare(changes, problems());
  }

  /**
   * Goes through a list of Ids in batches that take one query each. False if it stopped for waiting
   * changes. It stops only after the list has shrunk, or every run might repeat the same batches.
   */
  boolean forEachBatch(IdSet list, Consumer<List<String>> action) {
    boolean hasShrunk = false;
    BatchSizes sizes = new BatchSizes(source());
    List<String> ids = list.next(null, sizes.next());
    while (!ids.isEmpty() && !(hasShrunk && shouldYield())) {
      action.accept(ids);
      hasShrunk = hasShrunk || list.among(ids).count() < ids.size();
      ids = list.next(ids.get(ids.size() - 1), sizes.next());
    }
    return ids.isEmpty();
  }

  /** For a step that changes no row. */
  void save(Checkpoint next) {
    table().save(next);
    checkpoint = next;
    report.setCheckpoint(next);
  }

  void save(Upkeep pending) {
    save(checkpoint.with(pending));
  }

  void commit(ChangeSet changes, Stage stage, Checkpoint next) {
    Position position = requireNonNull(next.position());

    // If the table's maximum no longer matches, the old one is kept, so that the next run notices
    // the outside change.
    boolean maximumIsUnchanged = hasMaximum(position.tableMax());
    Completion completion =
        locked.commit(
            changes,
            stage,
            checkpoint,
            applied -> {
              Checkpoint reached =
                  maximumIsUnchanged
                      ? next.at(next.orgId(), position.withTableMax(applied.tableMax()))
                      : next;
              return new Completion(
                  reached, new RunRecord(run, report.successWith(applied, reached)));
            });
    checkpoint = completion.checkpoint();
    report.setCommitted(completion.counts());
    report.setCheckpoint(checkpoint);
  }

  private boolean hasMaximum(@Nullable Watermark expected) {
    FieldDescription watermark = object().changeFields().watermark();
    return watermark == null || Objects.equals(table().max(watermark), expected);
  }
}
