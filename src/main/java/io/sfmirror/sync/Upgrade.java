package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.HistoryMarks;
import io.sfmirror.config.HistorySettings;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.target.LockedTable;
import java.time.Duration;

/** Migrates a table that was last synced by a release that did not store problems. */
final class Upgrade {
  // Those releases left no other trace of a short read than these words in a warning.
  private static final String SHORT_READ_WARNING = "fewer rows than it counts";

  private Upgrade() {}

  /** Returns the checkpoint to go on with, which it saves. */
  static Checkpoint migrate(
      ReplicatedObject object, LockedTable table, Checkpoint checkpoint, History history) {
    if (!checkpoint.predatesProblems() || checkpoint.position() == null) {
      return checkpoint;
    }
    Checkpoint migrated = checkpoint;
    HistoryMarks versions = checkpoint.tableState().history();
    if (!versions.fieldTypes().isEmpty()) {
      history.moveVersionsOutOfTheFuture(table);
    }
    HistorySettings settings = object.settings().history();
    if (settings != null && versions.prunedUpTo() != null) {
      // Those releases did not store keepHistory. Its last pruning shows what it was, to within a
      // day.
      Duration keep =
          Duration.between(versions.prunedUpTo(), checkpoint.position().runStart()).minusDays(1);
      migrated = migrated.with(migrated.tableState().withHistory(versions.keeping(keep)));
    }
    // The withheld rows have to be found in this run, to count as accepted.
    if (UpkeepPlanner.searchesForWithheldRows(object) && table.hasWarned(SHORT_READ_WARNING)) {
      migrated = migrated.with(UpkeepPlanner.withSearchForWithheldRows(object, migrated.upkeep()));
    }
    if (!migrated.equals(checkpoint)) {
      table.save(migrated);
    }
    return migrated;
  }
}
