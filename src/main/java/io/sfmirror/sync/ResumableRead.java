package io.sfmirror.sync;

import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SlicePlanner;
import io.sfmirror.report.Progress;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;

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
      throw e.isRefusal()
          ? new IncompleteRead("The rows cannot be read in order of Id (" + e.getMessage() + ")")
          : e;
    }
  }

  private void read(Query query, long countedRows, boolean isExact, CountingSink sink) {
    Extractor extractor = source.extractor();
    try {
      extractor.readResumably(query, rowsForChoiceOfApi(countedRows), start.cursor(), sink);
      if (isExact) {
        extractor.readAgainIfShort(query, countedRows, sink.rows(), sink);
      }
    } catch (RuntimeException e) {
      if (start.cursor().isEmpty() && !Failure.isApiLimit(e)) {
        // No checkpoint names this read's Bulk job, so no run would ever remove it.
        extractor.abandon(query.name(), sink.lastCursor());
      }
      throw e;
    } finally {
      if (!sink.lastCursor().isEmpty()) {
        reached = start.advanced(sink.lastCursor(), sink.rowsUpToCursor());
      }
    }
  }

  /** The rows count as many if SOAP would run out of calls, and Bulk takes fewer. */
  private long rowsForChoiceOfApi(long rows) {
    long soapCalls = rows / SlicePlanner.rowsPerCall(object);
    return soapCalls > Math.max(CALLS_OF_BULK_JOB, source.budget().callsLeft())
        ? Math.max(rows, object.settings().largeExtract())
        : rows;
  }
}
