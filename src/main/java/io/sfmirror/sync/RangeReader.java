package io.sfmirror.sync;

import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.extract.IdPage;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.StagedRows;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pass's query one range of Ids at a time. Over SOAP a range is one page, so that no call
 * is wasted if the run stops. Through Bulk it is one job.
 */
final class RangeReader implements AutoCloseable {
  // A job's range is committed only once it is fully downloaded, so none is started with fewer
  // calls left than this.
  private static final int CALLS_FOR_A_JOB = 300;

  private final ReplicatedObject object;
  private final ReadOnlyTable table;
  private final Source source;
  private final Query query;
  private final Progress.Task progress;
  private @Nullable String after;
  private long rowsLeft;
  private boolean takesPages = true;

  /** A range whose rows have been staged. */
  record Staged(IdRange range, long rows) {}

  /** {@code after} is the pass's cursor. */
  RangeReader(
      ReplicatedObject object,
      ReadOnlyTable table,
      Source source,
      Query query,
      @Nullable String after) {
    this.object = object;
    this.table = table;
    this.source = source;
    this.query = query;
    this.after = after;
    // The count costs a call, and only decides between the two APIs.
    this.rowsLeft =
        jobPays(Probe.TOO_MANY_TO_COUNT)
            ? source.count(query.between(after, null))
            : table.liveRows(new IdRange(after, null)).count();
    this.progress = source.track(object.name(), " (upkeep)", rowsLeft);
  }

  private boolean jobPays(long rows) {
    return source.callsLeft() >= CALLS_FOR_A_JOB && source.usesBulk(query, rows);
  }

  Staged stageNext(StagedRows into) {
    Staged staged =
        (takesPages && !jobPays(rowsLeft) ? page(into) : Optional.<Staged>empty())
            .orElseGet(() -> rangeOfTable(into));
    after = staged.range().upTo();
    rowsLeft -= staged.rows();
    return staged;
  }

  private Optional<Staged> page(StagedRows into) {
    Optional<IdPage> page = source.stageFirstPage(into, query.between(after, null), progress);
    takesPages = page.isPresent();
    return page.map(read -> new Staged(new IdRange(after, read.lastId()), read.rows()));
  }

  /** The bounds come from the table's own Ids, as Salesforce's are not spread evenly. */
  private Staged rangeOfTable(StagedRows into) {
    IdRange range = table.rangeOf(after, object.settings().upkeepRows());
    Query bounded = query.between(range.after(), range.upTo());
    source.stage(into, bounded, source.count(bounded), progress);
    return new Staged(range, into.checkedIds().count());
  }

  @Override
  public void close() {
    progress.close();
  }
}
