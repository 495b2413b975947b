package io.sfmirror.database;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Properties;

/** A dialect's column types and limits, from its {@code dialect.properties}. */
final class Types {
  private final Properties properties;

  Types(Properties properties) {
    this.properties = properties;
  }

  String text(String key) {
    return properties.getProperty(key).strip();
  }

  int number(String key) {
    try {
      return Integer.parseInt(text(key));
    } catch (NumberFormatException e) {
      throw Failure.usage(
          key
              + " in "
              + Templates.PROPERTIES
              + " must be a whole number, not '"
              + text(key)
              + "'.");
    }
  }

  /** The roomiest storage for values of this kind. */
  Storage widest(ValueKind kind) {
    return switch (kind) {
      case ID -> new Storage(kind, Ids.LENGTH, 0, true);
      case TEXT -> Storage.text(Storage.UNBOUNDED);
      case INTEGER -> new Storage(kind, Storage.BIGINT_DIGITS, 0, true);
      case DECIMAL -> new Storage(kind, number("decimal.digits"), number("decimal.scale"), true);
      case DATETIME, TIME -> new Storage(kind, Storage.MILLISECONDS, 0, true);
      case BOOLEAN, DATE -> new Storage(kind, 0, 0, true);
    };
  }

  /** Storage for text of a declared length, in a table whose other columns are these. */
  Storage textOf(int length, Collection<Column> others) {
    int size = Math.max(length, number("varchar.shortest"));
    long taken =
        others.stream()
            .map(Column::storage)
            .filter(other -> other.kind() == ValueKind.TEXT && !other.isUnboundedText())
            .mapToLong(Storage::size)
            .sum();
    boolean bounded =
        length > 0
            && length <= number("varchar.longest")
            && taken + size <= number("varchar.total");
    return Storage.text(bounded ? size : Storage.UNBOUNDED);
  }

  String sql(Storage storage) {
    boolean varchar =
        storage.kind() == ValueKind.TEXT
            && !storage.isUnboundedText()
            && number("varchar.longest") > 0;
    return varchar
        ? text("type.varchar").replace("{length}", String.valueOf(storage.size()))
        : text("type." + key(storage.kind()));
  }

  /** Whether one row of the database is sure to hold a value of each of these kinds. */
  boolean fitsRow(List<ValueKind> kinds) {
    return kinds.size() <= number("row.columns")
        && kinds.stream().mapToLong(kind -> number("bytes." + key(kind))).sum()
            <= number("row.bytes");
  }

  private static String key(ValueKind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
