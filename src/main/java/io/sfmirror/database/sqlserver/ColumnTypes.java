package io.sfmirror.database.sqlserver;

import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;

/** What SQL Server's types can hold. Most of these occur only in another tool's tables. */
final class ColumnTypes {
  private ColumnTypes() {}

  /** {@code length} is in characters, and -1 for MAX. */
  static ColumnType of(String sqlType, long length, int precision, int scale, int secondDigits) {
    return switch (sqlType) {
      case "nvarchar", "varchar", "nchar", "char" -> text(sqlType, (int) length);
      case "bit" -> new ColumnType(ValueKind.BOOLEAN, 0, 0, true);
      case "datetime2" -> ColumnType.of("datetime", length, precision, scale, secondDigits);
      // They round to 1/300 of a second or to a minute, or need not be in UTC.
      case "datetime", "smalldatetime", "datetimeoffset" ->
          new ColumnType(ValueKind.DATETIME, 0, 0, false);
      case "money", "smallmoney" -> new ColumnType(ValueKind.DECIMAL, 0, 0, false);
      // It has no sign.
      case "tinyint" -> new ColumnType(ValueKind.INTEGER, 0, 0, false);
      // The types text and ntext cannot be compared, and timestamp is another name for rowversion.
      case "text", "ntext", "timestamp" -> new ColumnType(ValueKind.TEXT, 0, 0, false);
      default -> ColumnType.of(sqlType, length, precision, scale, secondDigits);
    };
  }

  private static ColumnType text(String sqlType, int length) {
    boolean isExact = sqlType.equals("nvarchar");
    boolean isPadded = !sqlType.contains("var");
    if (length == Ids.LENGTH && !isExact) {
      // An Id is ASCII and fills the column, so the other three types hold it exactly too.
      return new ColumnType(ValueKind.ID, length, isPadded ? length : 0, true);
    }
    int size = length < 0 ? ColumnType.UNBOUNDED : length;
    return new ColumnType(ValueKind.TEXT, size, 0, isExact);
  }
}
