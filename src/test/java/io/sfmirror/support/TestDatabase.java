package io.sfmirror.support;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;

/** A real database that tests run on. Each test gets a schema, or a file, of its own. */
public record TestDatabase(
    Kind kind, String label, String url, String user, String password, boolean stagesParquet) {
  public TestDatabase(Kind kind, String label, String url, String user, String password) {
    this(kind, label, url, user, password, false);
  }

  private static final AtomicInteger SCHEMAS = new AtomicInteger();

  public enum Kind {
    DUCKDB,
    POSTGRESQL,
    MYSQL,
    H2,
    TRINO,
    SQLSERVER
  }

  public static TestDatabase duckDb() {
    return new TestDatabase(Kind.DUCKDB, "DuckDB", null, null, null);
  }

  public static TestDatabase h2() {
    return new TestDatabase(Kind.H2, "H2", null, null, null);
  }

  /** All are equally long, so that the log cuts a long statement at the same place every time. */
  public static String newSchema() {
    return String.format(
        Locale.ROOT,
        "scenario_%07d_%05d",
        ProcessHandle.current().pid(),
        SCHEMAS.incrementAndGet());
  }

  /** The same Trino, with target.staging set. */
  public TestDatabase byParquet() {
    return new TestDatabase(kind, label + " by Parquet", url, user, password, true);
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  /** A stand-in for SQL Server, which lacks some of its statements. */
  public boolean isBabelfish() {
    return label.startsWith("Babelfish");
  }

  public String url(Path folder) {
    return switch (kind) {
      case DUCKDB -> "jdbc:duckdb:" + folder.resolve("salesforce.duckdb");
      // As in sample-config/h2.yaml, which says why.
      case H2 -> "jdbc:h2:async:" + folder.resolve("salesforce") + ";WRITE_DELAY=0";
      default -> url;
    };
  }

  /** A connection in UTC, on which double quotes quote names. */
  public Connection connect(Path folder) throws SQLException {
    Properties properties = new Properties();
    if (user != null) {
      properties.put("user", user);
      properties.put("password", password);
    }
    if (kind == Kind.DUCKDB) {
      // Connections to one file must agree on their settings.
      properties.put("autoinstall_known_extensions", "false");
      properties.put("jdbc_stream_results", "true");
    }
    Connection connection =
        DriverManager.getConnection(
            url(folder).replace("jdbc:mariadb:", "jdbc:mysql:"), properties);
    if (kind == Kind.SQLSERVER) {
      return connection;
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          kind == Kind.MYSQL
              ? "SET time_zone = '+00:00', sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES'"
              : "SET TIME ZONE 'UTC'");
    }
    return connection;
  }

  @Override
  public String toString() {
    return label;
  }
}
