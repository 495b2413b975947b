package io.sfmirror.database;

import io.sfmirror.failure.Failure;
import io.sfmirror.text.Hashes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The locks that one session holds. Each is released by the database if the process dies. */
final class Locks {
  private static final Logger LOG = LoggerFactory.getLogger(Locks.class);
  private static final String TABLE = "sfmirror_locks";
  private static final String COLUMN = "lock_name";
  // A file database admits one process, so only this process's threads need keeping apart.
  private static final Set<String> IN_PROCESS = ConcurrentHashMap.newKeySet();

  private final Database database;
  private final Sql sql;
  private final List<String> held = new ArrayList<>();
  private final List<DatabaseSession> rowHolders = new ArrayList<>();

  Locks(Database database, Sql sql) {
    this.database = database;
    this.sql = sql;
  }

  boolean tryLock(DatabaseSession session, String table) {
    // Hashed, as MySQL's lock names have at most 64 characters.
    String key = "sfmirror_" + Hashes.hex((sql.schema() + "." + table).toLowerCase(Locale.ROOT));
    if (held.contains(key)) {
      return true;
    }
    boolean taken =
        switch (sql.types().text("lock")) {
          case "session" ->
              session.query(Template.LOCK, variables(key), row -> row.getBoolean(1)).contains(true);
          case "process" -> IN_PROCESS.add(database.url() + key);
          case "row" -> lockRow(session, key);
          default ->
              throw Failure.usage(
                  "lock in " + Templates.PROPERTIES + " must be session, row or process.");
        };
    if (taken) {
      held.add(key);
    }
    return taken;
  }

  private Map<String, Object> variables(String key) {
    return Map.of("key", sql.literal(key), "number", Hashes.of(key) >>> 1);
  }

  /** A row lock ends with its transaction, so it needs a connection of its own. */
  private boolean lockRow(DatabaseSession session, String key) {
    OwnTables.create(session, TABLE, 1, List.of(OwnTables.name(sql, COLUMN)));
    String row = sql.table(TABLE) + " WHERE " + sql.quote(COLUMN) + " = " + sql.literal(key);
    BooleanSupplier hasRow = () -> session.number("SELECT COUNT(*) FROM " + row) > 0;
    if (!hasRow.getAsBoolean()) {
      OwnTables.unlessCreatedMeanwhile(
          () ->
              session.execute(
                  "INSERT INTO " + sql.table(TABLE) + " VALUES (" + sql.literal(key) + ")"),
          hasRow);
    }
    DatabaseSession holder = database.session();
    boolean taken = false;
    try {
      taken =
          holder.jdbc(
              () -> {
                holder.connection().setAutoCommit(false);
                return selectForUpdate(holder, key);
              });
    } catch (DatabaseException e) {
      if (e.isConnectionLost()) {
        throw e;
      }
      // Each database has its own error for a locked row. Any other fault also shows with a key
      // that nobody can hold.
      selectForUpdate(session, "");
    } finally {
      if (taken) {
        rowHolders.add(holder);
      } else {
        holder.close();
      }
    }
    return taken;
  }

  private boolean selectForUpdate(DatabaseSession session, String key) {
    Map<String, Object> variables =
        Map.of("table", sql.table(TABLE), "column", sql.quote(COLUMN), "key", sql.literal(key));
    return !session.query(Template.LOCK_ROW, variables, found -> true).isEmpty();
  }

  /** A session's own lock cannot be lost while it lives, but one on a second connection can. */
  void requireHeld() {
    if (!rowHolders.stream()
        .allMatch(holder -> holder.jdbc(() -> holder.connection().isValid(10)))) {
      throw new DatabaseException(
          DatabaseException.Kind.CONNECTION,
          new SQLException("the connection that held the lock was lost"));
    }
  }

  /** False if a lock may still be held by the connection. */
  boolean releaseAll(DatabaseSession session) {
    held.forEach(key -> IN_PROCESS.remove(database.url() + key));
    // The pool rolls back what is open.
    rowHolders.forEach(DatabaseSession::close);
    try {
      held.forEach(key -> session.run(Template.UNLOCK, variables(key)));
      return true;
    } catch (Failure e) {
      LOG.debug("Releasing a lock failed", e);
      return false;
    }
  }
}
