package io.sfmirror.daemon;

import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Threads that take work in the order given. Work that turns out slow stops counting against the
 * parallelism, so that what is behind it goes on.
 */
final class Lane {
  static final Duration SLOW_AFTER = Duration.ofSeconds(5);
  // Each holds a database connection and some memory, so there has to be a bound.
  private static final int MOST_EXTRA_THREADS = 4;

  private final int parallelism;
  private final ThreadPoolExecutor pool;
  private final Set<Runnable> running = new HashSet<>();
  private final Set<Runnable> slow = new HashSet<>();

  Lane(int parallelism) {
    this.parallelism = parallelism;
    this.pool =
        new ThreadPoolExecutor(
            parallelism,
            parallelism,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> Threads.daemon("object", task),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  void submit(Runnable work) {
    pool.execute(
        () -> {
          begin(work);
          Future<?> timer = Threads.repeat(SLOW_AFTER, SLOW_AFTER, () -> markSlow(work));
          try {
            work.run();
          } finally {
            timer.cancel(false);
            end(work);
          }
        });
  }

  private synchronized void begin(Runnable work) {
    running.add(work);
  }

  private synchronized void markSlow(Runnable work) {
    if (running.contains(work) && slow.add(work)) {
      resize();
    }
  }

  private synchronized void end(Runnable work) {
    running.remove(work);
    if (slow.remove(work)) {
      resize();
    }
  }

  /** The pool refuses a core size above its maximum, so the order of the two matters. */
  private void resize() {
    int size = parallelism + Math.min(slow.size(), MOST_EXTRA_THREADS);
    pool.setMaximumPoolSize(Math.max(size, pool.getCorePoolSize()));
    pool.setCorePoolSize(size);
    pool.setMaximumPoolSize(size);
  }

  int queued() {
    return pool.getQueue().size();
  }

  ExecutorService threads() {
    return pool;
  }
}
