package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.extract.SplitRead.Range;
import io.sfmirror.salesforce.http.ConnectionLimit.Purpose;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of a {@link SplitRead} through Bulk, side by side, with a job and a thread for each.
 * A range that Bulk refuses, or whose job times out, is left unread, so that SOAP can take over.
 */
final class BulkExtract {
  private static final int JOB_ATTEMPTS = 2;

  private final ApiCalls calls;
  private final BulkJobs jobs;
  private final String object;
  private final Duration timeout;
  private final RowCounts counts;
  private final long expectedRows;
  private final AtomicReference<@Nullable SalesforceFailure> refusal = new AtomicReference<>();

  BulkExtract(
      ApiCalls calls, String object, Duration timeout, RowCounts counts, long expectedRows) {
    this.calls = calls;
    this.jobs = new BulkJobs(calls, object);
    this.object = object;
    this.timeout = timeout;
    this.counts = counts;
    this.expectedRows = expectedRows;
  }

  /** Returns the reason, if any range is left unread. The jobs of the others are not removed. */
  Optional<SalesforceFailure> read(SplitRead read, List<Range> ranges) {
    DownloadLimit downloads =
        new DownloadLimit(Math.min(ranges.size(), calls.shared().limit().connections()));
    CompletableFuture<Boolean> firstJobOver = new CompletableFuture<>();
    List<RangeJob> all =
        IntStream.range(0, ranges.size())
            .mapToObj(i -> new RangeJob(ranges.get(i), i == 0, firstJobOver, downloads))
            .toList();
    try {
      forEach(all, RangeJob::createIfMissing);
      // Stored now, the jobs are not lost to a later run if this one dies while it waits for them.
      read.markPosition();
      forEach(all, RangeJob::read);
    } catch (Failure e) {
      if (e.leavesRestToLaterAttempt()) {
        read.markPosition();
      }
      throw e;
    }
    return Optional.ofNullable(refusal.get());
  }

  /** When the API calls run out, the pages under way are paid for, and so are read to their end. */
  private void forEach(List<RangeJob> all, Consumer<RangeJob> step) {
    Workers.forAll("bulk-" + object, all, step, Failure::isApiLimit);
  }

  /** The job of one range. */
  private final class RangeJob {
    private final Range range;
    private final boolean isFirst;
    private final CompletableFuture<Boolean> firstJobOver;
    private final DownloadLimit downloads;
    // By System.nanoTime(). Null for a job that an earlier run created.
    private @Nullable Long createdAt;

    RangeJob(
        Range range,
        boolean isFirst,
        CompletableFuture<Boolean> firstJobOver,
        DownloadLimit downloads) {
      this.range = range;
      this.isFirst = isFirst;
      this.firstJobOver = firstJobOver;
      this.downloads = downloads;
    }

    void createIfMissing() {
      if (range.job().isEmpty()) {
        createdAt = System.nanoTime();
        try {
          String job = jobs.create(range.query());
          range.moveTo(JobPosition.startOf(job, calls.shared().version()).cursor());
        } catch (SalesforceFailure e) {
          noteRefusal(e);
        }
      }
    }

    private void noteRefusal(SalesforceFailure failure) {
      if (!failure.isRefusal()) {
        throw failure;
      }
      refusal.compareAndSet(null, failure);
    }

    void read() {
      // Each poll costs a call, and jobs of one size end at about the same time.
      if (!isFirst) {
        Threads.await(firstJobOver);
      }
      OptionalLong announced;
      try {
        announced = awaitJob();
      } finally {
        firstJobOver.complete(true);
      }
      announced.ifPresent(this::download);
    }

    /** The number of rows that the job announces, or -1. Empty if the range is left to SOAP. */
    private OptionalLong awaitJob() {
      for (int attempt = 1; range.job().isPresent(); attempt++) {
        JobPosition position = range.job().orElseThrow();
        if (position.version() != calls.shared().version()) {
          throw new IncompleteRead(
              "The interrupted read's Bulk job belongs to another API version");
        }
        try {
          return OptionalLong.of(
              createdAt == null
                  ? jobs.awaitResumed(position.job(), timeout, counts.runStart(), range)
                  : jobs.await(position.job(), timeout, createdAt, range));
        } catch (SalesforceFailure e) {
          if (!e.isRefusal() || position.rows() > 0) {
            throw incompleteIfRefused(e);
          }
          jobs.discard(List.of(position));
          range.moveTo("");
          // An earlier run's job may have expired or been deleted since.
          boolean newJobMayWork = e.is(BulkJobs.FAILED) || (createdAt == null && !e.isJobOverdue());
          if (newJobMayWork && attempt < JOB_ATTEMPTS) {
            createIfMissing();
            range.pageEnd(range.cursor());
          } else {
            noteRefusal(e);
          }
        }
      }
      return OptionalLong.empty();
    }

    private void download(long announced) {
      JobPosition end;
      try {
        ApiCalls pages = isFirst ? calls : calls.withPurpose(Purpose.FURTHER_JOBS);
        end =
            announced == 0
                ? range.job().orElseThrow().ended()
                : new BulkReader(pages, range, downloads).read(announced);
      } catch (SalesforceFailure e) {
        throw incompleteIfRefused(e);
      }

      if (end.rows() < announced) {
        throw IncompleteRead.tooFew("A Bulk job", end.rows(), announced);
      }
      // A job that announces no rows is checked against a count.
      long certain =
          announced <= 0 && end.rows() < expectedRows ? counts.fewestPossible(range.query()) : 0;
      if (end.rows() < certain) {
        throw IncompleteRead.tooFew("A count before a Bulk job", end.rows(), certain);
      }
      range.pageEnd(end.cursor());
    }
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
