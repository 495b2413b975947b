package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.OrderField;
import org.jooq.Record1;
import org.jooq.Table;
import org.jooq.UpdateSetFirstStep;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one {@link StateTable} through a connection. Where there are transactions, the
 * caller supplies one.
 */
public record StateRows<R extends java.lang.Record>(
    StateTable<R> declared, SqlConnection connection) {
  public Table<?> table() {
    return connection.sql().table(declared.name());
  }

  public boolean exists() {
    return new Catalog(connection).exists(declared.name());
  }

  public void createIfMissing() {
    if (!exists()) {
      List<String> statements = declared.createStatements(connection.sql());
      createIgnoringRace(
          () -> connection.atomically(() -> connection.execute(statements)), this::exists);
    }
  }

  private Column column(Field<?> field) {
    return declared.column(field, connection.sql().properties());
  }

  /** For a table that an earlier release has created. False if there is no such table. */
  public boolean addIfMissing(Field<?> field) {
    String name = declared.name();
    Catalog catalog = new Catalog(connection);
    List<Column> present = catalog.columns(name);
    if (!present.isEmpty() && new Part(name, present).find(field.getName()) == null) {
      List<String> statements = new Ddl(connection.sql()).addColumn(name, column(field));
      createIgnoringRace(
          () -> connection.execute(statements),
          () -> catalog.part(name).find(field.getName()) != null);
    }
    return !present.isEmpty();
  }

  /**
   * Several shards may start at once on an empty schema. Whichever loses the race to create
   * something can go on.
   */
  public static void createIgnoringRace(Runnable create, BooleanSupplier exists) {
    try {
      create.run();
    } catch (DatabaseFailure e) {
      if (e.isConnectionLost() || !exists.getAsBoolean()) {
        throw e;
      }
    }
  }

  /** After values have gone from it. {@code key} is as for {@link Ddl#refreshStatistics}. */
  public void refreshStatistics(List<String> key) {
    List<String> statements =
        new Ddl(connection.sql()).refreshStatistics(declared.name(), List.of(), key);
    if (!statements.isEmpty()) {
      connection.atomically(() -> connection.execute(statements));
    }
  }

  public List<R> read(Condition... which) {
    return read(List.of(), which);
  }

  public List<R> read(List<? extends OrderField<?>> order, Condition... which) {
    List<Field<?>> selected = new ArrayList<>(declared.fields());
    selected.replaceAll(
        field ->
            StateTable.kindOf(field) == ValueKind.DATETIME
                ? connection.sql().asText(field).as(field.getName() + "_text")
                : field);
    return connection.fetch(DSL.select(selected).from(table()).where(which).orderBy(order)).stream()
        .map(declared::rowOf)
        .toList();
  }

  public <T> List<T> distinct(Field<T> column, Condition... which) {
    return connection.fetch(DSL.selectDistinct(column).from(table()).where(which)).stream()
        .map(Record1::value1)
        .toList();
  }

  /** One value of a column for each value of another. */
  public Map<String, String> pairs(Field<String> key, Field<String> value, Condition... which) {
    Map<String, String> pairs = new TreeMap<>();
    connection
        .fetch(DSL.selectDistinct(key, value).from(table()).where(which))
        .forEach(row -> pairs.put(row.value1(), row.value2()));
    return pairs;
  }

  /** Those of the tables that have a row in this one, which meets the conditions. */
  public List<String> tablesWithRows(Collection<String> tables, Condition... which) {
    return tables.isEmpty()
        ? List.of()
        : distinct(
            StateTable.TABLE_NAME,
            Stream.concat(Stream.of(StateTable.TABLE_NAME.in(tables)), Stream.of(which))
                .toArray(Condition[]::new));
  }

  /** The column {@code id} of the rows that are about this table. */
  public IdSet idsOf(String table) {
    return IdSet.ofStateTable(connection, declared.name(), declared.text("id").getName())
        .where(row -> Sql.column(row, StateTable.TABLE_NAME.getName()).eq(table));
  }

  /** Updates the row with the same key, or inserts it. */
  public void put(R row) {
    putAll(List.of(row));
  }

  public void putAll(List<R> rows) {
    Map<Map<Field<?>, ?>, Map<Field<?>, ?>> valuesByKey = new LinkedHashMap<>();
    for (R row : rows) {
      Map<Field<?>, @Nullable Object> values = declared.valuesOf(row);
      Map<Field<?>, @Nullable Object> key = new HashMap<>();
      declared.key().forEach(field -> key.put(field, values.remove(field)));
      valuesByKey.put(key, values);
    }
    connection.stateWriter(declared.name()).putAll(valuesByKey);
  }

  public void insertAll(List<R> rows) {
    replace(List.of(), rows);
  }

  /** Deletes the rows that meet any of the conditions, and inserts these. */
  public void replace(List<Condition> old, List<R> rows) {
    connection
        .stateWriter(declared.name())
        .replace(old, rows.stream().map(declared::valuesOf).toList());
  }

  public UpdateSetFirstStep<?> update() {
    return DSL.update(table());
  }

  public void delete(Condition... which) {
    connection.execute(DSL.deleteFrom(table()).where(which));
  }
}
