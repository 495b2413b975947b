package io.sfmirror.sync;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.IdList;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Reason;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.plan.DeleteLimits;
import io.sfmirror.problem.ProblemKind;
import java.util.List;
import java.util.OptionalLong;

/**
 * Keeps a lost permission or a mistyped filter from passing for deletes.
 *
 * <p>The guard judges the whole table, by its {@link DeleteLimits}. Rows that it cannot pass at
 * once go on the table's list of absent rows, and {@link AbsentRows} deals with them later.
 */
record DeleteGuard(LockedTable table, DeleteLimits limits) {
  /**
   * What may be committed now, and how long the list of absent rows has become, if it has changed.
   */
  record Allowed(ChangeSet changes, OptionalLong absentRows) {}

  /**
   * Moves the deletes that have no record from the changes to the list, unless they are few and no
   * later range or reconcile can add to them.
   */
  Allowed allowedOf(ChangeSet changes, boolean noMoreWillFollow) {
    ChangeSet certain =
        limits.guardsFilter()
            ? changes.without(Reason.ABSENT).without(Reason.LEFT_FILTER)
            : changes.without(Reason.ABSENT);
    List<IdSet> unconfirmed =
        changes.deletes().stream()
            .filter(deletes -> !certain.deletes().contains(deletes))
            .map(
                deletes ->
                    deletes.reason() == Reason.ABSENT
                        ? deletes.ids()
                        : deletes.ids().in(table.liveRows()))
            .toList();
    long count = unconfirmed.stream().mapToLong(IdSet::count).sum();
    if (count == 0) {
      return new Allowed(certain, OptionalLong.empty());
    }
    if (noMoreWillFollow && areFew(count)) {
      return new Allowed(changes, OptionalLong.empty());
    }
    IdList list = table.absentList();
    unconfirmed.forEach(list::add);
    return new Allowed(certain, OptionalLong.of(list.ids().count()));
  }

  private boolean areFew(long rows) {
    long total = table.liveRows().count();
    return !limits.tooManyVanished(rows, total) && !limits.tooManyFiltered(rows, total);
  }

  /** Closes the holds on deletes once no row is absent, and none is about to be found so again. */
  static void closeIfNothingIsHeld(Upkeep pending, Problems problems) {
    if (pending.absentRows() == 0
        && !pending.has(Upkeep.Kind.RECONCILE)
        && pending.shortRead() == null) {
      problems.close(ProblemKind.NEW_FILTER, ProblemKind.MASS_DELETE);
    }
  }
}
