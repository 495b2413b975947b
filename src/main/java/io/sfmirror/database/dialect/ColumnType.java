package io.sfmirror.database.dialect;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;
import java.util.Locale;

/**
 * What a column can hold.
 *
 * @param size characters of text, digits before the point of a number, or digits after the second
 * @param scale digits after the point, or the length to which a column of fixed width pads text
 * @param exact false for a type that alters some values of its kind, such as a float or CHAR(n)
 */
public record ColumnType(ValueKind kind, int size, int scale, boolean exact) {
  public static final int UNBOUNDED = Integer.MAX_VALUE;
  public static final int BIGINT_DIGITS = 18;
  static final int MILLISECONDS = 3;

  public static ColumnType text(int length) {
    return new ColumnType(ValueKind.TEXT, length, 0, true);
  }

  /** Reads a column's type as information_schema reports it; a missing number is -1. */
  public static ColumnType of(
      String sqlType, long length, int precision, int scale, int secondDigits) {
    int fraction = secondDigits < 0 ? MILLISECONDS : Math.min(secondDigits, MILLISECONDS);
    return switch (sqlType.toLowerCase(Locale.ROOT).replaceFirst("\\(.*?\\)", "")) {
      case "id" -> new ColumnType(ValueKind.ID, Ids.LENGTH, 0, true);
      case "text",
          "varchar",
          "character varying",
          "tinytext",
          "mediumtext",
          "longtext",
          "character large object",
          "nvarchar" ->
          text(length < 0 || length >= 1 << 24 ? UNBOUNDED : (int) length);
      case "boolean" -> new ColumnType(ValueKind.BOOLEAN, 0, 0, true);
      case "bigint" -> new ColumnType(ValueKind.INTEGER, BIGINT_DIGITS, 0, true);
      case "integer", "int" -> new ColumnType(ValueKind.INTEGER, 9, 0, true);
      case "smallint", "mediumint", "tinyint" -> new ColumnType(ValueKind.INTEGER, 2, 0, true);
      case "numeric", "decimal", "decfloat" ->
          precision < 0 || scale < 0
              ? new ColumnType(ValueKind.DECIMAL, UNBOUNDED, UNBOUNDED, true)
              : new ColumnType(ValueKind.DECIMAL, precision - scale, scale, true);
      case "double", "double precision", "float", "real" ->
          new ColumnType(ValueKind.DECIMAL, 0, 0, false);
      case "date" -> new ColumnType(ValueKind.DATE, 0, 0, true);
      case "timestamp",
          "timestamp_ms",
          "timestamp_ns",
          "datetime",
          "timestamp with time zone",
          "timestamp without time zone" ->
          new ColumnType(ValueKind.DATETIME, fraction, 0, fraction == MILLISECONDS);
      case "short timestamp", "timestamp_s" ->
          new ColumnType(ValueKind.DATETIME, fraction, 0, false);
      case "time", "time without time zone" ->
          new ColumnType(ValueKind.TIME, fraction, 0, fraction == MILLISECONDS);
      default -> new ColumnType(ValueKind.TEXT, 0, 0, false);
    };
  }

  /** Whether the values of the two types can be compared without a conversion. */
  public boolean isComparableTo(ColumnType other) {
    return kind == other.kind
        || (kind.isNumber() && other.kind.isNumber())
        || (kind.isText() && other.kind.isText());
  }

  /** Whether a column that sfmirror gave this type takes every value of the other. */
  public boolean holds(ColumnType other) {
    return switch (kind) {
      case TEXT -> other.kind.isText() && size >= other.size;
      case DECIMAL -> other.kind.isNumber();
      default -> kind == other.kind;
    };
  }

  /** Whether a column of this type would add blanks to a text of this length. */
  public boolean pads(int length) {
    return kind == ValueKind.ID && length < scale;
  }

  public boolean isUnboundedText() {
    return kind == ValueKind.TEXT && size == UNBOUNDED;
  }
}
