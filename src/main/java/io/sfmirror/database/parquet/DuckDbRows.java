package io.sfmirror.database.parquet;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * Hands typed rows to DuckDB's appender: for the Parquet that DuckDB writes, and for DuckDB as the
 * database.
 */
public final class DuckDbRows {
  private DuckDbRows() {}

  public static void appendAll(DuckDBAppender appender, List<@Nullable Object[]> rows)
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
