package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record4;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_erasures: the records that were erased on request, with a row for each table that had
 * them. A record is kept out by its object's name, so a renamed or an added table does not get it.
 * An admin can rename a custom object, which keeps its Ids, so a custom object's records are kept
 * out of all custom objects.
 */
public final class ErasuresTable {
  public static final String NAME = "sfmirror_erasures";

  private static final Field<String> ID = StateTable.text("id");
  private static final Field<String> OBJECT = StateTable.text("object_name");
  private static final Field<Object> ERASED_AT = Sql.column("erased_at");
  private static final Field<Object> UNDONE_AT = Sql.column("undone_at");
  // True until the row has been removed, or read again after an undo.
  private static final Field<Boolean> PENDING = DSL.field(DSL.quotedName("pending"), Boolean.class);

  /**
   * What one table has to go by.
   *
   * @param erased all records of its object that are to be kept out
   * @param toRemove those of them that it may still have
   * @param toRestore those whose erasure was undone, and that it has yet to read again
   */
  public record Erasures(Set<String> erased, List<String> toRemove, List<String> toRestore) {}

  private final SqlConnection connection;
  private final StateTable stored;
  private final String object;

  public ErasuresTable(SqlConnection connection, String object) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
    this.object = object;
  }

  public static void createIfMissing(SqlConnection connection) {
    StateTable table = new StateTable(connection, NAME);
    table.createIfMissing(
        2,
        List.of(
            table.nameColumn(TABLE_NAME),
            table.column(ID, ValueKind.ID),
            table.column(FORMAT_VERSION, ValueKind.INTEGER),
            table.column(OBJECT, ValueKind.TEXT),
            table.column(ERASED_AT, ValueKind.DATETIME),
            table.column(UNDONE_AT, ValueKind.DATETIME),
            table.column(PENDING, ValueKind.BOOLEAN)));
  }

  /**
   * Those of the tables from which a row has yet to be removed, or into which one has to be read
   * again.
   */
  public static List<String> withPendingWork(SqlConnection connection, Collection<String> tables) {
    return new StateTable(connection, NAME).tablesWithRows(tables, PENDING.eq(true));
  }

  /** By table name, the object of each table from which a row has yet to be removed. */
  static Map<String, String> withRowsToRemove(SqlConnection connection) {
    Map<String, String> objects = new TreeMap<>();
    connection
        .fetch(
            DSL.selectDistinct(TABLE_NAME, OBJECT)
                .from(connection.sql().table(NAME))
                .where(PENDING.eq(true), UNDONE_AT.isNull()))
        .forEach(row -> objects.put(row.value1(), row.value2()));
    return objects;
  }

  /** An object without a table is recorded as the user typed it. */
  private Condition isOfObject(Field<?> name) {
    Field<String> stored = name.coerce(String.class);
    return object.contains("__")
        ? stored.like(DSL.inline("%!_!_%"), '!')
        : DSL.lower(stored).eq(DSL.lower(object));
  }

  /** The caller supplies the transaction. */
  public void record(List<String> tables, List<String> ids) {
    Instant now = Instant.now();
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      Condition these = isOfObject(OBJECT).and(ID.in(batch));
      connection.execute(
          DSL.update(stored.table())
              .set(Map.of(ERASED_AT, Sql.timestamp(now)))
              .setNull(UNDONE_AT)
              .where(these, UNDONE_AT.isNotNull()));
      addMissingRows(tables, batch, now);
      connection.execute(DSL.update(stored.table()).set(PENDING, true).where(these));
    }
  }

  /** Returns those that were erased. The caller supplies the transaction. */
  public List<String> undo(List<String> tables, List<String> ids) {
    Instant now = Instant.now();
    List<String> undone = new ArrayList<>();
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      List<String> found =
          erasedIds().among(batch).first(Integer.MAX_VALUE).stream().distinct().toList();
      if (!found.isEmpty()) {
        addMissingRows(tables, found, now);
        connection.execute(
            DSL.update(stored.table())
                .set(Map.of(UNDONE_AT, Sql.timestamp(now)))
                .set(PENDING, true)
                .where(isOfObject(OBJECT), ID.in(found)));
        undone.addAll(found);
      }
    }
    return undone;
  }

  private void addMissingRows(List<String> tables, List<String> ids, Instant now) {
    for (String table : tables) {
      Set<String> missing = new TreeSet<>(ids);
      connection
          .fetch(DSL.select(ID).from(stored.table()).where(TABLE_NAME.eq(table), ID.in(ids)))
          .forEach(row -> missing.remove(row.value1()));
      List<Map<Field<?>, @Nullable Object>> rows = new ArrayList<>();
      missing.forEach(
          id ->
              rows.add(
                  Map.of(
                      TABLE_NAME, table, ID, id, OBJECT, object, ERASED_AT, now, PENDING, true)));
      if (!rows.isEmpty()) {
        stored.insertAll(rows);
      }
    }
  }

  /** An Id can be in it several times, once for each table. */
  public SqlIdSet erasedIds() {
    return SqlIdSet.ofTable(connection, NAME, ID.getName())
        .where(
            row ->
                isOfObject(Sql.column(row, OBJECT.getName()))
                    .and(Sql.column(row, UNDONE_AT.getName()).isNull()));
  }

  public Erasures read(String table) {
    Erasures erasures = new Erasures(new HashSet<>(), new ArrayList<>(), new ArrayList<>());
    for (Record4<String, String, String, Boolean> row :
        connection.fetch(
            DSL.select(TABLE_NAME, ID, Sql.asText(UNDONE_AT), PENDING)
                .from(stored.table())
                .where(isOfObject(OBJECT)))) {
      boolean isErased = row.value3() == null;
      if (isErased) {
        erasures.erased.add(row.value2());
      }
      if (row.value1().equals(table) && Boolean.TRUE.equals(row.value4())) {
        (isErased ? erasures.toRemove : erasures.toRestore).add(row.value2());
      }
    }
    return erasures;
  }

  public void noteRemoved(String table, List<String> ids) {
    noteDone(table, ids, UNDONE_AT.isNull());
  }

  public void noteRestored(String table, List<String> ids) {
    noteDone(table, ids, UNDONE_AT.isNotNull());
  }

  /** The condition keeps a record pending that was erased or restored again in the meantime. */
  private void noteDone(String table, List<String> ids, Condition unchanged) {
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      connection.execute(
          DSL.update(stored.table())
              .set(PENDING, false)
              .where(TABLE_NAME.eq(table), ID.in(batch), unchanged));
    }
  }
}
