package io.sfmirror.database.sql;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.config.Times;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.dialect.TemplateFiles;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.report.Wait;
import io.sfmirror.threads.Threads;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The connections to the target database, and the SQL that goes with it. */
public final class ConnectionPool implements AutoCloseable {
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(1);
  private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(20);
  // sfmirror pings a connection that has been idle for target.timeout. So the server may end a
  // session that is idle this many times as long: its client is gone.
  private static final int TIMEOUTS_UNTIL_IDLE_LIMIT = 6;
  // Connections are opened only as they are needed, so the number of running objects is the real
  // bound.
  private static final int MOST_CONNECTIONS = 250;

  private final HikariDataSource pool;
  private final Sql sql;
  private final Function<SqlConnection.Borrowed, SqlConnection> wrapper;
  private final TargetConfig config;
  private final Duration timeout;
  private final int batchBytes;
  private final Set<SqlConnection> borrowed = ConcurrentHashMap.newKeySet();

  private ConnectionPool(
      HikariDataSource pool,
      Sql sql,
      TargetConfig config,
      int parallelism,
      Function<SqlConnection.Borrowed, SqlConnection> wrapper) {
    this.wrapper = wrapper;
    this.config = config;
    this.timeout = config.timeout();
    this.pool = pool;
    this.sql = sql;
    // Each object has about four batches in flight; together they may take an eighth of the heap.
    long share = Runtime.getRuntime().maxMemory() / 32 / parallelism;
    this.batchBytes =
        (int) Long.highestOneBit(Math.max(1 << 18, Math.min(1 << 21, share + share / 8)));
  }

  /** Connects. Unless {@code mayCreate}, a missing database file stays missing. */
  public static ConnectionPool open(
      TargetConfig config,
      Dialect dialect,
      Function<SqlConnection.Borrowed, SqlConnection> wrapper,
      int parallelism,
      boolean mayCreate) {
    String url = config.url().reveal();

    File file = dialect.file(url);
    if (mayCreate && file != null && !file.exists()) {
      requireWritableFolder(file);
    }
    HikariDataSource pool = connect(config, dialect, dialect.url(url, mayCreate));
    boolean opened = false;
    try (Connection connection = pool.getConnection()) {
      if (dialect.takesNetworkTimeout()) {
        // No ConnectionWatch covers these first statements. The pool lifts this limit again.
        connection.setNetworkTimeout(Runnable::run, (int) config.timeout().toMillis());
      }
      TemplateFiles templates =
          new TemplateFiles(dialect, dialect.inspect(connection), config.templates());
      String schema = dialect.schema(connection, config.schema());
      if (schema == null || schema.isEmpty()) {
        throw Failure.usage(
            "The connection has no default schema.",
            "Set target.schema, or end target.url with it (on MySQL, the database).");
      }
      JooqStart.complete();
      ConnectionPool opening =
          new ConnectionPool(
              pool, new Sql(dialect, templates, config, schema), config, parallelism, wrapper);
      opened = true;
      return opening;
    } catch (SQLException e) {
      throw new DatabaseFailure(dialect.classify(e), e);
    } finally {
      if (!opened) {
        pool.close();
      }
    }
  }

  private static HikariDataSource connect(TargetConfig config, Dialect dialect, String url) {
    Properties properties = new Properties();
    properties.putAll(dialect.driverProperties());
    if (config.user() != null) {
      properties.put("user", config.user());
    }
    if (config.password() != null) {
      properties.put("password", config.password().reveal());
    }

    HikariConfig settings = new HikariConfig();
    settings.setPoolName("sfmirror");
    settings.setDataSource(
        new DriverSource(JdbcDrivers.find(config, dialect, url), url, properties));
    settings.setMaximumPoolSize(MOST_CONNECTIONS);
    settings.setMinimumIdle(1);
    // Well within the idle limit, so that the server does not end the pool's spare connections.
    settings.setKeepaliveTime(config.timeout().toMillis() * TIMEOUTS_UNTIL_IDLE_LIMIT / 2);
    settings.setConnectionTimeout(LOGIN_TIMEOUT.toMillis());
    try {
      return Wait.during("a connection to the database", () -> new HikariDataSource(settings));
    } catch (HikariPool.PoolInitializationException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      Kind kind = Kind.OTHER;
      if (cause instanceof SQLException refusal) {
        kind =
            dialect.isTooManyConnections(refusal)
                ? Kind.TOO_MANY_CONNECTIONS
                : dialect.classify(refusal);
      }
      throw new DatabaseFailure(kind == Kind.OTHER ? Kind.CONNECTION : kind, cause);
    }
  }

