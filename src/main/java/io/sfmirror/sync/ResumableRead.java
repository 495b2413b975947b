package io.sfmirror.sync;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ChangeFields;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.SlicePlanner;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import org.jspecify.annotations.Nullable;

/** Stages a window's rows so that a later run can go on from the last page that has come. */
final class ResumableRead {
  // About what it takes to create a small Bulk job, wait for it, read it and remove it.
  private static final int CALLS_OF_BULK_JOB = 15;

  private final ReplicatedObject object;
  private final Source source;
  private final PartialRead start;
  private PartialRead reached;

  ResumableRead(ReplicatedObject object, Source source, PartialRead start) {
    this.object = object;
    this.source = source;
    this.start = start;
    this.reached = start;
  }

  /** How far it has come, also if {@link #stage} has thrown. */
  PartialRead reached() {
    return reached;
  }

  /** Without {@code isExact}, the count is that of a wider query, or includes earlier pages. */
  void stage(WorkTable into, Query query, long countedRows, boolean isExact) {
    try (Progress.Bar progress = source.track(query.name(), "", countedRows)) {
      into.load(sink -> read(query, countedRows, isExact, new CountingSink(sink, progress)));
    } catch (SalesforceFailure e) {
      // Not every object can be sorted by Id. The next attempt reads without a cursor.
      boolean hasOwnRecovery = e.isUnknownField() || e.isFilterRefused();
      throw e.isRefusal() && !hasOwnRecovery
          ? new IncompleteRead("The rows cannot be read in order of Id (" + e.getMessage() + ")")
          : e;
    }
  }

  private void read(Query query, long countedRows, boolean isExact, CountingSink sink) {
    Extractor extractor = source.extractor();
    try {
      RowSink tracking = new CursorSink(query, sink);
      boolean isComplete =
          source.deliversAll(
              () ->
                  extractor.readSlices(
                      query, rowsForChoiceOfApi(countedRows), start.cursor(), tracking));
      if (isComplete && isExact) {
        extractor.noteIfShort(query, countedRows, sink.rows());
      }
    } catch (RuntimeException e) {
      if (start.cursor().isEmpty() && !Failure.isApiLimit(e)) {
        // No checkpoint names this read's Bulk job, so no run would ever remove it.
        extractor.abandon(query.name(), reached.cursor());
      }
      throw e;
    }
  }

  /** The rows count as many if SOAP would run out of calls, and Bulk takes fewer. */
  private long rowsForChoiceOfApi(long rows) {
    long soapCalls = rows / SlicePlanner.rowsPerCall(object);
    return soapCalls > Math.max(CALLS_OF_BULK_JOB, source.budget().callsLeft())
        ? Math.max(rows, object.settings().largeExtract())
        : rows;
  }

  /** Notes each cursor, and how many of the rows that a later count will have came before it. */
  private final class CursorSink implements RowSink {
    private final RowSink sink;
    private final int stampAt;
    private final int isDeletedAt;
    // Both APIs begin a time in UTC like this, so the texts sort as the times do.
    private final String settled = Watermark.of(start.settled()).toString().replace("Z", "");
    private long rows;

    CursorSink(Query query, RowSink sink) {
      this.sink = sink;
      ChangeFields changeFields = object.changeFields();
      this.stampAt =
          changeFields.isSystemStamp() ? query.fields().indexOf(changeFields.filter()) : -1;
      this.isDeletedAt = query.fieldNames().indexOf(TableSpec.IS_DELETED);
    }

    @Override
    public void row(@Nullable String[] values) {
      boolean isDeleted = isDeletedAt >= 0 && "true".equals(values[isDeletedAt]);
      boolean isSettled =
          stampAt < 0 || requireNonNullElse(values[stampAt], "").compareTo(settled) < 0;
      rows += isSettled && !isDeleted ? 1 : 0;
      sink.row(values);
    }

    @Override
    public void pageEnd(String cursor) {
      reached = start.advanced(cursor, rows);
    }

    @Override
    public void jobAdvanced() {
      sink.jobAdvanced();
    }
  }
}
