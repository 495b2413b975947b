package io.sfmirror.database.sql;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.StatementLog;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.failure.Cancellation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Configuration;
import org.jooq.DSLContext;
import org.jooq.ResultQuery;
import org.jooq.Select;
import org.jooq.conf.StatementType;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, used by one thread. Every statement goes through {@link #send}, which logs it and
 * lets another thread cancel it. Outside a transaction, each commits at once.
 */
public class SqlConnection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SqlConnection.class);
  private static final int EXCERPT_IN_WAITS = 100;

  /** Calls to the driver. */
  public interface JdbcCall<T> {
    T run() throws SQLException;
  }

  /** A call to the driver that returns nothing. */
  public interface JdbcAction {
    void run() throws SQLException;
  }

  /** Reads the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** What is done with a statement while it is open. */
  public interface StatementWork<T> {
    T run(Statement statement) throws SQLException;
  }

  /** What the pool hands over for one connection. */
  public record Borrowed(
      Connection jdbc,
      Sql sql,
      int batchBytes,
      ConnectionWatch watch,
      Consumer<SqlConnection> onClose) {}

  private final Connection jdbc;
  private final Sql sql;
  private final int batchBytes;
  private final ConnectionWatch watch;
  private final Consumer<SqlConnection> onClose;
  private UnaryOperator<DatabaseFailure> explainer = failure -> failure;
  private volatile @Nullable String running;
  private @Nullable Long session;
  private Runnable beforeCommit = () -> {};
  private volatile JdbcAction canceller = () -> {};
  private Condition fence;
  private boolean inTransaction;
  private boolean broken;
  // The error that has undone the open transaction. A caller may have caught it.
  private @Nullable DatabaseFailure undoneBy;

  public SqlConnection(Borrowed borrowed) {
    this.watch = borrowed.watch;
    this.jdbc = borrowed.jdbc;
    this.sql = borrowed.sql;
    this.batchBytes = borrowed.batchBytes;
    this.onClose = borrowed.onClose;
    this.fence = sql.always();
  }

  public StateWriter stateWriter(String table) {
    return new TransactionalStateWriter(this, table);
  }

  public Sql sql() {
    return sql;
  }

  /** For what has no SQL: metadata, and the drivers' own ways of loading rows. */
  public Connection jdbc() {
    return jdbc;
  }

  /** The number by which the server knows this connection, if the dialect can find it. */
  public @Nullable Long session() {
    return session;
  }

  /** Gives the session its settings. */
  void setUp(Duration idleLimit) {
    run(() -> sql.dialect().prepare(jdbc));
    execute(Template.SESSION, Map.of("idleSeconds", idleLimit.toSeconds()));
    session = askForSession();
  }

  public @Nullable Long askForSession() {
    return query(Template.FIND_SESSION, Map.of(), row -> row.getLong(1)).stream()
        .findFirst()
        .orElse(null);
  }

  ConnectionWatch watch() {
    return watch;
  }

  /** Lets the caller add what it can find out about a failure, through another connection. */
  public void explainFailuresWith(UnaryOperator<DatabaseFailure> how) {
    explainer = how;
  }

  /** How much heap a batch of rows may take. */
  public int batchBytes() {
    return batchBytes;
  }

  /** Turns the driver's exceptions into failures. */
  public <T> T call(JdbcCall<T> call) {
    try {
      return watch.during(this::awaited, () -> unwrapped(call));
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  private static <T> T unwrapped(JdbcCall<T> call) throws SQLException {
    try {
      return call.run();
    } catch (DataAccessException e) {
      SQLException cause = e.getCause(SQLException.class);
      if (cause == null) {
        throw e;
      }
      throw cause;
    }
  }

  private String awaited() {
    String statement = running;
    return statement == null
        ? "the database"
        : "the database to run " + StatementLog.excerpt(statement, EXCERPT_IN_WAITS);
  }

  public void run(JdbcAction action) {
    call(
        () -> {
          action.run();
          return true;
        });
  }

  private RuntimeException translate(SQLException failure) {
    if (Thread.currentThread().isInterrupted()) {
      return Cancellation.ofThisThread();
    }
    Kind kind = watch.hasAborted() ? Kind.CONNECTION : sql.dialect().classify(failure);
    if (kind == Kind.OTHER && isClosed()) {
      kind = Kind.CONNECTION;
    }
    DatabaseFailure translated = new DatabaseFailure(kind, watch.explainAbort(failure));
    broken |= translated.isConnectionLost() || kind == Kind.READ_ONLY;
    if (inTransaction && undoneBy == null && sql.dialect().restartsTransactionAfterError()) {
      undoneBy = translated;
    }
    return explainer.apply(translated);
  }

  private boolean isClosed() {
    try {
      return jdbc.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  /**
   * Logs the statement and makes the call. Until it returns, {@link #cancel} calls the canceller.
   */
  public <T> T send(String statement, JdbcAction statementCanceller, JdbcCall<T> call) {
    StatementLog.log(statement);
    running = statement;
    canceller = statementCanceller;
    try {
      return call(call);
    } finally {
      running = null;
      canceller = () -> {};
    }
  }

  public <T> T send(String text, StatementWork<T> work) {
    return call(
        () -> {
          try (Statement statement = jdbc.createStatement()) {
            // Braces in labels and values are not JDBC escapes.
            statement.setEscapeProcessing(false);
            return send(text, statement::cancel, () -> work.run(statement));
          }
        });
  }

  public void execute(String text) {
    send(
        text,
        statement -> {
          statement.execute(text);
          sql.dialect().readRemainingResults(statement);
          return true;
        });
  }

  public void execute(List<String> statements) {
    statements.forEach(this::execute);
  }

  public void execute(TemplateSpec template, Map<String, Object> variables) {
    execute(sql.render(template, variables));
  }

  /**
   * Its values stay out of the log, and are bound unless there are too many. Returns the number of
   * rows changed.
   */
  public int execute(org.jooq.Query query) {
    return send(sql.jooq().render(query), query::cancel, () -> connectedFor(query).execute(query));
  }

  /** Its values are sent in the same way. All rows are held in memory. */
  public <R extends org.jooq.Record> List<R> fetch(ResultQuery<R> query) {
    return send(sql.jooq().render(query), query::cancel, () -> connectedFor(query).fetch(query));
  }

  private DSLContext connectedFor(org.jooq.Query query) {
    Configuration connected = sql.jooq().configuration().derive(jdbc);
    int most = sql.dialect().mostBindValues();
    boolean binds = most == Integer.MAX_VALUE || sql.jooq().extractBindValues(query).size() <= most;
    return binds
        ? connected.dsl()
        : connected
            .deriveSettings(settings -> settings.withStatementType(StatementType.STATIC_STATEMENT))
            .dsl();
  }

  public <T> List<T> query(
      TemplateSpec template, Map<String, Object> variables, RowReader<T> reader) {
    return sql.render(template, variables).stream()
        .flatMap(text -> query(text, Integer.MAX_VALUE, reader).stream())
        .toList();
  }

  /** Reads the first rows. */
  public <T> List<T> query(Select<?> select, int most, RowReader<T> reader) {
    return rowsOf(sql.dialect().firstRows(select, most), most, reader);
  }

  protected <T> List<T> rowsOf(Select<?> select, int most, RowReader<T> reader) {
    return query(sql.text(select), most, reader);
  }

  /**
   * Names reads that will soon follow, with no write before them. A database whose every statement
   * is slow may answer the first query of each in one statement; see ReadAhead. So up to that query
   * a read must change nothing, and the query must have no ORDER BY.
   */
  public void readAhead(List<Runnable> reads) {}

  public <T> Optional<T> firstRow(Select<?> select, RowReader<T> reader) {
    return query(select, 1, reader).stream().findFirst();
  }

  public <T> List<T> query(String text, int most, RowReader<T> reader) {
    return send(
        text,
        statement -> {
          statement.setMaxRows(most == Integer.MAX_VALUE ? 0 : most);
          return readRows(statement.executeQuery(text), most, reader);
        });
  }

  /** Closes the result. */
  protected static <T> List<T> readRows(ResultSet result, int most, RowReader<T> reader)
      throws SQLException {
    try (result) {
      List<T> rows = new ArrayList<>();
      while (rows.size() < most && result.next()) {
        rows.add(reader.read(result));
      }
      return rows;
    }
  }

  /** For a query that yields one row of numbers. */
  public long[] numbers(Select<?> select) {
    return rowsOf(
            select,
            1,
            row -> {
              long[] numbers = new long[select.getSelect().size()];
              for (int i = 0; i < numbers.length; i++) {
                numbers[i] = row.getLong(i + 1);
              }
              return numbers;
            })
        .get(0);
  }

  /** Whether every row passes the test. Few rows are in memory at a time. */
  public boolean allMatch(Select<?> select, RowReader<Boolean> test) {
    String text = sql.text(select);
    // PostgreSQL streams only inside a transaction.
    return transaction(
        () ->
            send(
                text,
                statement -> {
                  statement.setFetchSize(sql.dialect().streamingFetchSize());
                  try (ResultSet result = statement.executeQuery(text)) {
                    while (result.next()) {
                      watch.heard();
                      if (!test.read(result)) {
                        return false;
                      }
                    }
                  }
                  return true;
                }));
  }

  /**
   * Commits if the work returns, and rolls back if it throws. Inside a transaction, it joins that
   * one.
   */
  public <T> T transaction(Supplier<T> work) {
    if (inTransaction) {
      return work.get();
    }
    begin();
    try {
      T result = work.get();
      commit();
      run(() -> jdbc.setAutoCommit(true));
      return result;
    } catch (RuntimeException | Error e) {
      rollBack();
      throw e;
    } finally {
      inTransaction = false;
    }
  }

  /** Runs the work in a transaction, and rolls that back however it ends. */
  public void runAndRollBack(Runnable work) {
    begin();
    try {
      work.run();
    } finally {
      rollBack();
    }
  }

  /** For a transaction that no one method spans. {@link #rollBack} ends it. */
  public void begin() {
    StatementLog.log("BEGIN");
    run(() -> jdbc.setAutoCommit(false));
    inTransaction = true;
    undoneBy = null;
  }

  public void rollBack() {
    StatementLog.log("ROLLBACK");
    inTransaction = false;
    try {
      watch.during(
          () -> "the database to roll back",
          () -> {
            jdbc.rollback();
            jdbc.setAutoCommit(true);
            return true;
          });
    } catch (SQLException e) {
      LOG.debug("The rollback failed, so the connection is ended instead", e);
      broken = true;
    }
  }

  public void atomically(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        });
  }

  /** Commits the work so far. The transaction goes on. */
  public void commit() {
    requireMayCommit();
    if (inTransaction) {
      if (undoneBy != null) {
        throw undoneBy;
      }
      StatementLog.log("COMMIT");
      run(jdbc::commit);
    }
  }

  protected void requireMayCommit() {
    if (Thread.currentThread().isInterrupted()) {
      throw Cancellation.ofThisThread();
    }
    beforeCommit.run();
  }

  /** The check throws to prevent a commit. */
  public void checkBeforeEachCommit(Runnable check) {
    beforeCommit = check;
  }

  /**
   * A condition for a statement that writes. It fails that statement if the lock has gone to
   * another run. A lock that ends with its connection needs none.
   */
  public Condition fence() {
    return fence;
  }

  public void fenceWith(Condition holdsLock) {
    fence = holdsLock;
  }

  /**
   * Whether a write has failed that no rollback undoes. It may be half done, or still running on
   * the server.
   */
  public boolean hasFailedWrite() {
    return false;
  }

  /** False once nothing more can be done on this connection, cleaning up included. */
  public boolean isUsable() {
    return !broken && !Thread.currentThread().isInterrupted();
  }

  /** Keeps the connection from going back to the pool. */
  public void markBroken() {
    broken = true;
  }

  boolean isBroken() {
    return broken;
  }

  void cancel() {
    try {
      canceller.run();
    } catch (SQLException | DataAccessException e) {
      LOG.debug("The statement had already ended", e);
    }
  }

  @Override
  public void close() {
    watch.stop();
    onClose.accept(this);
  }
}
