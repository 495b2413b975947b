package io.sfmirror.database.trino;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.lease.Lease;
import io.sfmirror.database.lease.Leases;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.report.Wait;
import io.sfmirror.text.Hashes;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trino goes on with a MERGE whose client has died, and commits it. So each query carries a tag of
 * its lease, by which the next holder finds and cancels it.
 */
final class TrinoFencing implements Leases.Fencing {
  private static final Logger LOG = LoggerFactory.getLogger(TrinoFencing.class);

  private static final Duration POLL = Duration.ofMillis(500);

  private static final Duration LONGEST_CANCEL = Duration.ofMinutes(5);

  @Override
  public void guard(
      SqlConnection connection,
      String name,
      Function<Field<Boolean>, Select<Record1<Boolean>>> holdsLease,
      boolean wasTakenOver) {
    String tag = "sfmirror-" + Hashes.hex(connection.sql().quotedTable(name));
    if (wasTakenOver) {
      Wait.during(
          "Trino to cancel an earlier run's queries on " + name,
          () -> cancelQueries(connection, name, tag));
    }
    connection.run(() -> Trino.setSource(connection.jdbc(), tag));
    // The lease is checked before each statement is sent, but a process can freeze between the two.
    Field<Boolean> trueOrError =
        DSL.field("if(count(*) > 0, true, fail({0}))", Boolean.class, DSL.inline(Lease.LOST));
    connection.fenceWith(DSL.condition(DSL.field(holdsLease.apply(trueOrError))));
  }

  private static boolean cancelQueries(SqlConnection connection, String table, String tag) {
    Sql sql = connection.sql();
    long deadline = System.nanoTime() + LONGEST_CANCEL.toNanos();
    while (true) {
      List<String> running =
          connection.query(
              TrinoTemplate.FIND_QUERIES, Map.of("tag", sql.literal(tag)), row -> row.getString(1));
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
        Map.of("query", sql.literal(query), "message", sql.literal(Lease.LOST));
    try {
      connection.execute(TrinoTemplate.CANCEL_QUERY, variables);
    } catch (DatabaseFailure e) {
      // It has just ended, or the user may not cancel it. Waiting for it is as safe.
      LOG.debug("The query {} was not cancelled", query, e);
    }
  }
}
