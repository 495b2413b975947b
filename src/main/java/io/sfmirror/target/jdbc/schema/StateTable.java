package io.sfmirror.target.jdbc.schema;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.InsertValuesStepN;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One of the tables in which sfmirror keeps its own state. Each row says in which format it was
 * written.
 */
public final class StateTable {
  public static final int FORMAT = 1;
  public static final Field<String> TABLE_NAME = text("table_name");
  public static final Field<Integer> FORMAT_VERSION =
      DSL.field(DSL.quotedName("format_version"), Integer.class);

  private final SqlConnection connection;
  private final String name;

  public StateTable(SqlConnection connection, String name) {
    this.connection = connection;
    this.name = name;
  }

  public static Field<String> text(String column) {
    return DSL.field(DSL.quotedName(column), String.class);
  }

  public static Field<Long> number(String column) {
    return DSL.field(DSL.quotedName(column), Long.class);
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

  public boolean exists() {
    return new Catalog(connection).exists(name);
  }

  /** The first {@code keyColumns} columns are the primary key. */
  public void createIfMissing(int keyColumns, List<Column> columns) {
    if (!exists()) {
      List<String> statements =
          new Ddl(connection.sql())
              .createTable(new Part(name, columns), "Kept by sfmirror", keyColumns);
      unlessCreatedMeanwhile(
          () -> connection.atomically(() -> connection.execute(statements)), this::exists);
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
    if (connection.execute(
            DSL.update(table())
                .set(byName(values))
                .set(FORMAT_VERSION, FORMAT)
                .where(DSL.condition(byName(key))))
        == 0) {
      connection.execute(
          DSL.insertInto(table()).set(byName(key)).set(byName(values)).set(FORMAT_VERSION, FORMAT));
    }
  }

  /** Inserts the rows in one statement. They all have the same columns. */
  public void insertAll(List<Map<Field<?>, @Nullable Object>> rows) {
    List<Field<?>> columns = new ArrayList<>(byName(rows.get(0)).keySet());
    columns.add(FORMAT_VERSION);
    InsertValuesStepN<?> insert = DSL.insertInto(table(), columns);
    for (Map<Field<?>, @Nullable Object> row : rows) {
      List<@Nullable Object> values = new ArrayList<>(byName(row).values());
      values.add(FORMAT);
      insert = insert.values(values);
    }
    connection.execute(insert);
  }

  /** For a state table that has one text for each table name: two statements, however many rows. */
  public <T> void replaceAll(
      Field<String> column, Map<String, T> byTable, Function<T, String> text) {
    delete(TABLE_NAME.in(byTable.keySet()));
    List<Map<Field<?>, @Nullable Object>> rows = new ArrayList<>();
    byTable.forEach(
        (table, value) -> rows.add(Map.of(TABLE_NAME, table, column, text.apply(value))));
    insertAll(rows);
  }

  /** Map.of orders its keys differently in each process, and statements should not vary. */
  private static Map<Field<?>, ?> byName(Map<Field<?>, ?> values) {
    Map<Field<?>, @Nullable Object> sorted = new TreeMap<>(Comparator.comparing(Field::getName));
    sorted.putAll(values);
    return sorted;
  }

  public void delete(Condition... which) {
    connection.execute(DSL.deleteFrom(table()).where(which));
  }
}
