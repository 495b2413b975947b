package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.failure.Failure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.ExecuteListener;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, used by one thread. Each statement commits at once, outside a transaction. */
public final class DatabaseSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseSession.class);
  private static final int LONGEST_LOGGED = 2000;

  interface Work<T> {
    T run() throws SQLException;
  }

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Database database;
  private final Connection connection;
  private final Sql sql;
  private final Locks locks;
  private volatile @Nullable Statement running;
  private boolean inTransaction;
  private boolean lost;

  DatabaseSession(Database database, Connection connection, Sql sql) {
    this.database = database;
    this.connection = connection;
    this.sql = sql;
    this.locks = new Locks(database, sql);
  }

  void prepare() {
    jdbc(
        () -> {
          sql.dialect().prepare(connection);
          return run(Template.SESSION, Map.of());
        });
  }

  Sql sql() {
    return sql;
  }

  Connection connection() {
    return connection;
  }

  int batchBytes() {
    return database.batchBytes();
  }

  /** Takes the lock of a table's name until the session ends. False if another run has it. */
  public boolean tryLock(String table) {
    return locks.tryLock(this, table);
  }

  <T> T jdbc(Work<T> work) {
    try {
      return work.run();
    } catch (SQLException e) {
      throw translate(e);
    } catch (DataAccessException e) {
      SQLException cause = e.getCause(SQLException.class);
      throw cause == null ? e : translate(cause);
    }
  }

  private Failure translate(SQLException failure) {
    if (Thread.currentThread().isInterrupted()) {
      return Failure.stopped();
    }
    DatabaseException.Kind kind = sql.dialect().classify(failure);
    if (kind == DatabaseException.Kind.OTHER && isClosed()) {
      kind = DatabaseException.Kind.CONNECTION;
    }
    lost |= kind == DatabaseException.Kind.CONNECTION;
    return new DatabaseException(kind, failure);
  }

  private boolean isClosed() {
    try {
      return connection.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  <T> T jooq(Function<DSLContext, T> work) {
    ExecuteListener logger = ExecuteListener.onRenderEnd(query -> log(requireNonNull(query.sql())));
    return jdbc(() -> work.apply(sql.on(connection).configuration().deriveAppending(logger).dsl()));
  }

  void write(Batch batch) {
    jdbc(
        () -> {
          batch.write(this);
          return batch;
        });
  }

  /** Returns the number of rows changed. */
  long execute(String text) {
    return withStatement(
        text, statement -> statement.execute(text) ? 0L : Math.max(0L, statement.getUpdateCount()));
  }

  /** Returns the number of rows that the last statement changed. */
  long run(Template template, Map<String, Object> variables) {
    return sql.render(template, variables).stream()
        .mapToLong(this::execute)
        .reduce(0, (earlier, last) -> last);
  }

  <T> List<T> query(Template template, Map<String, Object> variables, RowReader<T> reader) {
    return sql.render(template, variables).stream()
        .flatMap(text -> query(text, Integer.MAX_VALUE, reader).stream())
        .toList();
  }

  /** Reads the first rows. */
  <T> List<T> query(String text, int most, RowReader<T> reader) {
    return withStatement(
        text,
        statement -> {
          statement.setMaxRows(most == Integer.MAX_VALUE ? 0 : most);
          List<T> rows = new ArrayList<>();
          try (ResultSet result = statement.executeQuery(text)) {
            while (rows.size() < most && result.next()) {
              rows.add(reader.read(result));
            }
          }
          return rows;
        });
  }

  /** Whether every row passes the test, holding few in memory. */
  boolean all(String text, RowReader<Boolean> test) {
    // PostgreSQL streams only inside a transaction.
    return transaction(
        () ->
            withStatement(
                text,
                statement -> {
                  statement.setFetchSize(sql.dialect().streamingFetchSize());
                  try (ResultSet result = statement.executeQuery(text)) {
                    while (result.next()) {
                      if (!test.read(result)) {
                        return false;
                      }
                    }
                  }
                  return true;
                }));
  }

  long number(String text) {
    return query(text, 1, row -> row.getLong(1)).get(0);
  }

  private interface StatementWork<T> {
    T run(Statement statement) throws SQLException;
  }

  static void log(String text) {
    if (LOG.isDebugEnabled()) {
      // The values of a multi-row INSERT are customers' data.
      int values = text.startsWith("INSERT") ? text.indexOf(" VALUES (") : -1;
      LOG.debug(
          "SQL: {}",
          text.substring(0, Math.min(LONGEST_LOGGED, values < 0 ? text.length() : values))
              .replaceAll("\\s+", " "));
    }
  }

  private <T> T withStatement(String text, StatementWork<T> work) {
    log(text);
    return jdbc(
        () -> {
          try (Statement statement = connection.createStatement()) {
            // Braces in labels and values are not JDBC escapes.
            statement.setEscapeProcessing(false);
            running = statement;
            return work.run(statement);
          } finally {
            running = null;
          }
        });
  }

  /**
   * Commits if the work returns, and rolls back if it throws. Inside a transaction, it joins it.
   */
  public <T> T transaction(Supplier<T> work) {
    if (inTransaction) {
      return work.get();
    }
    log("BEGIN");
    setInTransaction(true);
    try {
      T result = work.get();
      commit();
      setInTransaction(false);
      return result;
    } catch (RuntimeException | Error e) {
      try {
        inTransaction = false;
        log("ROLLBACK");
        connection.rollback();
        connection.setAutoCommit(true);
      } catch (SQLException rollback) {
        lost = true;
        e.addSuppressed(rollback);
      }
      throw e;
    }
  }

  public void atomically(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        });
  }

  /** Commits the work so far; the transaction goes on. */
  void commit() {
    if (Thread.currentThread().isInterrupted()) {
      throw Failure.stopped();
    }
    locks.requireHeld();
    if (inTransaction) {
      jdbc(
          () -> {
            log("COMMIT");
            connection.commit();
            return true;
          });
    }
  }

  private void setInTransaction(boolean wanted) {
    inTransaction =
        jdbc(
            () -> {
              connection.setAutoCommit(!wanted);
              return wanted;
            });
  }

  /** False once nothing more can be done on this session, cleaning up included. */
  boolean isUsable() {
    return !lost && !Thread.currentThread().isInterrupted();
  }

  void cancel() {
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException e) {
      LOG.debug("The statement had already ended", e);
    }
  }

  @Override
  public void close() {
    try {
      // Closing the connection is the sure way to free a lock that could not be released.
      database.release(this, locks.releaseAll(this) && !lost);
    } catch (SQLException e) {
      LOG.debug("The connection was already gone", e);
    }
  }
}
