package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Failure;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one query through Bulk, from creating its job to removing it.
 *
 * @param resumable whether the sink stores its cursors, so that a later run can go on with the job
 * @param listsPages whether to ask for the list of {@link ResultPages}
 */
record BulkExtract(
    ApiCalls calls,
    Query query,
    Duration timeout,
    RowSink sink,
    boolean resumable,
    boolean listsPages) {
  private static final int JOB_ATTEMPTS = 2;

  /** How many rows a job said it had, or -1, and how many it delivered. */
  record Delivery(long announced, long rows) {}

  /** Throws a refusal only if no row has been delivered, so that SOAP can take over. */
  Delivery read() {
    for (int attempt = 1; ; attempt++) {
      try {
        String job = new BulkJobs(calls, query.name()).create(query);
        // The list of pages serves only to download them early, and each run that goes on with the
        // job would pay for it again.
        boolean mayList = listsPages && PageDownloads.hasCallsToDownloadAhead(calls);
        return read(new BulkReader.Position(job, calls.shared().version(), mayList, 0, ""), null);
      } catch (SalesforceFailure e) {
        if (!e.is(BulkJobs.FAILED) || attempt == JOB_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** As {@link #read()}, but goes on with the job of an interrupted read. */
  Delivery resume(BulkReader.Position position, Instant now) {
    if (position.version() != calls.shared().version()) {
      throw new IncompleteRead("The interrupted read's Bulk job belongs to another API version");
    }
    try {
      return read(position, now);
    } catch (SalesforceFailure e) {
      throw e.isJobOverdue() && position.rows() == 0 ? e : incompleteIfRefused(e);
    }
  }

  private Delivery read(BulkReader.Position start, @Nullable Instant resumedAt) {
    BulkJobs jobs = new BulkJobs(calls, query.name());
    try {
      if (start.rows() == 0) {
        sink.pageEnd(start.cursor());
      }
      long announced = jobs.await(start.job(), timeout, resumedAt, sink);
      Delivery delivery = new Delivery(announced, announced == 0 ? 0 : download(start, announced));
      jobs.delete(start.job());
      return delivery;
    } catch (RuntimeException e) {
      boolean givenUp = e instanceof SalesforceFailure failure && failure.isRefusal();
      if (givenUp || !resumable) {
        jobs.discard(start.job());
      }
      throw e;
    }
  }

  private long download(BulkReader.Position start, long announced) {
    long delivered;
    try {
      ResultPages pages =
          start.mayList()
              ? ResultPages.ask(calls, query.name(), start.job(), announced)
              : new ResultPages(List.of());
      delivered = new BulkReader(calls, query, sink, pages).read(start, announced);
    } catch (SalesforceFailure e) {
      throw incompleteIfRefused(e);
    }
    if (delivered < announced) {
      throw IncompleteRead.tooFew("A Bulk job", delivered, announced);
    }
    return delivered;
  }

  /**
   * A job that has expired, failed or been deleted cannot be read on, but a new one can be made.
   */
  private static Failure incompleteIfRefused(SalesforceFailure failure) {
    return failure.isRefusal()
        ? new IncompleteRead("A Bulk job can no longer be read (" + failure.getMessage() + ")")
        : failure;
  }
}
