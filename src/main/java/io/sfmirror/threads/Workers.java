package io.sfmirror.threads;

import io.sfmirror.failure.Failure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works on several objects at once, in the order given. */
public final class Workers {
  private static final Duration GRACE = Duration.ofSeconds(3);

  private Workers() {}

  /**
   * An exception is thrown on, and interrupts the rest. Work that must not stop the others catches
   * its own.
   */
  public static <T, R> List<R> map(
      String threadName, int parallelism, List<T> items, Function<T, R> work) {
    ExecutorService pool =
        Executors.newFixedThreadPool(parallelism, task -> Threads.daemon(threadName, task));
    try {
      List<Future<R>> tasks =
          items.stream().map(item -> pool.submit(() -> work.apply(item))).toList();
      return tasks.stream().map(Threads::await).toList();
    } finally {
      stop(List.of(pool));
    }
  }

  /** Interrupts whatever is running, and gives it a moment to roll back. */
  public static void stop(List<ExecutorService> pools) {
    pools.forEach(ExecutorService::shutdownNow);
    long deadline = System.nanoTime() + GRACE.toNanos();
    for (ExecutorService pool : pools) {
      Threads.awaitCleanUp(pool::awaitTermination, Duration.ofNanos(deadline - System.nanoTime()));
    }
  }

  /**
   * Works on the batches, several at once. After a failure no further batch begins. The failure is
   * thrown once those under way have ended, so that their work is not wasted.
   */
  public static <T> void forEachBatch(
      String threadName, int parallelism, List<List<T>> batches, Consumer<List<T>> work) {
    AtomicReference<@Nullable Failure> first = new AtomicReference<>();
    map(
        threadName,
        parallelism,
        batches,
        batch -> {
          try {
            if (first.get() == null) {
              work.accept(batch);
            }
          } catch (Failure e) {
            first.compareAndSet(null, e);
          }
          return batch;
        });
    Failure failure = first.get();
    if (failure != null) {
      throw failure;
    }
  }
}
