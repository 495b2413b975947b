package io.sfmirror.replication;

import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Report;
import io.sfmirror.report.SyncResult;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs sync cycles one after another, on one session and one pool. */
public final class Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
  // Short naps, so that a suspended machine or a corrected clock does not delay a cycle for long.
  private static final long LONGEST_NAP_MILLIS = 10_000;

  /**
   * One cycle's end.
   *
   * @param failure what stopped the whole cycle, or null
   */
  public record Cycle(List<SyncResult> results, @Nullable Failure failure, Duration elapsed) {
    public ExitCode code() {
      return failure != null ? failure.code() : Report.exitCode(results);
    }
  }

  private Scheduler() {}

  /**
   * Returns the last cycle's exit code after that many cycles, or OK when the thread is
   * interrupted.
   */
  public static ExitCode run(
      Mirror mirror,
      Choice choice,
      SyncOptions options,
      Schedule schedule,
      long cycles,
      Consumer<Cycle> listener) {
    Instant start = null;
    ExitCode code = ExitCode.OK;
    for (long done = 0; done < cycles; done++) {
      start = schedule.next(start, Instant.now());
      if (start.isAfter(Instant.now().plusSeconds(1))) {
        LOG.info("The next cycle starts at {}", start.truncatedTo(ChronoUnit.SECONDS));
      }
      Cycle cycle = waitUntil(start) ? cycle(mirror, choice, options) : null;
      if (cycle == null || Thread.currentThread().isInterrupted()) {
        return ExitCode.OK;
      }
      // A mistake in the options or the config is better said now than at every cycle.
      if (done == 0 && cycle.failure() != null && cycle.code() == ExitCode.USAGE) {
        throw cycle.failure();
      }
      listener.accept(cycle);
      code = cycle.code();
    }
    return code;
  }

  private static Cycle cycle(Mirror mirror, Choice choice, SyncOptions options) {
    long started = System.nanoTime();
    try {
      return new Cycle(
          Sync.run(mirror, choice, options), null, Duration.ofNanos(System.nanoTime() - started));
    } catch (RuntimeException e) {
      LOG.debug("The cycle failed", e);
      return new Cycle(List.of(), Failure.of(e), Duration.ofNanos(System.nanoTime() - started));
    } finally {
      mirror.releaseFile();
    }
  }

  private static boolean waitUntil(Instant time) {
    try {
      while (Instant.now().isBefore(time)) {
        Thread.sleep(
            Math.max(
                1, Math.min(LONGEST_NAP_MILLIS, Duration.between(Instant.now(), time).toMillis())));
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
