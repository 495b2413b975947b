package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out what a database's error leaves unsaid: who holds the lock, or which key is in the way.
 */
record FailureCauses(ConnectionPool pool, SqlConnection failed, String table) {
  private static final Logger LOG = LoggerFactory.getLogger(FailureCauses.class);
  private static final int MOST_BLOCKERS = 3;

  /** From here on, the connection's failures are taken to be about this table. */
  static void addTo(SqlConnection connection, ConnectionPool pool, String table) {
    connection.explainFailuresWith(new FailureCauses(pool, connection, table)::explain);
  }

  /**
   * Through another connection, as the failed one may be in a transaction that takes no more
   * statements.
   */
  private DatabaseFailure explain(DatabaseFailure failure) {
    Long session = failed.session();
    boolean blocked = failure.kind() == Kind.CONFLICT && session != null;
    if (!blocked && failure.kind() != Kind.FOREIGN_KEY) {
      return failure;
    }
    try (SqlConnection other = pool.connectionForBriefUse(pool.timeout())) {
      return failure.with(blocked ? blockers(other, requireNonNull(session)) : foreignKeys(other));
    } catch (DatabaseFailure e) {
      LOG.debug("The cause could not be looked up", e);
      return failure;
    }
  }

  private String blockers(SqlConnection other, long session) {
    Sql sql = other.sql();
    Map<String, Object> variables =
        Map.of(
            "schemaName", sql.literal(sql.schema()),
            "tableName", sql.literal(table),
            "session", session);
    for (String query : sql.render(Template.FIND_BLOCKERS, variables)) {
      try {
        List<String> sessions = other.query(query, MOST_BLOCKERS, row -> row.getString(1));
        if (!sessions.isEmpty()) {
          return table + " is held by " + String.join(", ", sessions) + ".";
        }
      } catch (DatabaseFailure e) {
        LOG.debug("The user may not see who holds the lock in this way", e);
      }
    }
    return "The database does not show who holds " + table + ".";
  }

  private String foreignKeys(SqlConnection other) {
    List<String> keys = new Catalog(other).foreignKeys(table);
    return keys.isEmpty()
        ? "It is on a part of " + table + "."
        : "The keys from and to " + table + " are: " + String.join(", ", keys) + ".";
  }
}
