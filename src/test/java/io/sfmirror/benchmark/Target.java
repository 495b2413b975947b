package io.sfmirror.benchmark;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import org.postgresql.PGConnection;

/** A database under measurement, and its own fastest way to load a file. */
record Target(String url) {
  static final String SCHEMA = "sfmirror_benchmark";

  private static final String TABLES =
      "SELECT %s FROM (SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE"
          + " schemaname = '"
          + SCHEMA
          + "' LIMIT 100) batch";

  private static final String IN_SQL_SERVER =
      " FROM sys.tables WHERE schema_id = SCHEMA_ID('" + SCHEMA + "')";

  boolean is(String kind) {
    return url.startsWith("jdbc:" + kind);
  }

  Connection connect() throws SQLException {
    Properties properties = new Properties();
    if (is("mysql")) {
      properties.put("allowLoadLocalInfile", "true");
    }
    if (is("sqlserver")) {
      properties.put("sendTemporalDataTypesAsStringForBulkCopy", "false");
    }
    return DriverManager.getConnection(url, properties);
  }

  String label() throws SQLException {
    try (Connection connection = connect()) {
      return connection.getMetaData().getDatabaseProductName()
          + " "
          + connection.getMetaData().getDatabaseProductVersion();
    }
  }

  void execute(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  long number(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }

  static String tableOf(String object) {
    return SCHEMA + ".sf_" + object.toLowerCase(Locale.ROOT);
  }

  void requireRows(String object, int rows) throws SQLException {
    Benchmark.require(number("SELECT COUNT(*) FROM " + tableOf(object)), rows);
  }

  /** So that one measurement does not pay for the one before. */
  void reset() throws SQLException, InterruptedException {
    // PostgreSQL has too few locks to drop 800 tables in one statement.
    while (is("postgresql") && number(TABLES.formatted("COUNT(*)")) > 0) {
      execute(
          "DO $$ BEGIN EXECUTE ("
              + TABLES.formatted("'DROP TABLE ' || string_agg(name, ', ') || ' CASCADE'")
              + "); END $$");
    }
    while (is("sqlserver") && number("SELECT COUNT(*)" + IN_SQL_SERVER) > 0) {
      execute(
          "DECLARE @drop NVARCHAR(500) = (SELECT MAX('DROP TABLE "
              + SCHEMA
              + ".' + name)"
              + IN_SQL_SERVER
              + ") EXEC (@drop)");
    }
    execute("DROP SCHEMA IF EXISTS " + SCHEMA + (is("mysql") || is("sqlserver") ? "" : " CASCADE"));
    settle();
  }

  void settle() throws SQLException, InterruptedException {
    if (is("trino") || is("sqlserver")) {
      return;
    }
    if (!is("mysql")) {
      execute("CHECKPOINT");
      return;
    }
    // InnoDB has no such statement, and writes its pages out when it is idle.
    for (int waited = 0; waited < 100 && status("Innodb_buffer_pool_pages_dirty") > 100; waited++) {
      Thread.sleep(200);
    }
  }

  private long status(String name) throws SQLException {
    return number(
        "SELECT variable_value FROM performance_schema.global_status WHERE variable_name = '"
            + name
            + "'");
  }

  /** For the config: on Babelfish, the templates that stand in for what it lacks. */
  String templates() {
    try {
      boolean isBabelfish =
          is("sqlserver") && number("SELECT CHARINDEX('Babelfish', @@VERSION)") > 0;
      return isBabelfish
          ? ", templates: '" + Path.of("src/test/resources/babelfish").toAbsolutePath() + "'"
          : "";
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The rows in the text format of COPY, which all loads read, with sfmirror's own two columns. */
  static void writeFile(Path file, int rows, Order order) throws IOException {
    List<String> types = Rows.FIELDS.stream().map(Rows::type).toList();
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int i = 0; i < rows; i++) {
        String[] row = order.rowAt(i, rows);
        for (int f = 0; f < row.length; f++) {
          out.write(
              row[f] == null
                  ? "\\N"
                  : switch (types.get(f)) {
                    case "boolean" -> row[f].equals("true") ? "1" : "0";
                    case "datetime" -> row[f].replace("Z", "");
                    default -> row[f];
                  });
          out.write('\t');
        }
        out.write("2026-01-01T00:00:00.000\t\\N\n");
      }
    }
  }

  void bareLoad(Path file, String table) throws SQLException, IOException {
    if (is("postgresql")) {
      try (Connection connection = connect();
          InputStream in = Files.newInputStream(file)) {
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + table + " FROM STDIN", in, 1 << 20);
      }
    } else if (is("sqlserver")) {
      try (Connection connection = connect()) {
        BareBulkCopy.load(connection, file, table);
      }
    } else {
      execute(
          is("mysql")
              ? "LOAD DATA LOCAL INFILE '"
                  + file
                  + "' INTO TABLE "
                  + table
                  + " CHARACTER SET utf8mb4"
              : "COPY "
                  + table
                  + " FROM '"
                  + file
                  + "' (DELIMITER '\t', NULL '\\N', HEADER false, AUTO_DETECT false)");
    }
  }
}
