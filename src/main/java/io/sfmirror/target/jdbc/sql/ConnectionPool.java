package io.sfmirror.target.jdbc.sql;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure.Kind;
import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.dialect.Dialects;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.dialect.TemplateFiles;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** The connections to the target database, and the SQL that goes with it. */
public final class ConnectionPool implements AutoCloseable {
  private static final Duration CONNECTION_WAIT = Duration.ofSeconds(20);

  private final HikariDataSource pool;
  private final Sql sql;
  private final int batchBytes;
  private final Set<SqlConnection> borrowed = ConcurrentHashMap.newKeySet();

  private ConnectionPool(HikariDataSource pool, Sql sql, int parallelism) {
    this.pool = pool;
    this.sql = sql;
    // Each object has about four batches in flight; together they may take an eighth of the heap.
    long share = Runtime.getRuntime().maxMemory() / 32 / parallelism;
    this.batchBytes =
        (int) Long.highestOneBit(Math.max(1 << 18, Math.min(1 << 21, share + share / 8)));
  }

  /** Connects. Unless {@code mayCreate}, a missing database file stays missing. */
  public static ConnectionPool open(TargetConfig config, int parallelism, boolean mayCreate) {
    String url = config.url().reveal();
    Dialect dialect = Dialects.of(url, config.templates());
    File file = dialect.file(url);
    if (mayCreate && file != null && !file.exists()) {
      requireWritableFolder(file);
    }
    HikariDataSource pool = connect(config, dialect, dialect.url(url, mayCreate), parallelism);
    boolean opened = false;
    try (Connection connection = pool.getConnection()) {
      TemplateFiles templates =
          new TemplateFiles(
              dialect.inspect(connection), dialect.templateReplacements(), config.templates());
      String schema = config.schema() != null ? config.schema() : dialect.defaultSchema(connection);
      if (schema == null || schema.isEmpty()) {
        throw Failure.usage(
            "The connection has no default schema.",
            "Name a database in target.url, or set target.schema.");
      }
      ConnectionPool opening =
          new ConnectionPool(pool, new Sql(dialect, templates, config, schema), parallelism);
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
      Kind kind = cause instanceof SQLException refusal ? dialect.classify(refusal) : Kind.OTHER;
      throw new DatabaseFailure(kind == Kind.OTHER ? Kind.CONNECTION : kind, cause);
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static void requireDriver(String url) {
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw Failure.usage(
          "No JDBC driver accepts target.url.",
          "Write it as jdbc:postgresql://host:5432/database with user and password as keys of their"
              + " own, or set target.driver to the jar of another database's driver.");
    }
  }

  private static Driver loadDriver(Path jar, String url) {
    String problem = "target.driver " + jar + " is not a jar with a JDBC driver for target.url.";
    String remedy = "Correct the path or the URL.";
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
      throw new Failure(Code.USAGE, problem, remedy, e);
    }
    throw Failure.usage(problem, remedy);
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

  public String url() {
    return pool.getJdbcUrl();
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
    return isFile() && url().contains(":memory:");
  }

  /** Passes over pooled connections that have died. */
  public SqlConnection connection() {
    for (int dead = 0; ; dead++) {
      SqlConnection connection = borrow();
      try {
        connection.run(() -> sql.dialect().prepare(connection.jdbc()));
        connection.execute(sql.render(Template.SESSION, Map.of()));
        return connection;
      } catch (RuntimeException e) {
        connection.close();
        if (dead == pool.getMaximumPoolSize()
            || !(e instanceof DatabaseFailure failure && failure.isConnectionLost())) {
          throw e;
        }
      }
    }
  }

  private SqlConnection borrow() {
    try {
      SqlConnection connection =
          new SqlConnection(pool.getConnection(), sql, batchBytes, this::giveBack);
      borrowed.add(connection);
      return connection;
    } catch (SQLException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      throw new DatabaseFailure(Kind.CONNECTION, requireNonNullElse(e.getCause(), e));
    }
  }

  private void giveBack(SqlConnection connection) {
    borrowed.remove(connection);
    try {
      if (connection.isBroken()) {
        pool.evictConnection(connection.jdbc());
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
    pool.close();
  }
}
