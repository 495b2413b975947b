package io.sfmirror.target.jdbc.schema;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One of the tables in which sfmirror keeps its own state. Each row says in which format it was
 * written. Times are given to it as Instants.
 */
public final class StateTable {
  public static final int FORMAT = 1;
  public static final Field<String> TABLE_NAME = text("table_name");
  public static final Field<Integer> FORMAT_VERSION =
      DSL.field(DSL.quotedName("format_version"), Integer.class);

  private final SqlConnection connection;
  private final String name;
  private final StateWriter writer;

  public StateTable(SqlConnection connection, String name) {
    this.connection = connection;
    this.name = name;
    this.writer =
        connection.sql().dialect().hasTransactions()
            ? new TransactionalStateWriter(connection, name)
            : new MergingStateWriter(connection, name);
  }

  public static Field<String> text(String column) {
    return DSL.field(DSL.quotedName(column), String.class);
  }

  public static Field<Long> number(String column) {
    return DSL.field(DSL.quotedName(column), Long.class);
  }

  /** A field that is neither text, a flag nor a number is a time. */
  public static ValueKind kindOf(Field<?> field) {
    Class<?> type = field.getType();
    if (type == String.class) {
      return ValueKind.TEXT;
    }
    if (type == Boolean.class) {
      return ValueKind.BOOLEAN;
    }
    return Number.class.isAssignableFrom(type) ? ValueKind.INTEGER : ValueKind.DATETIME;
  }

  public Table<?> table() {
    return connection.sql().table(name);
  }

  /** A short text column that compares exactly, and so can be part of a key. */
  public Column nameColumn(Field<?> field) {
    return new Column(
        field.getName(),
        ColumnType.text(ColumnType.UNBOUNDED),
        "",
        true,
        connection.sql().properties().text("type.name"));
  }

  public Column column(Field<?> field, ValueKind kind) {
    return new Column(field.getName(), connection.sql().properties().widest(kind), "");
  }

  /**
   * The columns for these names and then these other fields, each of the kind that its type
   * implies.
   */
  public List<Column> columns(List<Field<?>> names, List<Field<?>> others) {
    return Stream.concat(
            names.stream().map(this::nameColumn),
            Stream.concat(others.stream(), Stream.of(FORMAT_VERSION))
                .map(field -> column(field, kindOf(field))))
        .toList();
  }

  public boolean exists() {
    return new Catalog(connection).exists(name);
  }

  /** The first {@code keyColumns} columns are the primary key. */
  public void createIfMissing(int keyColumns, List<Column> columns) {
    if (!exists()) {
      List<String> statements =
          new Ddl(connection.sql()).createStateTable(new Part(name, columns), keyColumns);
      unlessCreatedMeanwhile(
          () -> connection.atomically(() -> connection.execute(statements)), this::exists);
    }
  }

  /** For a table that an earlier release has created. False if there is no such table. */
  public boolean addIfMissing(Column column) {
    Catalog catalog = new Catalog(connection);
    List<Column> present = catalog.columns(name);
    if (!present.isEmpty() && new Part(name, present).find(column.name()) == null) {
      List<String> statements = new Ddl(connection.sql()).addColumn(name, column);
      unlessCreatedMeanwhile(
          () -> connection.execute(statements),
          () -> catalog.part(name).find(column.name()) != null);
    }
    return !present.isEmpty();
  }

  /** After values have gone from it. {@code key} is as for {@link Ddl#refreshStatistics}. */
  public void refreshStatistics(List<String> key) {
    List<String> statements = new Ddl(connection.sql()).refreshStatistics(name, List.of(), key);
    if (!statements.isEmpty()) {
      connection.atomically(() -> connection.execute(statements));
    }
  }

  /**
   * Several shards may start at once on an empty schema. Whichever loses the race to create
   * something can go on.
   */
  public static void unlessCreatedMeanwhile(Runnable create, BooleanSupplier exists) {
    try {
      create.run();
    } catch (DatabaseFailure e) {
      if (e.isConnectionLost() || !exists.getAsBoolean()) {
        throw e;
      }
    }
  }

  /** Updates the row with this key, or inserts it. */
  public void put(Map<Field<?>, ?> key, Map<Field<?>, ?> values) {
    putAll(Map.of(key, values));
  }

  /** The same for several keys, whose values are for the same columns. */
  public void putAll(Map<Map<Field<?>, ?>, Map<Field<?>, ?>> valuesByKey) {
    writer.putAll(valuesByKey);
  }

  /** The rows all have the same columns. */
  public void insertAll(List<Map<Field<?>, @Nullable Object>> rows) {
    replace(List.of(), rows);
  }

  /**
   * Deletes the rows that meet any of the conditions, and inserts these. Where there are
   * transactions, the caller supplies one.
   */
  public void replace(List<Condition> old, List<Map<Field<?>, @Nullable Object>> rows) {
    writer.replace(old, rows);
  }

  /** For a state table that has one text for each table name. */
  public <T> void replaceAll(
      Field<String> column, Map<String, T> byTable, Function<T, String> text) {
    List<Map<Field<?>, @Nullable Object>> rows = new ArrayList<>();
    byTable.forEach(
        (table, value) -> rows.add(Map.of(TABLE_NAME, table, column, text.apply(value))));
    replace(List.of(TABLE_NAME.in(byTable.keySet())), rows);
  }

  /** Those of the tables that have a row in this one, which meets the conditions. */
  public List<String> tablesWithRows(Collection<String> tables, Condition... which) {
    return tables.isEmpty()
        ? List.of()
        : connection
            .fetch(
                DSL.selectDistinct(TABLE_NAME)
                    .from(table())
                    .where(
                        Stream.concat(Stream.of(TABLE_NAME.in(tables)), Stream.of(which)).toList()))
            .stream()
            .map(Record1::value1)
            .toList();
  }

  public void delete(Condition... which) {
    connection.execute(DSL.deleteFrom(table()).where(which));
  }
}
