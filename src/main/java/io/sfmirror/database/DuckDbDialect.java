package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** DuckDB, embedded: loads through the appender. */
final class DuckDbDialect extends Dialect {
  private static final String SCHEME = "jdbc:duckdb:";

  private String catalog = "";

  static File file(String url) {
    return new File(url.substring(SCHEME.length()).replaceFirst(";.*", ""));
  }

  @Override
  String url(String configured, boolean mayCreate) {
    boolean exists = file(configured).exists();
    // An empty database in memory answers as the missing file would, and leaves nothing behind.
    return mayCreate || exists
        ? configured
        : SCHEME + ":memory:salesforce" + Long.toHexString(System.nanoTime());
  }

  @Override
  Map<String, String> driverProperties() {
    return Map.of("jdbc_stream_results", "true", "autoinstall_known_extensions", "false");
  }

  @Override
  List<String> inspect(Connection connection) throws SQLException {
    catalog = connection.getCatalog();
    return List.of("duckdb");
  }

  /** The catalog is named after the file, and a schema of the same name is ambiguous without it. */
  @Override
  Place place(String schema) {
    return new Place(catalog, schema);
  }

  @Override
  Batch batch(String table, List<Column> columns) {
    return new TypedBatch(columns) {
      @Override
      public void write(DatabaseSession session) throws SQLException {
        DuckDBConnection duck = session.connection().unwrap(DuckDBConnection.class);
        // The driver begins a transaction with its first statement, and the appender is none.
        session.execute("SELECT 1");
        DatabaseSession.log("-- the appender loads " + session.sql().table(table));
        try (DuckDBAppender appender =
            duck.createAppender(catalog, session.sql().schema(), table)) {
          for (@Nullable Object[] row : rows()) {
            appender.beginRow();
            for (Object value : row) {
              append(appender, value);
            }
            appender.endRow();
          }
          // Closing flushes too, but swallows errors.
          appender.flush();
        }
      }
    };
  }

  private static void append(DuckDBAppender appender, @Nullable Object value) throws SQLException {
    if (value == null) {
      appender.appendNull();
    } else if (value instanceof String text) {
      appender.append(text);
    } else if (value instanceof BigDecimal number) {
      appender.append(number);
    } else if (value instanceof Boolean flag) {
      appender.append(flag);
    } else if (value instanceof Long number) {
      appender.append(number);
    } else if (value instanceof LocalDateTime time) {
      appender.appendEpochMicros(
          time.toEpochSecond(ZoneOffset.UTC) * 1_000_000
              + time.toLocalTime().toNanoOfDay() / 1000 % 1_000_000);
    } else if (value instanceof LocalDate date) {
      appender.append(date);
    } else {
      appender.append((LocalTime) value);
    }
  }

  @Override
  boolean loadsWholeRows() {
    return true;
  }

  @Override
  boolean isFile() {
    return true;
  }

  /** The driver gives no SQLSTATE. */
  @Override
  DatabaseException.Kind classify(SQLException failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    if (message.contains("Could not set lock on file") || message.contains("already open in")) {
      return DatabaseException.Kind.IN_USE;
    }
    if (message.matches("(?is).*(duplicate key|PRIMARY KEY or UNIQUE constraint).*")) {
      return DatabaseException.Kind.DUPLICATE;
    }
    if (message.matches("(?is).*TransactionContext Error.*conflict.*")) {
      return DatabaseException.Kind.CONFLICT;
    }
    return message.matches("(?s).*(IO Error|read-only).*")
        ? DatabaseException.Kind.ACCESS
        : super.classify(failure);
  }
}
