package io.sfmirror.target.jdbc.trino;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.report.Wait;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.dialect.TrinoDialect;
import io.sfmirror.target.jdbc.sql.AutoCommitConnection;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.text.Hashes;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connection on which one table is written, with that table's lease. Its queries carry a tag of
 * the table, by which the next holder finds them.
 */
record LeasedConnection(AutoCommitConnection connection, Lease lease) implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LeasedConnection.class);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration LONGEST_CANCEL = Duration.ofMinutes(5);

  /**
   * Empty if another run has the lease. Otherwise no write of an earlier holder can still commit.
   * {@link Lease#take} explains the wait.
   */
  static Optional<LeasedConnection> open(
      ConnectionPool pool, String table, Duration length, Duration longestWait) {
    return Lease.take(pool, table, length, longestWait).map(lease -> open(pool, table, lease));
  }

  private static LeasedConnection open(ConnectionPool pool, String table, Lease lease) {
    AutoCommitConnection connection = null;
    try {
      connection = (AutoCommitConnection) pool.connection();
      tagAfterCancelling(connection, table, lease);
      lease.guard(connection);
      return new LeasedConnection(connection, lease);
    } catch (RuntimeException e) {
      if (connection != null) {
        connection.close();
      }
      lease.release(/* finished= */ false);
      throw e;
    }
  }

  private static void tagAfterCancelling(SqlConnection connection, String table, Lease lease) {
    String tag = "sfmirror-" + Hashes.hex(connection.sql().quotedTable(table));
    if (lease.needsCleanUp()) {
      LOG.debug("Took over the lease on {}", table);
      Wait.during(
          "Trino to cancel an earlier run's queries on " + table,
          () -> cancelQueries(connection, table, tag));
    }
    connection.run(() -> TrinoDialect.setSource(connection.jdbc(), tag));
  }

  /** Trino goes on with a MERGE whose client has died, and commits it. */
  private static boolean cancelQueries(SqlConnection connection, String table, String tag) {
    Sql sql = connection.sql();
    long deadline = System.nanoTime() + LONGEST_CANCEL.toNanos();
    while (true) {
      List<String> running =
          connection.query(
              Template.FIND_QUERIES, Map.of("tag", sql.literal(tag)), row -> row.getString(1));
      if (running.isEmpty()) {
        return true;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new Failure(
            Code.TABLE_LOCKED,
            "Trino is still running an earlier run's queries on %s: %s."
                .formatted(table, String.join(", ", running)),
            "End them, or let the next run try again.");
      }
      running.forEach(query -> cancel(connection, query));
      Threads.sleep(POLL);
    }
  }

  private static void cancel(SqlConnection connection, String query) {
    Sql sql = connection.sql();
    Map<String, Object> variables =
        Map.of("query", sql.literal(query), "message", sql.literal(TrinoDialect.LEASE_LOST));
    try {
      connection.execute(sql.render(Template.CANCEL_QUERY, variables));
    } catch (DatabaseFailure e) {
      // It has just ended, or the user may not cancel it. Waiting for it is as safe.
      LOG.debug("The query {} was not cancelled", query, e);
    }
  }

  @Override
  public void close() {
    boolean finished = connection.isUsable() && !connection.hasFailedWrite();
    connection.close();
    lease.release(finished);
  }
}
