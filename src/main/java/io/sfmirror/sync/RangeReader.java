package io.sfmirror.sync;

import io.sfmirror.config.Strategy;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.PassPlan;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.extract.IdPage;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pass's query one range of Ids at a time. Over SOAP a range is one or more pages, each a
 * query of its own. Through Bulk it is one job. For a table that is meant to lack rows, it may be a
 * batch of that table's own Ids.
 */
final class RangeReader implements AutoCloseable {
  private final ReplicatedObject object;
  private final ObjectTable table;
  private final Source source;
  private final Query query;
  private final Progress.Bar progress;
  private final IdRange whole;
  private @Nullable String after;
  private long rowsLeft;
  private long rowsRead;
  private long rowsWithheld;
  private boolean canReadPages;
  // Null unless the table's own Ids are asked for.
  private final @Nullable BatchSizes batchesOfOwnIds;

  /**
   * A range whose rows have been staged.
   *
   * @param withheld how many more rows Salesforce counts than it delivered
   * @param mayConcernEarlierRanges whether only a count of all ranges together has shown those
   */
  record Staged(
      IdRange range, boolean isLast, long rows, long withheld, boolean mayConcernEarlierRanges) {}

  /**
   * {@code rest} is what the pass has yet to read, and {@code rows} the {@link #estimate} for it.
   */
  RangeReader(
      ObjectTable table,
      Source source,
      PassPlan plan,
      IdRange rest,
      long rows,
      boolean afterShortRead) {
    // A page cannot show that rows are still withheld. Without a count, only a read to the end
    // does.
    this.canReadPages = !afterShortRead || rows != Probe.NOT_COUNTED;
    this.object = plan.object();
    this.table = table;
    this.source = source;
    this.query = plan.query();
    this.whole = rest;
    this.after = rest.after();
    this.rowsLeft = rows;
    this.batchesOfOwnIds =
        plan.checksOwnRowsOnly() && ownIdsTakeFewerCalls() ? new BatchSizes(source) : null;
    this.progress =
        source.track(object.name(), " (" + plan.title(table.columnNames()) + ")", rowsLeft);
  }

  /**
   * How many rows Salesforce has in the range. Asking costs a call, so where the table is a full
   * copy and Bulk is not in question, its own count will do. After a short read it will not, as the
   * table lacks the same rows as the pass.
   */
  static long estimate(
      ReplicatedObject object,
      ObjectTable table,
      Source source,
      IdRange range,
      boolean afterShortRead) {
    Query ids = object.liveIds().between(range.after(), range.upTo());
    boolean isFullCopy =
        object.settings().watermark() == Strategy.TARGET_MAX
            && object.settings().startDate() == null;
    boolean mayUseBulk = usesBulk(source, ids, Probe.TOO_MANY_TO_COUNT);
    return isFullCopy && !mayUseBulk && !afterShortRead
        ? table.liveRows(range).count()
        : source.extractor().count(ids);
  }

  private static boolean usesBulk(Source source, Query query, long rows) {
    // A range is committed only once it is fully downloaded, so with few calls it is a single page.
    return !source.budget().isShort() && source.extractor().usesBulk(query, rows);
  }

  /** A listing of all Ids is cheaper only through Bulk, and for a table that has many of them. */
  private boolean ownIdsTakeFewerCalls() {
    long own = table.liveRows(whole).count();
    return query.takesListsOfIds() && (!usesBulk(source, query, own) || own < rowsLeft / 10);
  }

  Staged stageNext(WorkTable into) {
    if (batchesOfOwnIds != null) {
      return ownIds(into, batchesOfOwnIds.next());
    }
    Staged staged =
        (canReadPages && !usesBulk(source, query, rowsLeft)
                ? pages(into)
                : Optional.<Staged>empty())
            .orElseGet(() -> rangeOfTable(into));
    after = staged.range().upTo();
    rowsLeft -= staged.rows();
    rowsRead += staged.rows();
    rowsWithheld += staged.withheld();
    if (!staged.isLast() || rowsWithheld > 0) {
      return staged;
    }
    // Each page can be complete in itself, and COUNT() still have more rows than all of them.
    Query all = query.between(whole.after(), whole.upTo());
    long withheld =
        source.countWithheldRows(
            () -> source.extractor().noteIfShort(all, rowsRead + rowsLeft, rowsRead));
    return new Staged(staged.range(), true, staged.rows(), withheld, withheld > 0);
  }

  /**
   * At first a range is one page, so that no call is wasted if the run stops. But each commit has
   * its cost, so ranges grow to a tenth of what this run has read, while calls are plenty. Empty if
   * the object cannot be read by pages.
   */
  private Optional<Staged> pages(WorkTable into) {
    long mostRows = Math.min(object.settings().upkeepRows(), rowsRead / 10);
    String reached = after;
    long rows = 0;
    do {
      IdPage page =
          source.stageFirstPage(into, query.between(reached, whole.upTo()), progress).orElse(null);
      if (page == null) {
        canReadPages = false;
        return Optional.empty();
      }
      reached = page.lastId();
      rows += page.rows();
    } while (reached != null
        && rows + SoapApi.LARGEST_PAGE <= mostRows
        && !source.budget().isShort());
    return Optional.of(
        new Staged(
            new IdRange(after, reached == null ? whole.upTo() : reached),
            reached == null,
            rows,
            0,
            false));
  }

  /** The bounds come from the table's own Ids, as Salesforce's are not spread evenly. */
  private IdRange nextRangeOfTable(int rows) {
    String upTo = table.rangeOf(after, rows).upTo();
    boolean isLast = upTo == null || (whole.upTo() != null && upTo.compareTo(whole.upTo()) >= 0);
    return new IdRange(after, isLast ? whole.upTo() : upTo);
  }

  private boolean isLast(IdRange range) {
    return Objects.equals(range.upTo(), whole.upTo());
  }

  private Staged ownIds(WorkTable into, int rows) {
    IdRange range = nextRangeOfTable(Math.min(rows, object.settings().upkeepRows()));
    long withheld =
        source.countWithheldRows(
            () -> table.liveRows(range).forEachPage(ids -> source.lookUp(query, ids, into)));
    after = range.upTo();
    return new Staged(range, isLast(range), into.checkedIds().count(), withheld, false);
  }

  private Staged rangeOfTable(WorkTable into) {
    IdRange range = nextRangeOfTable(object.settings().upkeepRows());
    Query bounded = query.between(range.after(), range.upTo());
    long counted = source.extractor().count(bounded);
    long withheld = source.countWithheldRows(() -> source.stage(into, bounded, counted, progress));
    // Rejects are delivered, and are not among the staged rows. The read has been held against its
    // count.
    long delivered = counted == Probe.TOO_MANY_TO_COUNT ? 0 : counted - withheld;
    return new Staged(
        range,
        isLast(range),
        Math.max(delivered, into.checkedIds().count() + into.erasedRows()),
        withheld,
        false);
  }

  @Override
  public void close() {
    progress.close();
  }
}
