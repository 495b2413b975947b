package io.sfmirror.database.merge;

import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.sql.IdSet;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one commit changes in a table. The rows stay in the stage, so its size does not matter.
 *
 * <p>An Id among the upserts is in none of the deletes, and its upsert wins over its column update.
 * A target may therefore apply the parts one after another, or all in one statement. One Id may be
 * in several of the deletes, and counts once, under the first. A delete wins over a column update.
 * All sets of Ids are meant as they stand when the commit begins.
 *
 * @param upserts whole rows, one for each Id. Those from the recycle bin are deletes, dated by
 *     their own stamps.
 * @param columnUpdates the Id and some columns. They update live rows, never insert one, and never
 *     write a stamp.
 * @param keepNewerUpTo an upsert does not replace a row with a newer stamp, or a slow retry would
 *     undo a later run. But a row stamped after this time is replaced anyway, as that stamp may be
 *     wrong. With null, every row may be replaced.
 * @param retriedRejects whether the rows that earlier runs rejected, and those whose erasure was
 *     undone, were read again for this commit
 */
public record ChangeSet(
    WorkTable upserts,
    @Nullable WorkTable columnUpdates,
    List<Deletes> deletes,
    @Nullable Instant keepNewerUpTo,
    boolean retriedRejects) {

  /** The work tables of the upserts and the column updates. */
  public List<WorkTable> staged() {
    return columnUpdates == null ? List.of(upserts) : List.of(upserts, columnUpdates);
  }

  public ChangeSet without(Reason reason) {
    return withDeletes(deletes.stream().filter(some -> some.reason != reason).toList());
  }

  public ChangeSet withDeletes(List<Deletes> others) {
    return new ChangeSet(upserts, columnUpdates, others, keepNewerUpTo, retriedRejects);
  }

  /** How it is known that rows are gone. */
  public enum Reason {
    /** The delete log or a change event says so and a query agrees, or the user has said so. */
    KNOWN_DELETED,
    LEFT_FILTER,
    /**
     * A reconcile, or a query by Id, did not find them. They may have been deleted, or hidden from
     * the user.
     */
    ABSENT,
    /** They were flagged as deleted, and the delete mode has since changed to removing them. */
    FLAGGED_EARLIER
  }

  /**
   * Rows to remove or to flag, as the table's delete mode says. The time is when they were found to
   * be gone.
   */
  public record Deletes(Reason reason, IdSet ids, Instant time) {
    /** Whether a query no longer returned them, as opposed to their being known to be deleted. */
    public boolean wereNotReturned() {
      return reason == Reason.ABSENT || reason == Reason.LEFT_FILTER;
    }
  }
}
