package io.sfmirror.sync;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.rows.IdRange;
import io.sfmirror.target.AbsentList;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ChangeSet.Reason;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import java.util.List;
import java.util.OptionalLong;

/**
 * Keeps lost permissions from passing for deletes. To a query, a row that the user may no longer
 * see looks the same as a deleted one.
 *
 * <p>The guard judges the whole table. Rows that it cannot pass at once go on the table's {@link
 * AbsentList}, and {@link AbsentRows} deals with them later.
 */
final class MassDeleteGuard {
  private static final int MANY_ROWS = 1000;
  private static final int SMALLEST_TABLE = 100;

  /**
   * What may be committed now, and how long the list of absent rows has become, if it has changed.
   */
  record Screened(ChangeSet changes, OptionalLong absentRows) {}

  private MassDeleteGuard() {}

  /**
   * Moves the absent rows from the changes to the table's list, unless they were looked for in the
   * whole table and are few.
   */
  static Screened deferAbsentRows(
      ChangeSet changes, IdRange searched, LockedTable table, boolean allowMassDelete) {
    IdSet absent =
        changes.deletes().stream()
            .filter(deletes -> deletes.reason() == Reason.ABSENT)
            .map(ChangeSet.Deletes::ids)
            .findFirst()
            .orElseGet(() -> table.liveRows().among(List.of()));
    long count = absent.count();
    if (count == 0) {
      return new Screened(changes.without(Reason.ABSENT), OptionalLong.empty());
    }
    if (searched.equals(IdRange.ALL)
        && (allowMassDelete || !isMass(count, table.liveRows().count()))) {
      return new Screened(changes, OptionalLong.empty());
    }
    AbsentList list = table.absentList();
    list.add(absent);
    return new Screened(changes.without(Reason.ABSENT), OptionalLong.of(list.ids().count()));
  }

  /**
   * After a short read, neither these rows nor those that the pass has missed so far are known to
   * be gone.
   */
  static Screened forgetAbsentRows(ChangeSet changes, LockedTable table) {
    table.absentList().clear();
    return new Screened(changes.without(Reason.ABSENT), OptionalLong.of(0));
  }

  /** Throws if too many rows have vanished with no sign of why. */
  static void requireFew(long vanished, long total) {
    if (isMass(vanished, total)) {
      throw new Failure(
          Code.UNSAFE_CHANGE,
          "At least "
              + vanished
              + " of "
              + total
              + " "
              + Upkeep.Failed.ROWS_VANISHED
              + " with no record of their deletion. The user may"
              + " have lost permission to see them, so they were kept.",
          "Restore the user's access (View All Data) and run sync --reconcile, or, if they are"
              + " really gone, run sync --allow-mass-delete. If this object's rows expire by"
              + " themselves, set 'massDelete: allow' for it.");
    }
  }

  /**
   * Over 1,000 rows and a tenth of the table, as in 1,500 of 12,000; or nine tenths of a small one,
   * as in 95 of 100.
   */
  static boolean isMass(long vanished, long total) {
    return (vanished > MANY_ROWS && vanished * 10 > total)
        || (total >= SMALLEST_TABLE && vanished * 10 > total * 9);
  }
}
