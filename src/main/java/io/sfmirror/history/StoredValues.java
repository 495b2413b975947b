package io.sfmirror.history;

import io.sfmirror.config.Times;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.ValueKind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/** Reads values from a table, sfmirror's or another tool's, and spells them as Salesforce does. */
final class StoredValues {
  // Written out, 1E999999999 would fill the heap.
  private static final int MOST_ZEROS = 1000;

  private StoredValues() {}

  /** What to select for a column with values of this kind, so that no driver converts a time. */
  static Field<?> selected(Sql sql, String column, ValueKind kind) {
    return switch (kind) {
      case DATE, DATETIME, TIME -> sql.asText(Sql.column(column));
      default -> Sql.column(column);
    };
  }

  /** Null unless the text is a time. Without an offset it is in UTC. */
  static @Nullable Instant instant(String text) {
    try {
      return Times.instant(text.replaceFirst(" UTC$| (?=[+-]\\d\\d:\\d\\d$)", ""))
          .truncatedTo(ChronoUnit.MILLIS);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /** Null unless the text is a value of that kind. */
  static @Nullable String inSalesforcesSpelling(ValueKind kind, String text) {
    return switch (kind) {
      case ID, TEXT -> text;
      case BOOLEAN ->
          text.matches("(?i)t|true|1") ? "true" : text.matches("(?i)f|false|0") ? "false" : null;
      case INTEGER, DECIMAL -> {
        BigDecimal number = Values.number(text);
        yield number == null || Math.abs((long) number.scale()) > MOST_ZEROS
            ? null
            : number.toPlainString();
      }
      case DATE, DATETIME -> {
        Instant time = instant(text);
        if (time == null) {
          yield null;
        }
        yield kind == ValueKind.DATE
            ? Values.of(time).substring(0, Values.DATE_LENGTH)
            : Values.of(time) + "Z";
      }
      case TIME -> {
        String time = Values.temporal(kind, text);
        yield time == null ? null : time + "Z";
      }
    };
  }
}
