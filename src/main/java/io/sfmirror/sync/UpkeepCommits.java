package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.DeleteLimits;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.LockedTable.Completion;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Stage;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Commits the steps of one table's upkeep, and holds the checkpoint that the last of them left. */
final class UpkeepCommits {
  /**
   * What the upkeep of one object goes by.
   *
   * @param now Salesforce's clock at the start of the run
   * @param changesAreWaiting says between two steps whether to leave the rest to a later run
   */
  record Context(
      ReplicatedObject object,
      SyncRequest request,
      Instant now,
      History history,
      Tally tally,
      RunId run,
      BooleanSupplier changesAreWaiting) {}

  private final Context context;
  private final LockedTable table;
  private final Problems problems;
  private Checkpoint checkpoint;

  UpkeepCommits(Context context, LockedTable table, Problems problems, Checkpoint start) {
    this.context = context;
    this.table = table;
    this.problems = problems;
    this.checkpoint = start;
  }

  ReplicatedObject object() {
    return context.object;
  }

  LockedTable table() {
    return table;
  }

  Problems problems() {
    return problems;
  }

  Checkpoint checkpoint() {
    return checkpoint;
  }

  Upkeep owed() {
    return checkpoint.upkeep();
  }

  DeleteLimits limits() {
    return DeleteLimits.of(
        context.object,
        context.request,
        checkpoint.deleteMarks(),
        problems.has(ProblemKind.MASS_DELETE));
  }

  @Nullable Instant keepNewerUpTo() {
    return context.request.keepNewerUpTo(context.now);
  }

  boolean changesAreWaiting() {
    return context.changesAreWaiting.getAsBoolean();
  }

  ChangeSet spareKeptRows(ChangeSet changes) {
    return new KeptRows(context.object, table).spare(changes, problems);
  }

  /**
   * Goes through a list of Ids in batches that take one query each. False if it stopped for waiting
   * changes. It does so only once the action has taken some off the list, or it might start over in
   * every run.
   */
  boolean forEachBatch(IdSet list, Consumer<List<String>> action) {
    boolean hasShrunk = false;
    List<String> ids = list.next(null, Extractor.IDS_PER_QUERY);
    while (!ids.isEmpty() && !(hasShrunk && changesAreWaiting())) {
      action.accept(ids);
      hasShrunk = hasShrunk || list.among(ids).count() < ids.size();
      ids = list.next(ids.get(ids.size() - 1), Extractor.IDS_PER_QUERY);
    }
    return ids.isEmpty();
  }

  /** For a step that changes no row. */
  void save(Checkpoint next) {
    table.save(next);
    checkpoint = next;
    context.tally.setCheckpoint(next);
  }

  void save(Upkeep owed) {
    save(checkpoint.with(owed));
  }

  void commit(ChangeSet changes, Stage stage, Checkpoint next) {
    Position position = requireNonNull(next.position());
    Tally tally = context.tally;
    // If the table's maximum no longer matches, the old one is kept, so that the next run notices
    // the outside change.
    boolean maximumIsUnchanged = hasMaximum(position.tableMax());
    Completion completion =
        table.commit(
            context.history.addTo(changes, stage, checkpoint),
            applied -> {
              Checkpoint reached =
                  maximumIsUnchanged
                      ? next.at(next.orgId(), position.withTableMax(applied.tableMax()))
                      : next;
              return new Completion(
                  reached, new RunRecord(context.run, tally.successWith(applied, reached)));
            });
    checkpoint = completion.checkpoint();
    tally.setCommitted(completion.run().result().counts());
    tally.setCheckpoint(checkpoint);
  }

  private boolean hasMaximum(@Nullable Watermark expected) {
    FieldDescription watermark = context.object.changeFields().watermark();
    return watermark == null || Objects.equals(table.max(watermark), expected);
  }
}
