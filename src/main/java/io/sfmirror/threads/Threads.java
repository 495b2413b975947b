package io.sfmirror.threads;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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

  /** Runs the action once, unless it is cancelled. It may not block either. */
  public static Future<?> later(Duration delay, Runnable action) {
    return TIMER.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /**
   * Does the work on a thread of its own. Empty if it has not ended in time; it is then
   * interrupted.
   */
  public static <T> Optional<T> within(Duration longest, String name, Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    daemon(name, task).start();
    try {
      return Optional.of(task.get(longest.toNanos(), TimeUnit.NANOSECONDS));
    } catch (TimeoutException e) {
      return Optional.empty();
    } catch (InterruptedException | ExecutionException e) {
      throw unwrapped(e);
    } finally {
      task.cancel(true);
    }
  }

  public static void sleep(Duration length) {
    try {
      TimeUnit.NANOSECONDS.sleep(length.toNanos());
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }

  /** Something that can be waited for, such as the end of a thread or a pool. */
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

  /** The same, for the end of one thread. */
  public static void awaitCleanUp(Thread thread, Duration longest) {
    awaitCleanUp(
        (timeout, unit) -> {
          unit.timedJoin(thread, timeout);
          return !thread.isAlive();
        },
        longest);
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
    } catch (InterruptedException | ExecutionException e) {
      throw unwrapped(e);
    }
  }

  private static RuntimeException unwrapped(Exception ofWaiting) {
    if (ofWaiting instanceof InterruptedException) {
      return Cancellation.ofThisThread();
    }
    return ofWaiting.getCause() instanceof Cancellation stopped
        ? stopped
        : Failure.of(requireNonNullElse(ofWaiting.getCause(), ofWaiting));
  }
}
