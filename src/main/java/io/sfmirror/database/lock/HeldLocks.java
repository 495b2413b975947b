package io.sfmirror.database.lock;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.dialect.TemplateFiles;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.text.Hashes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The locks that belong to one connection. The database frees them if the process dies.
 *
 * <p>Rows are merged on that same connection. If the lock were on another, that one could break
 * unnoticed, a second run could take the lock, and both would write. The second connection of a
 * direct load is the exception: it only inserts, so it can overwrite nothing.
 */
public final class HeldLocks implements Lock {
  private static final Logger LOG = LoggerFactory.getLogger(HeldLocks.class);
  private static final Duration LOST_SESSION_WAIT = Duration.ofSeconds(2);

  private record Row(@PrimaryKey String lockName) {}

  private static final StateTable<Row> TABLE = new StateTable<>("sfmirror_locks", Row.class);
  private static final Field<String> LOCK_NAME = TABLE.text("lock_name");
  // A database file admits one process, so only this process's threads need keeping apart.
  private static final Set<String> IN_PROCESS = ConcurrentHashMap.newKeySet();

  private final ConnectionPool pool;
  private final SqlConnection connection;
  private final Sql sql;
  private final LostSessions lost;
  private final List<String> held = new ArrayList<>();
  private final List<SqlConnection> rowHolders = new ArrayList<>();

  public HeldLocks(ConnectionPool pool, SqlConnection connection, LostSessions lost) {
    this.lost = lost;
    this.pool = pool;
    this.connection = connection;
    this.sql = connection.sql();
  }

  /** Whether each lock takes a connection of its own. */
  public static boolean areRowLocks(Sql sql) {
    return sql.properties().text("lock").equals("row");
  }

  @Override
  public SqlConnection connection() {
    return connection;
  }

  /**
   * Two configs in one schema may share a work prefix and run at the same time. The second then
   * takes another name.
   */
  @Override
  public String workTableName(TableSpec table) {
    return tryLock(table.workName())
        ? table.workName()
        : sql.names().derived(table.workName(), Hashes.hex(table.name()));
  }

  /** Takes the lock of a name. False if another run has it. */
  public boolean tryLock(String table) {
    // Hashed, as MySQL's lock names have at most 64 characters.
    String key = "sfmirror_" + Hashes.hex((sql.schema() + "." + table).toLowerCase(Locale.ROOT));
    if (held.contains(key)) {
      return true;
    }
    boolean taken =
        switch (sql.properties().text("lock")) {
          case "session" ->
              lockSession(key) || (lost.end(key, connection, pool.timeout()) && lockSession(key));
          case "process" -> IN_PROCESS.add(pool.url() + key);
          case "row" -> lockRow(key);
          default ->
              throw Failure.usage(
                  "lock in " + TemplateFiles.PROPERTIES + " is not a kind of lock.",
                  "It must be session, row or process.");
        };
    if (taken) {
      held.add(key);
    }
    return taken;
  }

  private boolean lockSession(String key) {
    return connection
        .query(Template.LOCK, variables(sql, key), row -> row.getBoolean(1))
        .contains(true);
  }

  static Map<String, Object> variables(Sql sql, String key) {
    return Map.of("key", sql.literal(key), "number", Hashes.of(key) >>> 1);
  }

  /**
   * A row lock ends with its transaction, so it does need a connection of its own. That is checked
   * before each commit.
   */
  private boolean lockRow(String key) {
    StateRows<Row> locks = TABLE.on(connection);
    locks.createIfMissing();
    BooleanSupplier hasRow =
        () ->
            connection.numbers(DSL.selectCount().from(locks.table()).where(LOCK_NAME.eq(key)))[0]
                > 0;
    if (!hasRow.getAsBoolean()) {
      StateRows.createIgnoringRace(
          () -> connection.execute(DSL.insertInto(locks.table()).set(LOCK_NAME, key)), hasRow);
    }
    connection.checkBeforeEachCommit(this::requireRowsHeld);
    SqlConnection holder = pool.connection();
    boolean taken = false;
    try {
      holder.run(() -> holder.jdbc().setAutoCommit(false));
      taken = selectForUpdate(holder, key);
    } catch (DatabaseFailure e) {
      if (e.isConnectionLost()) {
        throw e;
      }
      // Each database has its own error for a locked row. Any other fault also shows with a key
      // that nobody can hold, and is thrown here.
      selectForUpdate(connection, "");
    } finally {
      if (taken) {
        rowHolders.add(holder);
      } else {
        holder.close();
      }
    }
    return taken;
  }

  private static boolean selectForUpdate(SqlConnection on, String key) {
    return selectForUpdate(on, TABLE.name(), LOCK_NAME.getName(), key);
  }

  /**
   * Locks a row until the transaction ends. False if there is no such row; throws if another has
   * it.
   */
  public static boolean selectForUpdate(SqlConnection on, String table, String column, String key) {
    Sql sql = on.sql();
    Map<String, Object> variables =
        Map.of(
            "table", sql.quotedTable(table), "column", sql.quote(column), "key", sql.literal(key));
    return !on.query(Template.LOCK_ROW, variables, found -> true).isEmpty();
  }

  private void requireRowsHeld() {
    if (!rowHolders.stream().allMatch(holder -> holder.call(() -> holder.jdbc().isValid(10)))) {
      throw new DatabaseFailure(
          Kind.CONNECTION, new SQLException("the connection that held the lock was lost"));
    }
  }

  /** Frees the locks, and closes their connection. */
  @Override
  public void close() {
    held.forEach(key -> IN_PROCESS.remove(pool.url() + key));
    // The pool rolls back what is open.
    rowHolders.forEach(SqlConnection::close);
    try {
      held.forEach(key -> connection.execute(Template.UNLOCK, variables(sql, key)));
    } catch (Failure | Cancellation e) {
      LOG.debug("Releasing a lock failed, so its connection is ended instead", e);
      connection.markBroken();
      connection.close();
      endOwnSession();
      return;
    }
    connection.close();
  }

  /**
   * Ends our broken session now, because another process could not tell that it is dead. If the
   * server cannot be reached, the next attempt to take the lock does it.
   */
  private void endOwnSession() {
    Long session = connection.session();
    if (session == null) {
      return;
    }
    held.forEach(key -> lost.add(key, session));
    try (SqlConnection other = pool.connectionForBriefUse(LOST_SESSION_WAIT)) {
      lost.end(held.get(0), other, LOST_SESSION_WAIT);
    } catch (Failure | Cancellation e) {
      LOG.debug("The lost session could not be ended yet", e);
    }
  }
}
