package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.LockedTable.Completion;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Stage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Commits the steps of one table's upkeep, and holds the checkpoint that the last of them left. */
final class UpkeepCommits {
  private final ReplicatedObject object;
  private final LockedTable table;
  private final History history;
  private final Tally tally;
  private final RunId run;
  private Checkpoint checkpoint;

  UpkeepCommits(
      ReplicatedObject object,
      LockedTable table,
      Checkpoint start,
      History history,
      Tally tally,
      RunId run) {
    this.history = history;
    this.object = object;
    this.table = table;
    this.checkpoint = start;
    this.tally = tally;
    this.run = run;
  }

  Checkpoint checkpoint() {
    return checkpoint;
  }

  Upkeep owed() {
    return checkpoint.upkeep();
  }

  /** For a step that changes no row. */
  void save(Checkpoint next) {
    table.save(next);
    checkpoint = next;
    tally.setCheckpoint(next);
  }

  void commit(ChangeSet changes, Stage stage, Checkpoint next) {
    Position position = requireNonNull(next.position());
    // If the table's maximum no longer matches, the old one is kept, so that the next run notices
    // the outside change.
    boolean maximumIsUnchanged = hasMaximum(position.tableMax());
    Completion completion =
        table.commit(
            history.addTo(changes, stage, checkpoint),
            applied -> {
              Checkpoint reached =
                  maximumIsUnchanged
                      ? next.at(next.orgId(), position.withTableMax(applied.tableMax()))
                      : next;
              return new Completion(
                  reached, new RunRecord(run, tally.successWith(applied, reached)));
            });
    checkpoint = completion.checkpoint();
    tally.setCommitted(completion.run().result().counts());
    tally.setCheckpoint(checkpoint);
  }

  private boolean hasMaximum(@Nullable Watermark expected) {
    FieldDescription watermark = object.changeFields().watermark();
    return watermark == null || Objects.equals(table.max(watermark), expected);
  }
}
