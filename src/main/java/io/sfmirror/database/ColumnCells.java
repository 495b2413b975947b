package io.sfmirror.database;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.secret.HashKey;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One real column's values, in all rows or in those that meet a condition. Its SQL conditions are
 * for statements on the column's own part, without an alias.
 *
 * @param rows the object's table, or its table of versions
 */
record ColumnCells(
    ObjectTable table, RowsTable rows, String name, Cells.@Nullable Condition condition) {
  private static final int ROWS_PER_PAGE = 500;
  private static final int SHORT_ROWS_PER_PAGE = 20_000;
  // A longer value may have 131,072 characters, so fewer of those are read at once.
  private static final int LONGEST_SHORT_VALUE = 255;

  /** Looked up each time, as a change of type may move the column to another part. */
  Part part() {
    return rows.layout().partOf(name);
  }

  Sql sql() {
    return rows.connection().sql();
  }

  Column column() {
    return part().get(name);
  }

  void allowNulls() {
    if (!column().nullable()) {
      rows.apply(rows.altering(column(), column().type()));
    }
  }

  Condition hasValue() {
    return Sql.column(name).isNotNull().and(isAmongRowsOf(part()));
  }

  /**
   * A hash is 64 hex digits, so removing those leaves nothing. Not every database has regular
   * expressions.
   */
  Condition hasPlainValue() {
    if (!column().type().kind().isText()) {
      return hasValue();
    }
    Field<String> value = Sql.textColumn(name);
    Field<String> rest = sql().dialect().exactText(value);
    for (char digit : "0123456789abcdef".toCharArray()) {
      rest = DSL.replace(rest, DSL.inline(String.valueOf(digit)), DSL.inline(""));
    }
    return hasValue()
        .and(
            sql()
                .length(value)
                .ne(DSL.inline(HashKey.HASH_LENGTH))
                .or(sql().length(rest).gt(DSL.inline(0))));
  }

  /** For a statement on this part. Without the condition's column, no row is known to meet it. */
  Condition isAmongRowsOf(Part part) {
    if (condition == null) {
      return DSL.noCondition();
    }
    Column column = rows.findColumn(condition.field());
    if (column == null) {
      return sql().never();
    }
    String pattern = condition.value().toString().toLowerCase(Locale.ROOT);
    if (column.type().kind() != ValueKind.BOOLEAN) {
      String like = pattern.replace("_", "!_").replace('*', '%').replace('?', '_');
      return in(part, column, DSL.lower(Sql.textColumn(column.name())).like(DSL.inline(like), '!'));
    }
    Field<Boolean> flag = Sql.column(column.name()).coerce(Boolean.class);
    Field<Boolean> wanted = sql().bool(Boolean.parseBoolean(pattern));
    return in(part, column, flag.eq(wanted))
        .or(
            in(part, column, flag.isNull())
                .and(countsWithoutFlag(part, condition.field(), wanted)));
  }

  /**
   * A flag that was added later is null in older versions, and in the rows that Salesforce no
   * longer had then. Those may be meant, so they count, unless their record's live row has the
   * other value.
   */
  private Condition countsWithoutFlag(Part part, String field, Field<Boolean> wanted) {
    Column flag = rows.equals(table) ? null : table.findColumn(field);
    if (flag == null) {
      return sql().always();
    }
    IdSet withOtherValue =
        table
            .layout()
            .partOf(flag.name())
            .ids(table.connection())
            .where(row -> Sql.column(row, flag.name()).coerce(Boolean.class).ne(wanted));
    Column id = rows.layout().main().get(Column.ID);
    return in(
        part,
        id,
        DSL.condition(
            "{0} NOT IN ({1})",
            Sql.column(id.name()), table.liveRows().in(withOtherValue).selectIds()));
  }

  /** A condition on a column, for a statement on a part that need not have it. */
  private Condition in(Part part, Column column, Condition which) {
    Part other = part.find(column.name()) != null ? part : rows.layout().partOf(column.name());
    return other.equals(part)
        ? which
        : Sql.column(part.id())
            .in(DSL.select(Sql.column(other.id())).from(sql().table(other.name())).where(which));
  }

  /** Reads the whole part if there is none. */
  boolean anyRow(Condition which) {
    return anyRow(part(), which);
  }

  boolean anyRow(Part part, Condition which) {
    Select<?> matching = DSL.select(DSL.inline(1)).from(sql().table(part.name())).where(which);
    return rows.connection().firstRow(matching, row -> true).isPresent();
  }

  /**
   * Hands over a text column's values by key, in the rows that meet the condition, for as long as
   * the action returns true.
   */
  void forEachPage(
      Part part, String column, Condition which, Predicate<Map<String, String>> action) {
    SqlConnection connection = rows.connection();
    Table<?> source = connection.sql().table(part.name());
    Field<String> id = Sql.textColumn(part.id());
    Field<String> value = Sql.textColumn(column);
    long longest =
        connection.numbers(DSL.select(DSL.max(sql().length(value))).from(source).where(which))[0];
    int size = longest <= LONGEST_SHORT_VALUE ? SHORT_ROWS_PER_PAGE : ROWS_PER_PAGE;
    Condition rest = DSL.noCondition();
    while (true) {
      List<Map.Entry<String, String>> page =
          connection.query(
              sql().limit(DSL.select(id, value).from(source).where(which, rest).orderBy(id), size),
              size,
              row -> Map.entry(row.getString(1), row.getString(2)));
      if (page.isEmpty()
          || !action.test(page.stream().collect(toMap(Map.Entry::getKey, Map.Entry::getValue)))) {
        return;
      }
      rest = id.gt(page.get(page.size() - 1).getKey());
    }
  }
}
