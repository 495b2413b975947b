package io.sfmirror.threads;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Background threads that never keep the process alive. */
public final class Threads {
  private static final ScheduledThreadPoolExecutor TIMER = newTimer();

  private Threads() {}

  private static ScheduledThreadPoolExecutor newTimer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, task -> daemon("timer", task));
    timer.setRemoveOnCancelPolicy(true);
    return timer;
  }

  /**
   * Repeats the action until it is cancelled. One thread runs all such actions, so none may block.
   */
  public static Future<?> repeat(Duration first, Duration thenEvery, Runnable action) {
    return TIMER.scheduleWithFixedDelay(
        action, first.toNanos(), thenEvery.toNanos(), TimeUnit.NANOSECONDS);
  }

  public static void sleep(Duration length) {
    try {
      TimeUnit.NANOSECONDS.sleep(length.toNanos());
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }

  /** Something that can be waited for, such as a latch or a pool's end. */
  public interface Awaitable {
    boolean await(long timeout, TimeUnit unit) throws InterruptedException;
  }

  /**
   * Waits for another thread, but no longer than this. It waits even if the thread was told to
   * stop, and keeps that flag.
   */
  public static void awaitCleanUp(Awaitable done, Duration longest) {
    boolean stopping = Thread.interrupted();
    try {
      if (!done.await(longest.toNanos(), TimeUnit.NANOSECONDS)) {
        LoggerFactory.getLogger(Threads.class)
            .debug("A thread is still cleaning up, and is left behind");
      }
    } catch (InterruptedException e) {
      stopping = true;
    }
    if (stopping) {
      Thread.currentThread().interrupt();
    }
  }

  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Waits for the result, and throws the task's own failure rather than a wrapper. */
  public static <T> T await(Future<T> task) {
    try {
      return task.get();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Cancellation stopped
          ? stopped
          : Failure.of(requireNonNullElse(e.getCause(), e));
    }
  }
}
