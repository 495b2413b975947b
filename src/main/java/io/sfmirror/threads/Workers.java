package io.sfmirror.threads;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Works on several objects at once, in the order given. */
public final class Workers {
  private static final int GRACE_SECONDS = 3;

  private Workers() {}

  /** The work reports its own failures, so that one object never stops another. */
  public static <T, R> List<R> map(int parallelism, List<T> items, Function<T, R> work) {
    ExecutorService pool =
        Executors.newFixedThreadPool(parallelism, task -> Threads.daemon("object", task));
    try {
      List<Future<R>> tasks =
          items.stream().map(item -> pool.submit(() -> work.apply(item))).toList();
      return tasks.stream().map(Threads::await).toList();
    } finally {
      pool.shutdownNow();
      awaitRollbacks(pool);
    }
  }

  private static void awaitRollbacks(ExecutorService pool) {
    boolean stopping = Thread.interrupted();
    try {
      if (!pool.awaitTermination(GRACE_SECONDS, TimeUnit.SECONDS)) {
        LoggerFactory.getLogger(Workers.class)
            .debug("The database will roll back what is still running");
      }
    } catch (InterruptedException e) {
      stopping = true;
    }
    if (stopping) {
      Thread.currentThread().interrupt();
    }
  }
}
