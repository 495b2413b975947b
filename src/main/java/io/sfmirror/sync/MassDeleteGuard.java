package io.sfmirror.sync;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ChangeSet.Reason;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import java.time.Instant;

/**
 * Keeps lost permissions from passing for deletes. To a query, a row that the user may no longer
 * see looks the same as a deleted one.
 */
final class MassDeleteGuard {
  private static final int MANY_ROWS = 1000;
  private static final int SMALLEST_TABLE = 100;

  private final ReplicatedObject object;
  private final ReadOnlyTable table;
  private final Stage stage;
  private final Source source;

  MassDeleteGuard(ReplicatedObject object, ReadOnlyTable table, Stage stage, Source source) {
    this.object = object;
    this.table = table;
    this.stage = stage;
    this.source = source;
  }

  /** Throws if too many rows have vanished with no sign of why. */
  void check(ChangeSet changes) {
    changes.deletes().stream()
        .filter(deletes -> deletes.reason() == Reason.ABSENT)
        .forEach(absent -> check(absent.ids()));
  }

  private void check(IdSet absent) {
    IdSet suspects = absent.notIn(stage.idTable(Content.DELETED_IDS).checkedIds());
    long count = suspects.count();
    long total = count == 0 ? 0 : table.liveRows().count();
    long vanished = isMass(count, total) ? suspects.notIn(explainedIds()).count() : 0;
    if (isMass(vanished, total)) {
      throw new Failure(
          Code.UNSAFE_CHANGE,
          vanished
              + " of "
              + total
              + " rows have vanished from Salesforce with no record of their deletion. The user may"
              + " have lost permission to see them, so they were kept and nothing was merged.",
          "Restore the user's access (View All Data), or, if they are really gone, run again with"
              + " --allow-mass-delete.");
    }
  }

  /**
   * Rows in the recycle bin, outside {@code where}, or anywhere in the delete log. Reading them
   * costs calls, so it is left until it matters.
   */
  private IdSet explainedIds() {
    StagedRows explained = stage.idTable(Content.EXPLAINED_IDS);
    try {
      source.stage(explained, " (all Ids)", object.allIds());
    } catch (SalesforceFailure e) {
      // Some objects can be read only with their filter.
      if (e.obstacle() == null) {
        throw e;
      }
    }
    source.stageDeleteLog(explained, object, Instant.EPOCH);
    return explained.checkedIds();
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
