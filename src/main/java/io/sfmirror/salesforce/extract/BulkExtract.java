package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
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
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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
  // A job can be aborted only once the reply with its Id has come.
  private static final Duration WAIT_FOR_NEW_JOB = Duration.ofSeconds(1);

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
    // With few calls, polling every job could leave none for a page, in this run and in the next.
    int atOnce = JobSplitter.hasCallsForSeveralJobs(calls) ? ranges.size() : 1;
    Batches.of(ranges, atOnce).forEach(some -> readSideBySide(read, some));
    return Optional.ofNullable(refusal.get());
  }

  private void readSideBySide(SplitRead read, List<Range> ranges) {
    DownloadLimit downloads =
        new DownloadLimit(Math.min(ranges.size(), calls.shared().limit().connections()));
    CompletableFuture<Boolean> firstJobOver = new CompletableFuture<>();
    List<RangeJob> all =
        IntStream.range(0, ranges.size())
            .mapToObj(i -> new RangeJob(ranges.get(i), i == 0, firstJobOver, downloads))
            .toList();
    try {
      createJobs(read, all);
      // Stored now, the jobs are not lost to a later run if this one dies while it waits for them.
      read.markPosition();
      forEach(read, all, RangeJob::read, Duration.ZERO);
    } catch (Failure e) {
      if (e.leavesRestToLaterAttempt()) {
        read.markPosition();
      }
      throw e;
    }
  }

  private void createJobs(SplitRead read, List<RangeJob> all) {
    try {
      forEach(read, all, RangeJob::createIfMissing, WAIT_FOR_NEW_JOB);
    } catch (RuntimeException e) {
      if (!(e instanceof Failure failure && failure.leavesRestToLaterAttempt())) {
        // No stored cursor will name the new jobs.
        giveUpJobs(
            all.stream().filter(job -> job.createdAt != null).map(job -> job.range).toList());
      }
      throw e;
    }
  }

  /** The ranges go back to their start. */
  void giveUpJobs(List<Range> ranges) {
    jobs.discard(ranges.stream().flatMap(range -> range.job().stream()).toList());
    ranges.forEach(range -> range.moveTo(""));
  }

  /**
   * Does the step for all jobs at once. The first failure stops the others, after the grace. But
   * when the API calls run out, the pages under way are paid for, and so are read to their end.
   */
  private void forEach(
      SplitRead read, List<RangeJob> all, Consumer<RangeJob> step, Duration grace) {
    ExecutorService pool =
        Executors.newCachedThreadPool(task -> Threads.daemon("bulk-" + object, task));
    CompletionService<RangeJob> tasks = new ExecutorCompletionService<>(pool);
    Failure apiLimit = null;
    try {
      all.forEach(job -> tasks.submit(() -> step.accept(job), job));
      pool.shutdown();
      for (int ended = 0; ended < all.size(); ended++) {
        try {
          Threads.await(tasks.take());
        } catch (Failure e) {
          if (!Failure.isApiLimit(e)) {
            Threads.awaitCleanUp(pool::awaitTermination, grace);
            // The sink may be used further, so no thread is interrupted while it is in there.
            read.whileSinkIsIdle(pool::shutdownNow);
            throw e;
          }
          apiLimit = e;
        }
      }
    } catch (InterruptedException e) {
      Threads.awaitCleanUp(pool::awaitTermination, grace);
      throw Cancellation.ofThisThread();
    } finally {
      Workers.stop(List.of(pool));
    }
    if (apiLimit != null) {
      throw apiLimit;
    }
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
      // Only the first job is polled until it ends, as each poll costs a call and the others end at
      // about the same time.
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

    /**
     * Empty if the range is left to SOAP. Otherwise the number of rows that the complete job
     * announces, which is -1 if it does not say.
     */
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
          giveUpJobs(List.of(range));
          // An earlier run's job may have expired or been deleted since.
          boolean newJobMayWork = e.is(BulkJobs.FAILED) || (createdAt == null && !e.isJobOverdue());
          if (newJobMayWork && attempt < JOB_ATTEMPTS) {
            createIfMissing();
            range.markPosition();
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
