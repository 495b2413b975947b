package io.sfmirror.files;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Threads that download at the same time. One thread starts them and waits for them. */
final class DownloadThreads implements AutoCloseable {
  private final int mostAtOnce;
  private final ExecutorService threads;
  private final CompletionService<Boolean> results;
  private int running;

  DownloadThreads(int mostAtOnce) {
    this.mostAtOnce = mostAtOnce;
    this.threads = Executors.newCachedThreadPool(task -> Threads.daemon("download", task));
    this.results = new ExecutorCompletionService<>(threads);
  }

  /** Starts the work on this many more threads, or on fewer if that would be too many. */
  void startUpTo(int most, Runnable work) {
    for (int i = 0; i < most && running < mostAtOnce; i++) {
      running++;
      results.submit(work, true);
    }
  }

  boolean isIdle() {
    return running == 0;
  }

  /** Waits until one of them ends, but no longer than this. Throws what that one threw. */
  void awaitOne(Duration longest) {
    try {
      Future<Boolean> ended = results.poll(longest.toNanos(), TimeUnit.NANOSECONDS);
      if (ended != null) {
        running--;
        Threads.await(ended);
      }
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }

  /** Stops those that are still running. */
  @Override
  public void close() {
    Workers.stop(List.of(threads));
  }
}
