package io.sfmirror.database.dialect;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Properties;

/** A dialect's column types and limits, from its {@code dialect.properties}. */
public record DialectProperties(Properties properties) {
  public String text(String key) {
    return properties.getProperty(key).strip();
  }

  public int number(String key) {
    try {
      return Integer.parseInt(text(key));
    } catch (NumberFormatException e) {
      throw Failure.usage(
          "%s in %s cannot be '%s'.".formatted(key, TemplateFiles.PROPERTIES, text(key)),
          "It must be a whole number.");
    }
  }

  public boolean indexesStamps() {
    return Boolean.parseBoolean(text("index.stamps"));
  }

  /** Whether work tables keep whole numbers as decimals, so that they never need widening. */
  public boolean stagesDecimals() {
    return Boolean.parseBoolean(text("work.decimals"));
  }

  /** The roomiest type for values of this kind. */
  public ColumnType widest(ValueKind kind) {
    return switch (kind) {
      case ID -> new ColumnType(kind, Ids.LENGTH, 0, true);
      case TEXT -> ColumnType.text(ColumnType.UNBOUNDED);
      case INTEGER -> new ColumnType(kind, ColumnType.BIGINT_DIGITS, 0, true);
      case DECIMAL -> new ColumnType(kind, number("decimal.digits"), number("decimal.scale"), true);
      case DATETIME, TIME -> new ColumnType(kind, ColumnType.MILLISECONDS, 0, true);
      case BOOLEAN, DATE -> new ColumnType(kind, 0, 0, true);
    };
  }

  /** The type for text of a declared length, in a table whose other columns are these. */
  public ColumnType textOf(int length, Collection<Column> others) {
    int size = Math.max(length, number("varchar.shortest"));
    long taken =
        others.stream()
            .map(Column::type)
            .filter(other -> other.kind() == ValueKind.TEXT && !other.isUnboundedText())
            .mapToLong(ColumnType::size)
            .sum();
    boolean bounded =
        length > 0
            && length <= number("varchar.longest")
            && taken + size <= number("varchar.total");
    return ColumnType.text(bounded ? size : ColumnType.UNBOUNDED);
  }

  /** The type that a column is widened to, for text of this length that it cannot hold. */
  public ColumnType widerText(int length) {
    int indexed = number("varchar.indexed");
    return ColumnType.text(length <= indexed ? indexed : ColumnType.UNBOUNDED);
  }

  /** Whether it is text that an index may be unable to take whole. */
  public boolean isTooLongForIndex(ColumnType type) {
    int indexed = number("varchar.indexed");
    return type.isUnboundedText()
        || (type.kind() == ValueKind.TEXT && indexed > 0 && type.size() > indexed);
  }

  /** How much of a column's length the text takes. */
  public int lengthOf(String text) {
    return text("varchar.unit").equals("utf-16")
        ? text.length()
        : text.codePointCount(0, text.length());
  }

  public String sql(ColumnType type) {
    boolean varchar =
        type.kind() == ValueKind.TEXT && !type.isUnboundedText() && number("varchar.longest") > 0;
    return varchar
        ? text("type.varchar").replace("{length}", String.valueOf(type.size()))
        : text("type." + key(type.kind()));
  }

  /** Whether one row of the database is sure to hold a value of each of these kinds. */
  public boolean fitsRow(List<ValueKind> kinds) {
    return kinds.size() <= number("row.columns")
        && kinds.stream().mapToLong(kind -> number("bytes." + key(kind))).sum()
            <= number("row.bytes");
  }

  private static String key(ValueKind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  /** How many tables one query of the catalog is about. With 0, nothing is read ahead. */
  public int catalogBatch() {
    return number("catalog.batch");
  }
}
