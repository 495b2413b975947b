package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The target database: a pool of connections, and the dialect that goes with it. */
public final class Database implements AutoCloseable {
  private static final Duration CONNECTION_WAIT = Duration.ofSeconds(20);

  private final HikariDataSource pool;
  private final Sql sql;
  private final int batchBytes;
  private final Set<DatabaseSession> sessions = ConcurrentHashMap.newKeySet();

  private Database(HikariDataSource pool, Sql sql, int parallelism) {
    this.pool = pool;
    this.sql = sql;
    // Each object has about four batches in flight; together they may take an eighth of the heap.
    long share = Runtime.getRuntime().maxMemory() / 32 / parallelism;
    this.batchBytes =
        (int) Long.highestOneBit(Math.max(1 << 18, Math.min(1 << 21, share + share / 8)));
  }

  /** Connects. Unless {@code mayCreate}, a missing database file stays missing. */
  public static Database open(TargetConfig config, int parallelism, boolean mayCreate) {
    String url = config.url().reveal();
    Dialect dialect = Dialect.of(url);
    if (!dialect.isBuiltIn()
        && !new Templates(List.of(), Map.of(), config.templates()).hasOwnProperties()) {
      throw Failure.usage(
          "sfmirror has no dialect for jdbc:"
              + url.split(":", 3)[1]
              + ". Use jdbc:postgresql, jdbc:mysql, jdbc:mariadb or jdbc:duckdb,"
              + " or add one with target.templates and target.driver (docs/adding-a-database.md).");
    }
    if (mayCreate && dialect.isFile() && !DuckDbDialect.file(url).exists()) {
      Privileges.requireWritableFolder(config);
    }
    HikariDataSource pool = connect(config, dialect, dialect.url(url, mayCreate), parallelism);
    boolean opened = false;
    try (Connection connection = pool.getConnection()) {
      Templates templates =
          new Templates(
              dialect.inspect(connection), dialect.templateReplacements(), config.templates());
      String schema = config.schema() != null ? config.schema() : dialect.defaultSchema(connection);
      if (schema == null || schema.isEmpty()) {
        throw Failure.usage(
            "The connection has no default schema. Name a database in target.url, or set"
                + " target.schema.");
      }
      Database database =
          new Database(pool, new Sql(dialect, templates, config, schema), parallelism);
      opened = true;
      return database;
    } catch (SQLException e) {
      throw new DatabaseException(dialect.classify(e), e);
    } finally {
      if (!opened) {
        pool.close();
      }
    }
  }

  private static HikariDataSource connect(
      TargetConfig config, Dialect dialect, String url, int parallelism) {
    HikariConfig settings = new HikariConfig();
    settings.setPoolName("sfmirror");
    settings.setJdbcUrl(url);
    settings.setUsername(config.user());
    settings.setPassword(config.password() == null ? null : config.password().reveal());
    dialect.driverProperties().forEach(settings::addDataSourceProperty);
    // With lock=row, the locks of a table and of its work table each take a connection too.
    settings.setMaximumPoolSize(3 * parallelism + 2);
    settings.setMinimumIdle(1);
    settings.setConnectionTimeout(CONNECTION_WAIT.toMillis());
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try {
      if (config.driver() != null) {
        Driver driver = loadDriver(config.driver(), url);
        // The pool loads the driver by name, through this class loader.
        Thread.currentThread().setContextClassLoader(driver.getClass().getClassLoader());
        settings.setDriverClassName(driver.getClass().getName());
      } else {
        requireDriver(url);
      }
      return new HikariDataSource(settings);
    } catch (HikariPool.PoolInitializationException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      DatabaseException.Kind kind =
          cause instanceof SQLException refusal
              ? dialect.classify(refusal)
              : DatabaseException.Kind.OTHER;
      throw new DatabaseException(
          kind == DatabaseException.Kind.OTHER ? DatabaseException.Kind.CONNECTION : kind, cause);
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static void requireDriver(String url) {
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw Failure.usage(
          "No JDBC driver accepts target.url. Write it as jdbc:postgresql://host:5432/database with"
              + " user and password as keys of their own, or set target.driver to the jar of"
              + " another database's driver.");
    }
  }

  private static Driver loadDriver(Path jar, String url) {
    String problem =
        "target.driver "
            + jar
            + " is not a jar with a JDBC driver for target.url. Correct the path or the URL.";
    try {
      // The loader stays open, as the driver loads classes for as long as it runs.
      ClassLoader loader =
          new URLClassLoader(new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
      for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
        if (driver.acceptsURL(url)) {
          return driver;
        }
      }
    } catch (IOException | SQLException | java.util.ServiceConfigurationError e) {
      throw new Failure(ExitCode.USAGE, problem, e);
    }
    throw Failure.usage(problem);
  }

  public Names names() {
    return sql.names();
  }

  /** Whether other programs are locked out for as long as this is open. */
  public boolean isFile() {
    return sql.dialect().isFile();
  }

  /** Whether this only stands in for a database file that does not exist yet. */
  public boolean isStandIn() {
    return isFile() && url().contains(":memory:");
  }

  /** Passes over pooled connections that have died. */
  public DatabaseSession session() {
    for (int dead = 0; ; dead++) {
      DatabaseSession session = borrow();
      try {
        session.prepare();
        return session;
      } catch (RuntimeException e) {
        session.close();
        if (dead == pool.getMaximumPoolSize()
            || !(e instanceof DatabaseException failure && failure.isConnectionLost())) {
          throw e;
        }
      }
    }
  }

  private DatabaseSession borrow() {
    Connection connection;
    try {
      connection = pool.getConnection();
    } catch (SQLException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Failure.stopped();
      }
      throw new DatabaseException(
          DatabaseException.Kind.CONNECTION, requireNonNullElse(e.getCause(), e));
    }
    DatabaseSession session = new DatabaseSession(this, connection, sql);
    sessions.add(session);
    return session;
  }

  int batchBytes() {
    return batchBytes;
  }

  String url() {
    return pool.getJdbcUrl();
  }

  void release(DatabaseSession session, boolean reusable) throws SQLException {
    sessions.remove(session);
    if (reusable) {
      session.connection().close();
    } else {
      pool.evictConnection(session.connection());
    }
  }

  /** Cancels whatever is running, from any thread. */
  public void cancel() {
    sessions.forEach(DatabaseSession::cancel);
  }

  @Override
  public void close() {
    pool.close();
  }
}
