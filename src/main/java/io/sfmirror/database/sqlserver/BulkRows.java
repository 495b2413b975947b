package io.sfmirror.database.sqlserver;

import static java.util.stream.Collectors.toSet;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import java.sql.Date;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows and their types, as the driver's bulk copy reads them. Its columns count from 1. */
final class BulkRows implements ISQLServerBulkData {
  private static final int MILLISECONDS = 3;

  private final List<Column> columns;
  private final List<@Nullable Object[]> rows;
  private int current = -1;

  /** The rows have been through {@link #convert}. */
  BulkRows(List<Column> columns, List<@Nullable Object[]> rows) {
    this.columns = columns;
    this.rows = rows;
  }

  /** Puts each value in its form {@link #forDriver}. False if one of them has none. */
  static boolean convert(@Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      if (value != null) {
        row[i] = forDriver(value);
        if (row[i] == null) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Bulk copy takes dates and times only as java.sql's classes, whose digits it reads by the JVM's
   * time zone and the old calendar. Some digits do not exist there: 02:30 on the night when the
   * clocks go forward would be stored as 03:30. For those this gives null.
   */
  static @Nullable Object forDriver(Object value) {
    if (value instanceof LocalDateTime dateTime) {
      Timestamp timestamp = Timestamp.valueOf(dateTime);
      return timestamp.toLocalDateTime().equals(dateTime) ? timestamp : null;
    }
    if (value instanceof LocalTime time) {
      return forDriver(time.atDate(LocalDate.EPOCH));
    }
    if (value instanceof LocalDate day) {
      Date date = Date.valueOf(day);
      return date.toLocalDate().equals(day) ? date : null;
    }
    return value;
  }

  private ColumnType type(int column) {
    return columns.get(column - 1).type();
  }

  @Override
  public Set<Integer> getColumnOrdinals() {
    return IntStream.rangeClosed(1, columns.size()).boxed().collect(toSet());
  }

  @Override
  public String getColumnName(int column) {
    return columns.get(column - 1).name();
  }

  @Override
  public int getColumnType(int column) {
    return switch (type(column).kind()) {
      case ID, TEXT -> Types.NVARCHAR;
      case BOOLEAN -> Types.BIT;
      case INTEGER -> Types.BIGINT;
      case DECIMAL -> Types.DECIMAL;
      case DATE -> Types.DATE;
      case DATETIME -> Types.TIMESTAMP;
      case TIME -> Types.TIME;
    };
  }

  @Override
  public int getPrecision(int column) {
    ColumnType type = type(column);
    return switch (type.kind()) {
      case ID, TEXT -> type.size();
      case DECIMAL -> type.size() + type.scale();
      default -> 0;
    };
  }

  @Override
  public int getScale(int column) {
    return switch (type(column).kind()) {
      case DECIMAL -> type(column).scale();
      case DATETIME, TIME -> MILLISECONDS;
      default -> 0;
    };
  }

  @Override
  public boolean next() {
    return ++current < rows.size();
  }

  @Override
  public @Nullable Object[] getRowData() {
    return rows.get(current);
  }
}
