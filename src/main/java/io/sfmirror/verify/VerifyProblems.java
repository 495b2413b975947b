package io.sfmirror.verify;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.LockedTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.sync.ColumnProblems;
import io.sfmirror.sync.DifferingRows;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.Masks;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.ReadProblems;
import io.sfmirror.sync.WithheldRows;
import io.sfmirror.text.Plural;
import java.util.List;

/**
 * Stores what {@code verify} has found, so that every other check reports it too, and the next sync
 * mends it.
 */
record VerifyProblems(LockedObject locked) {
  void store(Checkpoint checkpoint, Extent withheld, Extent wrongRows, boolean deep) {
    Problems problems = locked.problems();
    List<Problem> ofColumns =
        ColumnProblems.find(
            locked.object(),
            locked.attempt().features(),
            locked.table(),
            checkpoint,
            problems.all());
    ColumnProblems.KINDS.forEach(kind -> problems.set(kind, Problem.find(kind, ofColumns)));
    Masks.of(locked).note();
    long newlyWithheld =
        problems
            .find(ProblemKind.SHORT_READ)
            .map(known -> withheld.beyond(known.extent()))
            .orElse(withheld.size());
    if (newlyWithheld > 0) {
      noteShortRead(checkpoint, withheld);
    }
    // Only a comparison of every value of every row replaces what an earlier one has found.
    boolean replacesEarlier = deep && withheld.size() == 0;
    if (wrongRows.size() > 0) {
      DifferingRows.raise(
          problems,
          wrongRows,
          replacesEarlier,
          "verify has found "
              + Plural.of(wrongRows.size(), "row")
              + " in which the table differs from Salesforce.");
    } else if (replacesEarlier) {
      problems.close(ProblemKind.DIFFERS);
    }
  }

  private void noteShortRead(Checkpoint checkpoint, Extent withheld) {
    ReplicatedObject object = locked.object();
    LockedTable table = locked.table();
    Problems problems = locked.problems();
    if (!UpkeepPlanner.searchesForWithheldRows(object)) {
      new ReadProblems(object, table, problems).noteShortReadFrom(null, withheld.size());
      return;
    }
    problems.raise(WithheldRows.problem(object.name(), withheld, problems));
    table.save(
        checkpoint.with(UpkeepPlanner.withSearchForWithheldRows(object, checkpoint.upkeep())));
  }
}
