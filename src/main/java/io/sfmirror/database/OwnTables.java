package io.sfmirror.database;

import io.sfmirror.describe.ValueKind;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Creates the tables that sfmirror keeps for itself. Each row of them carries a format version. */
public final class OwnTables {
  static final int FORMAT = 1;
  static final int LONGEST_NAME = 128;
  static final Field<String> TABLE_NAME = text("table_name");
  static final Field<Integer> FORMAT_VERSION =
      DSL.field(DSL.quotedName("format_version"), Integer.class);

  private OwnTables() {}

  /** Creates the schema and whichever of the tables are missing. */
  public static void ensure(DatabaseSession session) {
    List<String> schema = schemaStatements(session);
    unlessCreatedMeanwhile(() -> schema.forEach(session::execute), new Catalog(session)::hasSchema);
    Registry.create(session);
    Rejects.create(session);
    RunHistory.create(session);
    Checkpoints.create(session);
  }

  /** The statement that creates the schema, if it is missing. */
  public static List<String> schemaStatements(DatabaseSession session) {
    return new Catalog(session).hasSchema()
        ? List.of()
        : session
            .sql()
            .render(Template.CREATE_SCHEMA, Map.of("schema", session.sql().qualifiedSchema()));
  }

  static void create(DatabaseSession session, String table, int keyColumns, List<Column> columns) {
    Catalog catalog = new Catalog(session);
    if (!catalog.exists(table)) {
      List<String> statements =
          new Ddl(session.sql())
              .createTable(new Part(table, columns), "Kept by sfmirror", keyColumns);
      unlessCreatedMeanwhile(
          () -> session.atomically(() -> statements.forEach(session::execute)),
          () -> catalog.exists(table));
    }
  }

  /** Updates the row with this key, or inserts it. */
  static void upsert(
      DatabaseSession session, String table, Map<Field<?>, ?> anyKey, Map<Field<?>, ?> anyValues) {
    Map<Field<?>, ?> key = byName(anyKey);
    Map<Field<?>, ?> values = byName(anyValues);
    org.jooq.Table<org.jooq.Record> into = session.sql().jooqTable(table);
    session.jooq(
        jooq ->
            jooq.update(into)
                        .set(values)
                        .set(FORMAT_VERSION, FORMAT)
                        .where(DSL.condition(key))
                        .execute()
                    > 0
                || jooq.insertInto(into).set(key).set(values).set(FORMAT_VERSION, FORMAT).execute()
                    > 0);
  }

  /** Map.of orders its keys differently in each process, and statements should not vary. */
  private static Map<Field<?>, ?> byName(Map<Field<?>, ?> values) {
    Map<Field<?>, @Nullable Object> sorted = new TreeMap<>(Comparator.comparing(Field::getName));
    sorted.putAll(values);
    return sorted;
  }

  /** Shards of a first run start together. */
  static void unlessCreatedMeanwhile(Runnable create, BooleanSupplier exists) {
    try {
      create.run();
    } catch (DatabaseException e) {
      if (e.isConnectionLost() || !exists.getAsBoolean()) {
        throw e;
      }
    }
  }

  static Column name(Sql sql, String column) {
    return new Column(column, Storage.text(LONGEST_NAME), "", true, sql.types().text("type.name"));
  }

  static Column column(Sql sql, Field<?> field, ValueKind kind) {
    return new Column(field.getName(), sql.types().widest(kind), "");
  }

  static Field<String> text(String column) {
    return DSL.field(DSL.quotedName(column), String.class);
  }

  static Field<Long> number(String column) {
    return DSL.field(DSL.quotedName(column), Long.class);
  }

  /** A value for a datetime column, which is declared as text so that no driver converts it. */
  static Field<String> time(Instant time) {
    return DSL.field(Sql.timestamp(time), String.class);
  }
}
