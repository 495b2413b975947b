package io.sfmirror.database;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Recognizes a transaction pooler, which lends a server session for one statement or transaction.
 * It either gives two clients the same session, or one client several.
 */
final class Poolers {
  private static final int SESSION_SAMPLES = 3;
  // A pooler takes new clients at once. A server may allow this user only one connection.
  private static final Duration WAIT_FOR_SECOND_CONNECTION = Duration.ofSeconds(2);

  private Poolers() {}

  /** Call it before any lock or setting, which would stay in a session that others use. */
  static void requireNone(ConnectionPool pool) {
    try (SqlConnection one = pool.connectionWithoutSettings(pool.timeout())) {
      Long session = one.askForSession();
      if (session == null) {
        return;
      }
      try (SqlConnection other = secondConnection(pool)) {
        for (int i = 0; i < SESSION_SAMPLES; i++) {
          if ((other != null && session.equals(other.askForSession()))
              || !session.equals(one.askForSession())) {
            throw new Failure(
                Failure.Code.DATABASE_ACCESS,
                "Connections do not keep their database sessions, so target.url leads to a"
                    + " transaction pooler such as PgBouncer. Through it, sfmirror's locks and"
                    + " session settings do not hold.",
                "Connect to the database directly, or use the pooler's session mode.");
          }
        }
      }
    }
  }

  private static @Nullable SqlConnection secondConnection(ConnectionPool pool) {
    try {
      return pool.connectionWithoutSettings(WAIT_FOR_SECOND_CONNECTION);
    } catch (DatabaseFailure e) {
      LoggerFactory.getLogger(Poolers.class).debug("There is no second connection to be had", e);
      return null;
    }
  }
}
