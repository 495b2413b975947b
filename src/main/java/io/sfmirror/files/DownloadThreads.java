package io.sfmirror.files;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.salesforce.api.ConnectionLimit;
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

/**
 * Threads that download at the same time: one on the object's own connection, and the others on
 * spare ones. One thread starts them and waits for them.
 */
final class DownloadThreads implements AutoCloseable {
  private final ConnectionLimit connections;
  private final ExecutorService threads;
  private final CompletionService<Boolean> results;
  private int running;

  DownloadThreads(ConnectionLimit connections) {
    this.connections = connections;
    this.threads = Executors.newCachedThreadPool(task -> Threads.daemon("download", task));
    this.results = new ExecutorCompletionService<>(threads);
  }

  /** Starts the work on this many more threads, or on fewer if no connection is free. */
  void startUpTo(int most, Runnable work) {
    for (int i = 0; i < most && (running == 0 || connections.tryTakeSpare()); i++) {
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
        release();
        Threads.await(ended);
      }
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }

  private void release() {
    if (--running > 0) {
      connections.returnSpare();
    }
  }

  /** Stops those that are still running. */
  @Override
  public void close() {
    Workers.stop(List.of(threads));
    while (running > 0) {
      release();
    }
  }
}
