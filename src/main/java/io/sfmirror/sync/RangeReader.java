package io.sfmirror.sync;

import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.PassPlan;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.extract.IdPage;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.StagedRows;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pass's query one range of Ids at a time. Over SOAP a range is one or more pages, each a
 * query of its own. Through Bulk it is one job.
 */
final class RangeReader implements AutoCloseable {
  // A range is committed only once it is fully downloaded, so with fewer calls left than this, it
  // is a single page.
  private static final int PLENTY_OF_CALLS = 300;

  private final ReplicatedObject object;
  private final ReadOnlyTable table;
  private final Source source;
  private final Query query;
  private final Progress.Task progress;
  private final Query rest;
  private @Nullable String after;
  private long rowsLeft;
  private long rowsRead;
  private boolean canReadPages = true;

  /**
   * A range whose rows have been staged.
   *
   * @param isComplete false if Salesforce delivered fewer rows than it counts
   */
  record Staged(IdRange range, long rows, boolean isComplete) {}

  /** {@code after} is the pass's cursor. */
  RangeReader(
      ReplicatedObject object,
      ReadOnlyTable table,
      Source source,
      PassPlan plan,
      @Nullable String after) {
    this.object = object;
    this.table = table;
    this.source = source;
    this.query = plan.query();
    this.after = after;
    this.rest = query.between(after, null);
    // The count costs a call. Unless it has to decide between the two APIs, the table's will do.
    this.rowsLeft =
        readsThroughBulk(Probe.TOO_MANY_TO_COUNT)
            ? source.count(rest)
            : table.liveRows(new IdRange(after, null)).count();
    this.progress =
        source.track(object.name(), " (" + plan.title(table.columnNames()) + ")", rowsLeft);
  }

  private boolean readsThroughBulk(long rows) {
    return source.callsLeft() >= PLENTY_OF_CALLS && source.usesBulk(query, rows);
  }

  Staged stageNext(StagedRows into) {
    Staged staged =
        (canReadPages && !readsThroughBulk(rowsLeft) ? pages(into) : Optional.<Staged>empty())
            .orElseGet(() -> rangeOfTable(into));
    after = staged.range().upTo();
    rowsLeft -= staged.rows();
    rowsRead += staged.rows();
    if (after != null || !staged.isComplete()) {
      return staged;
    }
    // Each page can be complete in itself, and COUNT() still have more rows than all of them.
    return new Staged(
        staged.range(),
        staged.rows(),
        source.deliversAll(() -> source.noteIfShort(rest, rowsRead + rowsLeft, rowsRead)));
  }

  /**
   * At first a range is one page, so that no call is wasted if the run stops. But each commit has
   * its cost, so ranges grow to a tenth of what this run has read, while calls are plenty. Empty if
   * the object cannot be read by pages.
   */
  private Optional<Staged> pages(StagedRows into) {
    long mostRows = Math.min(object.settings().upkeepRows(), rowsRead / 10);
    String reached = after;
    long rows = 0;
    do {
      IdPage page =
          source.stageFirstPage(into, query.between(reached, null), progress).orElse(null);
      if (page == null) {
        canReadPages = false;
        return Optional.empty();
      }
      reached = page.lastId();
      rows += page.rows();
    } while (reached != null
        && rows + SoapApi.LARGEST_PAGE <= mostRows
        && source.callsLeft() >= PLENTY_OF_CALLS);
    return Optional.of(new Staged(new IdRange(after, reached), rows, true));
  }

  /** The bounds come from the table's own Ids, as Salesforce's are not spread evenly. */
  private Staged rangeOfTable(StagedRows into) {
    IdRange range = table.rangeOf(after, object.settings().upkeepRows());
    Query bounded = query.between(range.after(), range.upTo());
    boolean isComplete =
        source.deliversAll(() -> source.stage(into, bounded, source.count(bounded), progress));
    return new Staged(range, into.checkedIds().count() + into.erasedRows(), isComplete);
  }

  @Override
  public void close() {
    progress.close();
  }
}
