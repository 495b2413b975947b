package io.sfmirror.report;

import io.sfmirror.config.Times;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wraps anything that can block. If it lasts ten seconds the log says what is being waited for, and
 * says so again every minute.
 */
public final class Wait {
  private static final Logger LOG = LoggerFactory.getLogger(Wait.class);
  private static final Duration FIRST_LINE = Duration.ofSeconds(10);
  private static final Duration FURTHER_LINES = Duration.ofMinutes(1);

  /** Work that may block. */
  public interface Blocking<T, E extends Exception> {
    T get() throws E;
  }

  private Wait() {}

  /** {@code what} completes "waiting for". */
  public static <T, E extends Exception> T during(String what, Blocking<T, E> work) throws E {
    return during(() -> what, work);
  }

  /** {@code what} is asked only when a line is due, and from another thread. */
  public static <T, E extends Exception> T during(Supplier<String> what, Blocking<T, E> work)
      throws E {
    List<String> objects = LogContext.objects();
    long started = System.nanoTime();
    Future<?> lines =
        keepLogging(
            () ->
                LOG.info(
                    "{} for {}, {} so far",
                    objects.isEmpty() ? "Waiting" : objects.get(0) + ": waiting",
                    what.get(),
                    Times.format(Duration.ofNanos(System.nanoTime() - started))));
    try {
      return work.get();
    } finally {
      lines.cancel(false);
    }
  }

  /**
   * Does work that has a queue of objects, and says now and then how many have yet to get their
   * turn.
   */
  public static void whileQueued(IntSupplier queued, Runnable work) {
    Future<?> lines =
        keepLogging(
            () -> {
              int objects = queued.getAsInt();
              if (objects > 0) {
                LOG.info(
                    "Objects waiting for others to finish, as parallelism allows no more at"
                        + " once: {}",
                    objects);
              }
            });
    try {
      work.run();
    } finally {
      lines.cancel(false);
    }
  }

  private static Future<?> keepLogging(Runnable line) {
    return Threads.repeat(FIRST_LINE, FURTHER_LINES, LogContext.carriedInto(line));
  }
}
