package io.sfmirror.database;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;
import java.util.Locale;

/**
 * What a column can hold.
 *
 * @param size characters of text, digits before the point of a number, or digits after the second
 * @param scale digits after the point
 * @param exact false for a type that alters some values of its kind, such as a float or CHAR(n)
 */
record Storage(ValueKind kind, int size, int scale, boolean exact) {
  static final int UNBOUNDED = Integer.MAX_VALUE;
  static final int BIGINT_DIGITS = 18;
  static final int MILLISECONDS = 3;

  static Storage text(int length) {
    return new Storage(ValueKind.TEXT, length, 0, true);
  }

  /** Reads a column's type as information_schema reports it; a missing number is -1. */
  static Storage of(String sqlType, long length, int precision, int scale, int secondDigits) {
    int fraction = secondDigits < 0 ? MILLISECONDS : Math.min(secondDigits, MILLISECONDS);
    return switch (sqlType.toLowerCase(Locale.ROOT).replaceFirst("\\(.*?\\)", "")) {
      case "id" -> new Storage(ValueKind.ID, Ids.LENGTH, 0, true);
      case "text",
          "varchar",
          "character varying",
          "tinytext",
          "mediumtext",
          "longtext",
          "character large object",
          "nvarchar" ->
          text(length < 0 || length >= 1 << 24 ? UNBOUNDED : (int) length);
      case "boolean" -> new Storage(ValueKind.BOOLEAN, 0, 0, true);
      case "bigint" -> new Storage(ValueKind.INTEGER, BIGINT_DIGITS, 0, true);
      case "integer", "int" -> new Storage(ValueKind.INTEGER, 9, 0, true);
      case "smallint", "mediumint", "tinyint" -> new Storage(ValueKind.INTEGER, 2, 0, true);
      case "numeric", "decimal", "decfloat" ->
          precision < 0 || scale < 0
              ? new Storage(ValueKind.DECIMAL, UNBOUNDED, UNBOUNDED, true)
              : new Storage(ValueKind.DECIMAL, precision - scale, scale, true);
      case "double", "double precision", "float", "real" ->
          new Storage(ValueKind.DECIMAL, 0, 0, false);
      case "date" -> new Storage(ValueKind.DATE, 0, 0, true);
      case "timestamp",
          "timestamp_ms",
          "timestamp_ns",
          "datetime",
          "timestamp with time zone",
          "timestamp without time zone" ->
          new Storage(ValueKind.DATETIME, fraction, 0, fraction == MILLISECONDS);
      case "short timestamp", "timestamp_s" -> new Storage(ValueKind.DATETIME, fraction, 0, false);
      case "time", "time without time zone" ->
          new Storage(ValueKind.TIME, fraction, 0, fraction == MILLISECONDS);
      default -> new Storage(ValueKind.TEXT, 0, 0, false);
    };
  }

  boolean isUnboundedText() {
    return kind == ValueKind.TEXT && size == UNBOUNDED;
  }
}
