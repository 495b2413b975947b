package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * A column in which Fivetran, Stitch, Airbyte or dlt keeps facts of its own about a row. Its type
 * differs from one database to the next.
 */
public record ToolColumn(Column column, Meaning meaning) {
  /** What the column says. */
  public enum Meaning {
    IS_DELETED("_fivetran_deleted"),
    /** Null unless the row is deleted. */
    DELETED_AT("_sdc_deleted_at", "_ab_cdc_deleted_at"),
    SYNCED_AT(
        "_fivetran_synced",
        "_sdc_batched_at",
        "_sdc_extracted_at",
        "_sdc_received_at",
        "_sdc_sequence",
        "_airbyte_extracted_at",
        "_airbyte_emitted_at",
        "_airbyte_normalized_at",
        "_ab_cdc_updated_at"),
    /** The time of the load, as text with the seconds since 1970. */
    LOAD_ID("_dlt_load_id"),
    /** Any text that no other row has. */
    ROW_ID("_airbyte_raw_id", "_airbyte_ab_id", "_dlt_id", "_fivetran_id"),
    /** Only a table with several versions of each row has VALID_FROM and VALID_TO. */
    VALID_FROM("_fivetran_start", "_dlt_valid_from"),
    VALID_TO("_fivetran_end", "_dlt_valid_to");

    private final String names;

    Meaning(String... names) {
      this.names = "(?i)" + String.join("|", names);
    }

    /** Whether a column of this name has this meaning. */
    public boolean isOf(String column) {
      return column.startsWith("_") && column.matches(names);
    }
  }

  private static final Pattern OF_FIELD_IS_DELETED = Pattern.compile("(?i)is_?deleted");

  /** None if the table is sfmirror's own, or does not exist. */
  public static List<ToolColumn> allIn(Layout layout) {
    return layout.parts().stream()
        .limit(1)
        .flatMap(main -> main.columns().stream())
        .filter(column -> !column.isOwn())
        .flatMap(
            column ->
                Stream.of(Meaning.values())
                    .filter(meaning -> meaning.isOf(column.name()))
                    .map(meaning -> new ToolColumn(column, meaning)))
        .toList();
  }

  /**
   * The columns by which a tool marks a row as deleted, the one of the field IsDeleted included.
   */
  static List<ToolColumn> marksIn(Layout layout) {
    Stream<ToolColumn> ofField =
        layout.parts().stream()
            .limit(1)
            .flatMap(main -> main.columns().stream())
            .filter(column -> OF_FIELD_IS_DELETED.matcher(column.name()).matches())
            .map(column -> new ToolColumn(column, Meaning.IS_DELETED));
    return Stream.concat(ofField, allIn(layout).stream().filter(ToolColumn::marksDeletes)).toList();
  }

  public boolean marksDeletes() {
    return meaning == Meaning.IS_DELETED || meaning == Meaning.DELETED_AT;
  }

  public boolean datesVersions() {
    return meaning == Meaning.VALID_FROM || meaning == Meaning.VALID_TO;
  }

  /**
   * MySQL's text in another character set than utf8mb4 has no known size, and holds Ids all the
   * same.
   */
  public boolean takesIds() {
    return isText()
        && (column.type().size() >= Ids.LENGTH
            || requireNonNullElse(column.declaration(), "").contains("CHARACTER SET"));
  }

  /** For a column that {@link #marksDeletes}: whether the row with this alias is marked. */
  public Condition isMarked(Sql sql, String row) {
    return isMarked(sql, Sql.column(row, column.name()));
  }

  /** The same, given the column. It may be null if the column is. */
  public Condition isMarked(Sql sql, Field<Object> value) {
    if (meaning == Meaning.DELETED_AT) {
      return isText() ? sql.length(value.coerce(String.class)).gt(0) : value.isNotNull();
    }
    if (column.type().kind() == ValueKind.BOOLEAN) {
      return sql.is(value, true);
    }
    return isText()
        ? DSL.lower(value.coerce(String.class)).in(List.of("true", "t", "1"))
        : value.eq(DSL.inline((Object) 1));
  }

  /** The literal for true or false, in this column's type. */
  public Field<?> literal(Sql sql, boolean flag) {
    if (column.type().kind() == ValueKind.BOOLEAN) {
      return sql.bool(flag);
    }
    return isText() ? DSL.inline(String.valueOf(flag)) : DSL.inline(flag ? 1 : 0);
  }

  /** The literal for a time, in this column's type. */
  public Field<?> literal(Sql sql, Instant time) {
    if (meaning == Meaning.LOAD_ID) {
      return DSL.inline(BigDecimal.valueOf(time.toEpochMilli(), 3).toPlainString());
    }
    if (column.type().kind() == ValueKind.DATETIME) {
      return sql.timestamp(time);
    }
    return isText() ? DSL.inline(Values.of(time) + "Z") : DSL.inline(time.toEpochMilli());
  }

  /** MySQL's BIT and unsigned numbers pass for text, as no field's values are stored in them. */
  private boolean isText() {
    return column.type().kind().isText()
        && !requireNonNullElse(column.declaration(), "").matches("(?i)bit\\b.*|.* unsigned");
  }
}
