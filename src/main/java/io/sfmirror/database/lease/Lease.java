package io.sfmirror.database.lease;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Wait;
import io.sfmirror.threads.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lock of one table. It expires unless a background thread renews it, and another run may then
 * take it over.
 */
public final class Lease {
  /** Part of the error of a statement that was stopped because its run has lost the lease. */
  public static final String LOST = "the lease has a new holder";

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final int RENEWALS_PER_LENGTH = 3;
  private static final Duration POLL = Duration.ofSeconds(2);
  // A lease that names this process, and none of these holders, is one that it failed to release.
  private static final Set<String> HOLDERS_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

  private final ConnectionPool pool;
  private final String table;
  private final Duration length;
  private final String holder = UUID.randomUUID().toString();
  private final CountDownLatch released = new CountDownLatch(1);
  private boolean needsCleanUp;
  // When the statement that took it, or last renewed it, was about to be sent.
  private volatile Moment renewed = Moment.now();
  private volatile boolean isLost;

  /** Both clocks, as one stops while the machine is suspended, and the other can be set back. */
  private record Moment(long nanos, Instant time) {
    static Moment now() {
      return new Moment(System.nanoTime(), Instant.now());
    }

    Duration age() {
      Moment now = now();
      return Collections.max(
          List.of(Duration.ofNanos(now.nanos - nanos), Duration.between(time, now.time)));
    }
  }

  private Lease(ConnectionPool pool, String table, Duration length) {
    this.pool = pool;
    this.table = table;
    this.length = length;
  }

  /**
   * Empty if another run has it.
   *
   * @param longestWait for a holder on another machine to show whether it is alive, by renewing the
   *     lease or letting it expire
   */
  public static Optional<Lease> take(
      ConnectionPool pool, String table, Duration length, Duration longestWait) {
    Lease lease = new Lease(pool, table, length);
    HOLDERS_IN_THIS_PROCESS.add(lease.holder);
    boolean isTaken = false;
    try (SqlConnection connection = pool.connection()) {
      LeasesTable leases = new LeasesTable(connection);
      isTaken =
          lease.takeIfFree(leases)
              || Wait.during(
                  "the lease on " + table, () -> lease.takeIfAbandoned(leases, longestWait));
    } finally {
      if (!isTaken) {
        HOLDERS_IN_THIS_PROCESS.remove(lease.holder);
      }
    }
    if (!isTaken) {
      return Optional.empty();
    }
    Threads.daemon("lease-" + table, lease::keepRenewing).start();
    return Optional.of(lease);
  }

  private boolean takeIfFree(LeasesTable leases) {
    renewed = Moment.now();
    return leases.takeIfFree(table, holder, length);
  }

  private boolean takeIfAbandoned(LeasesTable leases, Duration longestWait) {
    LeasesTable.State first = leases.read(table).orElse(null);
    if (first == null) {
      leases.addFreeRow(table);
      return takeIfFree(leases);
    }
    long deadline = System.nanoTime() + longestWait.toNanos();
    LeasesTable.State state = first;
    while (state.holder() != null) {
      LocalProcess.Status status = statusOfHolder(state);
      if (state.hasExpired() || status == LocalProcess.Status.ENDED) {
        needsCleanUp = true;
        renewed = Moment.now();
        return leases.takeOver(table, holder, length, state);
      }
      boolean wasRenewed = !state.equals(first);
      if (status == LocalProcess.Status.RUNNING
          || wasRenewed
          || System.nanoTime() - deadline >= 0) {
        return false;
      }
      Threads.sleep(POLL);
      state = leases.read(table).orElse(first);
    }
    return takeIfFree(leases);
  }

  private static LocalProcess.Status statusOfHolder(LeasesTable.State state) {
    boolean wasLeftByThisProcess =
        state.process().equals(LocalProcess.NAME)
            && !HOLDERS_IN_THIS_PROCESS.contains(state.holder());
    return wasLeftByThisProcess
        ? LocalProcess.Status.ENDED
        : LocalProcess.statusOf(state.process());
  }

  /**
   * Whether the last holder died or failed. Its statements may then be running still, and a change
   * of a column may be half done.
   */
  public boolean needsCleanUp() {
    return needsCleanUp;
  }

  /** If it is true at the release, the clean-up passes to the next holder. */
  public void setNeedsCleanUp(boolean needed) {
    needsCleanUp = needed;
  }

  private void keepRenewing() {
    try {
      while (!isLost
          && !released.await(length.toMillis() / RENEWALS_PER_LENGTH, TimeUnit.MILLISECONDS)) {
        try {
          renew();
        } catch (Failure e) {
          LOG.debug("The lease on {} could not be renewed this time", table, e);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void renew() {
    if (released.getCount() > 0) {
      Moment start = Moment.now();
      try (SqlConnection connection = pool.connection()) {
        isLost = !new LeasesTable(connection).extend(table, holder, length);
      }
      renewed = start;
    }
  }

  /** From here on, the connection's writes fail once the lease is lost. */
  void guard(SqlConnection connection, Leases.Fencing fencing) {
    fencing.guard(
        connection,
        table,
        field -> new LeasesTable(connection).selectWhileHeld(field, table, holder),
        needsCleanUp);
    connection.checkBeforeEachCommit(this::requireHeld);
  }

  private void requireHeld() {
    // With a renewal missed, the lease could expire before the next statement has begun.
    Duration age = renewed.age();
    if (!isLost && age.compareTo(length.minus(length.dividedBy(RENEWALS_PER_LENGTH))) > 0) {
      renew();
    }
    if (isLost) {
      throw new DatabaseFailure(DatabaseFailure.Kind.LEASE_LOST, new SQLException(Lease.LOST));
    }
  }

  /**
   * Lets the next run have it at once. Unless all the work under it has {@code finished}, it is
   * left expired rather than free, so that the next run cleans up first.
   */
  public synchronized void release(boolean finished) {
    released.countDown();
    try (SqlConnection connection = pool.connection()) {
      LeasesTable leases = new LeasesTable(connection);
      if (finished && !needsCleanUp) {
        leases.free(table, holder);
      } else {
        leases.extend(table, holder, Duration.ZERO);
      }
    } catch (Failure | Cancellation e) {
      LOG.debug("The lease on {} could not be given back, so it is left to expire", table, e);
    } finally {
      HOLDERS_IN_THIS_PROCESS.remove(holder);
    }
  }
}
