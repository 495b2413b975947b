package io.sfmirror.privacy;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.schema.StateTable.SalesforceId;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.rows.Batches;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_erasures: the records that were erased on request, with a row for each table that had
 * them. A record is kept out by its object's name, so a renamed or an added table does not get it.
 * An admin can rename a custom object, which keeps its Ids, so a custom object's records are kept
 * out of all custom objects.
 */
final class ErasuresTable {

  /**
   * {@code pending} is true until the table's row has been removed, or read again after an undo.
   */
  record Row(
      @PrimaryKey String tableName,
      @PrimaryKey @SalesforceId String id,
      String objectName,
      Instant erasedAt,
      @Nullable Instant undoneAt,
      boolean pending) {}

  static final StateTable<Row> TABLE = new StateTable<>("sfmirror_erasures", Row.class);

  private static final Field<String> ID = TABLE.text("id");
  private static final Field<String> OBJECT = TABLE.text("object_name");
  private static final Field<Object> ERASED_AT = TABLE.time("erased_at");
  private static final Field<Object> UNDONE_AT = TABLE.time("undone_at");

  private static final Field<Boolean> PENDING = TABLE.flag("pending");

  /**
   * What one table has to go by.
   *
   * @param erased all records of its object that are to be kept out
   * @param toRemove those of them that it may still have
   * @param toRestore those whose erasure was undone, and that it has yet to read again
   */
  record Erasures(Set<String> erased, List<String> toRemove, List<String> toRestore) {}

  private final SqlConnection connection;
  private final StateRows<Row> stored;
  private final String object;

  ErasuresTable(SqlConnection connection, String object) {
    this.connection = connection;
    this.stored = TABLE.on(connection);
    this.object = object;
  }

  /**
   * Those of the tables from which a row has yet to be removed, or into which one has to be read
   * again.
   */
  static List<String> withPendingWork(SqlConnection connection, Collection<String> tables) {
    return TABLE.on(connection).tablesWithRows(tables, connection.sql().is(PENDING, true));
  }

  /** By table name, the object of each table from which a row has yet to be removed. */
  static Map<String, String> withRowsToRemove(SqlConnection connection) {
    return TABLE
        .on(connection)
        .pairs(TABLE_NAME, OBJECT, connection.sql().is(PENDING, true), UNDONE_AT.isNull());
  }

  /** An object without a table is recorded as the user typed it. */
  private Condition isOfObject(Field<?> name) {
    Field<String> stored = name.coerce(String.class);
    return object.contains("__")
        ? stored.like(DSL.inline("%!_!_%"), '!')
        : DSL.lower(stored).eq(DSL.lower(object));
  }

  /** The caller supplies the transaction. */
  void record(List<String> tables, List<String> ids) {
    Instant now = Instant.now();
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      Condition these = isOfObject(OBJECT).and(ID.in(batch));
      connection.execute(
          DSL.update(stored.table())
              .set(Map.of(ERASED_AT, connection.sql().timestamp(now)))
              .setNull(UNDONE_AT)
              .where(these, UNDONE_AT.isNotNull()));
      addMissingRows(tables, batch, now);
      connection.execute(DSL.update(stored.table()).set(PENDING, true).where(these));
    }
  }

  /** Returns those that were erased. The caller supplies the transaction. */
  List<String> undo(List<String> tables, List<String> ids) {
    Instant now = Instant.now();
    List<String> undone = new ArrayList<>();
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      List<String> found =
          erasedIds().among(batch).first(Integer.MAX_VALUE).stream().distinct().toList();
      if (!found.isEmpty()) {
        addMissingRows(tables, found, now);
        connection.execute(
            DSL.update(stored.table())
                .set(Map.of(UNDONE_AT, connection.sql().timestamp(now)))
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
      stored.distinct(ID, TABLE_NAME.eq(table), ID.in(ids)).forEach(missing::remove);
      if (!missing.isEmpty()) {
        stored.insertAll(
            missing.stream().map(id -> new Row(table, id, object, now, null, true)).toList());
      }
    }
  }

  /** An Id can be in it several times, once for each table. */
  IdSet erasedIds() {
    return IdSet.ofStateTable(connection, TABLE.name(), ID.getName())
        .where(
            row ->
                isOfObject(Sql.column(row, OBJECT.getName()))
                    .and(Sql.column(row, UNDONE_AT.getName()).isNull()));
  }

  Erasures read(String table) {
    Erasures erasures = new Erasures(new HashSet<>(), new ArrayList<>(), new ArrayList<>());
    for (Row row : stored.read(isOfObject(OBJECT))) {
      boolean isErased = row.undoneAt == null;
      if (isErased) {
        erasures.erased.add(row.id);
      }
      if (row.tableName.equals(table) && row.pending) {
        (isErased ? erasures.toRemove : erasures.toRestore).add(row.id);
      }
    }
    return erasures;
  }

  void noteRemoved(String table, List<String> ids) {
    noteDone(table, ids, UNDONE_AT.isNull());
  }

  void noteRestored(String table, List<String> ids) {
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