  /** For a database file that does not exist yet. */
  public static void requireWritableFolder(File file) {
    Path folder = file.toPath().toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw new Failure(
          Code.DATABASE_ACCESS,
          "The database file cannot be created in " + folder + ".",
          "Create that folder, or correct target.url.");
    }
  }

  public Sql sql() {
    return sql;
  }

  /** It differs from {@link #url} for a stand-in. */
  public String configuredUrl() {
    return config.url().reveal();
  }

  public String url() {
    return ((DriverSource) pool.getDataSource()).url();
  }

  /** Whether other programs are locked out for as long as this is open. */
  public boolean isFile() {
    return sql.dialect().file(url()) != null;
  }

  /**
   * Whether this is an empty database in memory, which stands in for a file that does not exist
   * yet.
   */
  public boolean isStandIn() {
    return isFile() && !url().equals(configuredUrl());
  }

  public Duration timeout() {
    return timeout;
  }

  public SqlConnection connection() {
    SqlConnection connection = connectionForBriefUse(timeout);
    Long session = connection.session();
    connection.watch().allowLongCallsWhile(() -> serverIsWorkingFor(session));
    return connection;
  }

  /**
   * A connection for asking about another one. None of its statements may outlast the timeout.
   *
   * @param longestWait for a server that does not answer
   */
  public SqlConnection connectionForBriefUse(Duration longestWait) {
    // Passes over pooled connections that have died.
    int pooled = pool.getHikariPoolMXBean().getTotalConnections();
    for (int dead = 0; ; dead++) {
      SqlConnection connection = borrow(longestWait);
      try {
        connection.setUp(timeout.multipliedBy(TIMEOUTS_UNTIL_IDLE_LIMIT));
        return connection;
      } catch (RuntimeException e) {
        connection.close();
        if (dead >= pooled
            || !(e instanceof DatabaseFailure failure && failure.isConnectionLost())) {
          throw e;
        }
      }
    }
  }

  /** Without sfmirror's settings, which a transaction pooler would pass on to its other clients. */
  public SqlConnection connectionWithoutSettings(Duration longestWait) {
    return borrow(longestWait);
  }

  /** If the dialect cannot ask about a session, it is enough that the server answers. */
  private boolean serverIsWorkingFor(@Nullable Long session) {
    try (SqlConnection other = connectionForBriefUse(timeout)) {
      return session == null
          || !other
              .query(Template.FIND_WORKING_SESSION, Map.of("session", session), row -> true)
              .isEmpty();
    } catch (DatabaseFailure e) {
      return e.isRefusalByServer();
    }
  }

  private SqlConnection borrow(Duration longestWait) {
    Connection jdbc;
    try {
      jdbc =
          Wait.during(
              "a connection to the database",
              () ->
                  ((HikariPool) pool.getHikariPoolMXBean()).getConnection(longestWait.toMillis()));
    } catch (SQLException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      Throwable cause =
          requireNonNullElse(
              e.getCause(), new SQLException("no answer within " + Times.format(longestWait), e));
      boolean isFull =
          cause instanceof SQLException refusal && sql.dialect().isTooManyConnections(refusal);
      throw new DatabaseFailure(isFull ? Kind.TOO_MANY_CONNECTIONS : Kind.UNREACHABLE, cause);
    }
    ConnectionWatch watch = new ConnectionWatch(jdbc, timeout);
    if (!isFile()) {
      watch.start();
    }
    SqlConnection connection =
        wrapper.apply(new SqlConnection.Borrowed(jdbc, sql, batchBytes, watch, this::giveBack));
    borrowed.add(connection);
    return connection;
  }

  private void giveBack(SqlConnection connection) {
    borrowed.remove(connection);
    try {
      if (connection.isBroken()) {
        pool.evictConnection(connection.jdbc());
        // After a restart or a failover, the others lead to a dead or read-only server too.
        pool.getHikariPoolMXBean().softEvictConnections();
      } else {
        connection.jdbc().close();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(ConnectionPool.class).debug("The connection was already gone", e);
    }
  }

  /** Cancels whatever is running, from any thread. */
  public void cancel() {
    borrowed.forEach(SqlConnection::cancel);
  }

  @Override
  public void close() {
    if (isFile()) {
      pool.close();
      return;
    }
    // The pool would wait for connections that a silent server never finishes opening.
    Thread closing = Threads.daemon("close-pool", pool::close);
    closing.start();
    Threads.awaitCleanUp(closing, LONGEST_CLOSE);
  }
}
