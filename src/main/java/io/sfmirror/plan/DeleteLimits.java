package io.sfmirror.plan;

import io.sfmirror.checkpoint.DeleteContext;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;

/**
 * How many rows may go without anyone being asked. To a query, a row that the user may no longer
 * see, or that a mistyped filter leaves out, looks the same as a deleted one.
 *
 * @param allowsAll whether the run was told to go ahead with any deletes
 * @param allowsVanished whether the object's rows are expected to vanish in numbers
 * @param logCoversPeriod whether a delete log would have listed every row that was really deleted
 */
public record DeleteLimits(
    boolean allowsAll, boolean allowsVanished, boolean logCoversPeriod, DeleteContext context) {
  private static final int FEW_ROWS = 10;
  private static final int MANY_ROWS = 1000;
  private static final int SMALLEST_TABLE = 100;

  /**
   * {@code isHeld} says that vanished rows are held already. A later gap in the log, such as a long
   * pause, does not explain those, and so must not loosen the limits.
   */
  public static DeleteLimits of(
      ReplicatedObject object, SyncRequest request, DeleteContext context, boolean isHeld) {
    return new DeleteLimits(
        request.has(Flag.ALLOW_MASS_DELETE),
        object.allowsMassDelete(),
        object.describe().hasDeleteLog() && (isHeld || !context.logHasGap()),
        context);
  }

  /** Whether a new {@code where} may be about to remove rows, and nobody has said to go ahead. */
  public boolean guardsFilter() {
    return !allowsAll && context.filterChanged();
  }

  /**
   * Over a tenth of the rows that the table had. Those that the new filter has brought in do not
   * make up for them.
   */
  public boolean tooManyFiltered(long filtered, long total) {
    return guardsFilter() && filtered * 10 > rowsBeforeFilter(total);
  }

  /** {@code total} is the number of live rows now. */
  public long rowsBeforeFilter(long total) {
    return context.rowsBeforeFilter() > 0 ? context.rowsBeforeFilter() : total;
  }

  /**
   * For rows that have gone with no record of their deletion. Where a log covers the period, that
   * is suspect by itself: 11 of 100 are too many, and so are 1,001 of any table. Elsewhere it is
   * how deletes look, and it takes 1,500 of 12,000, or 95 of 100.
   */
  public boolean tooManyVanished(long vanished, long total) {
    if (allowsAll || allowsVanished) {
      return false;
    }
    boolean isOverATenth = vanished * 10 > total;
    return logCoversPeriod
        ? (isOverATenth && vanished > FEW_ROWS) || vanished > MANY_ROWS
        : (isOverATenth && vanished > MANY_ROWS)
            || (total >= SMALLEST_TABLE && vanished * 10 > total * 9);
  }
}
