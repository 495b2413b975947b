package io.sfmirror.cli;

import io.sfmirror.config.Times;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.Progress;
import io.sfmirror.text.Plural;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bars on a terminal, and a plain line now and then anywhere else. Short extracts show nothing. */
final class ProgressDisplay {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressDisplay.class);
  private static final Duration LINE_EVERY = Duration.ofSeconds(10);
  private static final int FEWEST_FOR_A_BAR = 2000;

  private ProgressDisplay() {}

  static Progress bars() {
    return (object, what, total) -> {
      if (total >= 0 && total < FEWEST_FOR_A_BAR) {
        return rows -> {};
      }
      ProgressBar bar = bar(object + what, total);
      return task(bar::stepBy, bar::close);
    };
  }

  /**
   * One at a time: the library looks at the terminal once, and bars that start meanwhile overwrite
   * each other.
   */
  private static synchronized ProgressBar bar(String name, long total) {
    return new ProgressBarBuilder()
        .setTaskName(name)
        .setInitialMax(total)
        .setStyle(ProgressBarStyle.ASCII)
        .setUnit(" rows", 1)
        .showSpeed(new java.text.DecimalFormat("0"))
        .setUpdateIntervalMillis(500)
        .continuousUpdate()
        .build();
  }

  static Progress lines() {
    return (object, what, total) -> {
      long started = System.nanoTime();
      AtomicLong done = new AtomicLong();
      AtomicLong shown = new AtomicLong();
      Future<?> timer =
          Threads.repeat(
              LINE_EVERY,
              LINE_EVERY,
              LogContext.carriedInto(
                  () -> {
                    long rows = done.get();
                    // While no rows come, the log says what is being waited for instead.
                    if (shown.getAndSet(rows) < rows) {
                      LOG.info(
                          "{}",
                          line(
                              object + what,
                              rows,
                              total,
                              Duration.ofNanos(System.nanoTime() - started)));
                    }
                  }));
      return task(done::addAndGet, () -> timer.cancel(false));
    };
  }

  static String line(String name, long done, long total, Duration elapsed) {
    long rate = Math.max(1, done * 1000 / Math.max(1, elapsed.toMillis()));
    return total < done
        ? String.format(Locale.ROOT, "%s: %s, %,d rows/s", name, Plural.of(done, "row"), rate)
        : String.format(
            Locale.ROOT,
            "%s: %,d of %s, %,d rows/s, %s left",
            name,
            done,
            Plural.of(total, "row"),
            rate,
            Times.format(Duration.ofSeconds((total - done) / rate)));
  }

  private static Progress.Bar task(LongConsumer advance, Runnable close) {
    return new Progress.Bar() {
      @Override
      public void advance(long rows) {
        advance.accept(rows);
      }

      @Override
      public void close() {
        close.run();
      }
    };
  }
}
