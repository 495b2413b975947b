package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Loads DuckDB through its appender. */
final class AppenderBatch extends TypedBatch {
  AppenderBatch(Part part) {
    super(part);
  }

  @Override
  public void write(SqlConnection connection) {
    Sql sql = connection.sql();
    // The driver begins a transaction only with a statement, and the appender does not count as
    // one.
    connection.execute("SELECT 1");
    // The appender cannot be cancelled. It never waits for a lock, and a batch is small.
    connection.send(
        "-- the appender loads " + sql.quotedTable(part.name()),
        () -> {},
        () -> {
          try (DuckDBAppender appender =
              connection
                  .jdbc()
                  .unwrap(DuckDBConnection.class)
                  .createAppender(
                      sql.dialect().place(sql.schema()).catalog(), sql.schema(), part.name())) {
            appendAll(appender, rows());
            // Closing flushes too, but swallows errors.
            return appender.flush();
          }
        });
  }

  static void appendAll(DuckDBAppender appender, List<@Nullable Object[]> rows)
      throws SQLException {
    for (@Nullable Object[] row : rows) {
      appender.beginRow();
      for (Object value : row) {
        append(appender, value);
      }
      appender.endRow();
    }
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
}
