package io.sfmirror.database.sql;

import io.sfmirror.config.Times;
import io.sfmirror.report.Wait;
import io.sfmirror.threads.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a connection to a server from staying silent for longer than {@code target.timeout}.
 *
 * <p>An idle one is pinged, so that neither the server nor a proxy ends it while Salesforce is
 * being waited for. A busy one is aborted, unless the server says on another connection that it is
 * still working. A socket time-out could not tell a dead server from a long merge.
 */
public final class ConnectionWatch {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionWatch.class);

  private final Connection jdbc;
  private final Duration timeout;
  // Held during each call, so that a ping never cuts in.
  private final ReentrantLock inUse = new ReentrantLock();
  private final AtomicBoolean checking = new AtomicBoolean();
  private volatile BooleanSupplier serverIsWorking = () -> false;
  private volatile long lastHeardNanos = System.nanoTime();
  private volatile boolean aborted;
  private volatile boolean stopped;
  private @Nullable Future<?> ticks;

  ConnectionWatch(Connection jdbc, Duration timeout) {
    this.jdbc = jdbc;
    this.timeout = timeout;
  }

  void start() {
    Duration tick = timeout.dividedBy(4);
    ticks = Threads.repeat(tick, tick, this::checkIfSilent);
  }

  /** Until this is called, any call that outlasts the timeout is aborted. */
  void allowLongCallsWhile(BooleanSupplier working) {
    serverIsWorking = working;
  }

  /** Makes a call to the driver. {@code what} is for the log, if it takes long. */
  <T> T during(Supplier<String> what, SqlConnection.JdbcCall<T> call) throws SQLException {
    if (inUse.isHeldByCurrentThread()) {
      return call.run();
    }
    return Wait.during(
        what,
        () -> {
          inUse.lock();
          heard();
          try {
            return call.run();
          } finally {
            heard();
            inUse.unlock();
          }
        });
  }

  /** For a long call whose results keep arriving. */
  void heard() {
    lastHeardNanos = System.nanoTime();
  }

  boolean hasAborted() {
    return aborted;
  }

  /** After an abort, the driver says only that the connection is closed. */
  SQLException explainAbort(SQLException failure) {
    return aborted
        ? new SQLException(
            "the connection gave no answer within " + Times.format(timeout) + " (target.timeout)",
            failure)
        : failure;
  }

  private void checkIfSilent() {
    long heardAt = lastHeardNanos;
    if (System.nanoTime() - heardAt >= timeout.toNanos() && checking.compareAndSet(false, true)) {
      Threads.daemon("watch-connection", () -> check(heardAt)).start();
    }
  }

  private void check(long heardAt) {
    try {
      if (inUse.tryLock()) {
        ping();
      } else if (!serverIsWorking.getAsBoolean() && lastHeardNanos == heardAt) {
        abort();
      }
    } catch (SQLException e) {
      LOG.debug("A silent connection could not be checked", e);
    } finally {
      heard();
      checking.set(false);
    }
  }

  private void ping() throws SQLException {
    try {

      if (!stopped && !jdbc.isValid((int) timeout.toSeconds())) {
        abort();
      }
    } finally {
      inUse.unlock();
    }
  }

  private void abort() throws SQLException {
    aborted = true;
    jdbc.abort(Runnable::run);
  }

  /** Waits for a ping that is under way, as the connection is about to go to another thread. */
  void stop() {
    if (ticks != null) {
      ticks.cancel(false);
    }
    inUse.lock();
    try {
      stopped = true;
    } finally {
      inUse.unlock();
    }
  }
}
