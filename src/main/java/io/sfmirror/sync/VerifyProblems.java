package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.target.LockedTable;
import io.sfmirror.text.Plural;
import java.util.List;

/**
 * Stores what {@code verify} has found, so that every other check reports it too, and the next sync
 * mends it.
 */
record VerifyProblems(
    ReplicatedObject object,
    DataPolicy policy,
    LockedTable table,
    Source source,
    Problems problems) {
  void store(Checkpoint checkpoint, Extent withheld, Extent wrongRows, boolean deep) {
    List<Problem> ofColumns =
        ColumnProblems.find(object, policy, table, checkpoint, problems.all());
    ColumnProblems.KINDS.forEach(kind -> problems.set(kind, Problem.find(kind, ofColumns)));
    new Masks(object, table, source, problems).note();
    if (!object.table().files().isEmpty()) {
      new FilesFolder(object).obstacle(table, checkpoint).ifPresent(problems::raise);
    }
    if (problems
            .find(ProblemKind.SHORT_READ)
            .map(known -> withheld.beyond(known.extent()))
            .orElse(withheld.size())
        > 0) {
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
    if (!UpkeepPlanner.searchesForWithheldRows(object)) {
      new ReadProblems(object, table, problems).noteShortReadFrom(null, withheld.size());
      return;
    }
    problems.raise(WithheldRows.problem(object.name(), withheld, problems));
    table.save(
        checkpoint.with(UpkeepPlanner.withSearchForWithheldRows(object, checkpoint.upkeep())));
  }
}
