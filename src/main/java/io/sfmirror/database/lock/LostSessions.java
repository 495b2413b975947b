package io.sfmirror.database.lock;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.report.Wait;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * This process's sessions whose connections broke while they held a lock. If only the client's side
 * was reset, the server has not noticed, and would keep the lock until the session's idle limit.
 */
public final class LostSessions {
  private static final Duration POLL = Duration.ofMillis(50);

  private final Map<String, Long> byLock = new ConcurrentHashMap<>();

  void add(String lock, long session) {
    byLock.put(lock, session);
  }

  /**
   * Ends the lost session if it still has the lock, and waits for it to roll back. Returns whether
   * trying the lock again is worthwhile.
   */
  boolean end(String lock, SqlConnection through, Duration longestWait) {
    Long session = byLock.get(lock);
    if (session == null) {
      return false;
    }
    BooleanSupplier holdsLock =
        () ->
            through
                .query(
                    Template.FIND_LOCK_HOLDER,
                    HeldLocks.variables(through.sql(), lock),
                    row -> row.getLong(1))
                .contains(session);
    try {
      if (holdsLock.getAsBoolean()) {
        through.execute(Template.END_SESSION, Map.of("session", session));
      }
    } catch (DatabaseFailure e) {
      // It may have ended by itself just now.
      if (holdsLock.getAsBoolean()) {
        throw e;
      }
    }
    long deadline = System.nanoTime() + longestWait.toNanos();
    return Wait.during(
        "the database to end the lost session " + session,
        () -> {
          while (holdsLock.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
              return false;
            }
            Threads.sleep(POLL);
          }
          byLock.remove(lock);
          return true;
        });
  }
}
