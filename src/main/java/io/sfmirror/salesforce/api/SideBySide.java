package io.sfmirror.salesforce.api;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Calls that run at the same time: one on the object's own connection, and the others on spare
 * ones. One thread starts them and takes their results.
 */
public final class SideBySide<R> implements AutoCloseable {
  private final Connections connections;
  private final ExecutorService threads;
  private final CompletionService<R> results;
  private int running;

  public SideBySide(Connections connections, String threadName) {
    this.connections = connections;
    this.threads = Executors.newCachedThreadPool(task -> Threads.daemon(threadName, task));
    this.results = new ExecutorCompletionService<>(threads);
  }

  /** False if no connection is free. */
  public boolean tryStart(Callable<R> call) {
    if (running > 0 && !connections.tryTakeSpare()) {
      return false;
    }
    running++;
    results.submit(call);
    return true;
  }

  public boolean isIdle() {
    return running == 0;
  }

  /** The result of the next call to end, unless that takes longer. Throws what the call threw. */
  public Optional<R> next(Duration longest) {
    try {
      Future<R> ended = results.poll(longest.toNanos(), TimeUnit.NANOSECONDS);
      if (ended == null) {
        return Optional.empty();
      }
      release();
      return Optional.of(Threads.await(ended));
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }

  private void release() {
    if (--running > 0) {
      connections.returnSpare();
    }
  }

  /** Stops the calls that are still running. */
  @Override
  public void close() {
    Workers.stop(List.of(threads));
    while (running > 0) {
      release();
    }
  }
}
