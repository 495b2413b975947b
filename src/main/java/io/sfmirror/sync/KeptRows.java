package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.SetIn;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Deletes;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.text.Plural;
import java.util.Optional;

/**
 * Holds the removal of the deleted rows that another tool, or {@code deletes: ignore}, has kept in
 * a table. Salesforce cannot give those back, and {@code deletes: remove} is only the default.
 */
public record KeptRows(ReplicatedObject object, ObjectTable table) {
  /**
   * Empty unless the table is about to be taken over and has such rows, or the config has lost its
   * {@code deletes: ignore}.
   */
  Optional<Problem> newHold() {
    return table.exists()
            && (!table.wasWrittenBySfmirror() || object.settings().stillIgnoresDeletes())
        ? find()
        : Optional.empty();
  }

  private Optional<Problem> find() {
    ObjectSettings settings = object.settings();
    if (settings.stillIgnoresDeletes()) {
      return Optional.of(
          Problem.of(
                  ProblemKind.KEPT_ROWS,
                  Extent.WHOLE,
                  "'deletes: ignore' is no longer set, so the deleted rows that it has kept would"
                      + " be removed. Deletes stay ignored until you set 'deletes' to ignore, flag"
                      + " or remove, or run: "
                      + ProblemKind.KEPT_ROWS.acceptCommand(object.name()))
              .causedBy(ConfiguredObject.FORMERLY_IGNORED));
    }
    IdSet kept = table.markedAsDeleted();
    long rows =
        settings.deletes().removesRows() && settings.deletesSetIn() == SetIn.NOWHERE
            ? kept.count()
            : 0;
    return rows == 0
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                ProblemKind.KEPT_ROWS,
                new Extent(rows, kept.next(null, Extent.MOST_ITEMS)),
                "Taking over would remove %s that the other tool marked as deleted, so that is held. To keep them, set 'deletes: flag'. To remove them, run: %s"
                    .formatted(
                        Plural.of(rows, "row"),
                        ProblemKind.KEPT_ROWS.acceptCommand(object.name()))));
  }

  /**
   * Ends the hold if it has been decided, by leaving the rows to a reconcile. Returns the
   * checkpoint, which it saves.
   */
  Checkpoint releaseIfDecided(
      LockedTable locked, Checkpoint checkpoint, SyncRequest request, Problems problems) {
    if (!problems.has(ProblemKind.KEPT_ROWS)
        || object.settings().stillIgnoresDeletes()
        || (!request.has(Flag.ALLOW_MASS_DELETE)
            && find().filter(problems::raiseAndCheckHeld).isPresent())) {
      return checkpoint;
    }
    Checkpoint reconciling =
        checkpoint.with(UpkeepPlanner.withReconcileAtOnce(object, checkpoint.upkeep()));
    locked.save(reconciling);
    problems.close(ProblemKind.KEPT_ROWS);
    return reconciling;
  }

  /** The changes, less whatever would remove such a row while that is held. */
  public ChangeSet spare(ChangeSet changes, Problems problems) {
    if (!problems.has(ProblemKind.KEPT_ROWS)) {
      return changes;
    }
    IdSet kept = table.markedAsDeleted();
    changes.upserts().discardDeleted(kept);
    return changes.withDeletes(
        changes.deletes().stream()
            .map(some -> new Deletes(some.reason(), some.ids().notIn(kept), some.time()))
            .toList());
  }
}
