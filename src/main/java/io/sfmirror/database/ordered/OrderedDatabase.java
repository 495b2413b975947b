package io.sfmirror.database.ordered;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Database;
import io.sfmirror.database.DirectLoad;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DialectProperties;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.dialect.TemplateFiles;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.TableNotes;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * A database without transactions or keys. The steps of a commit run in their order, each durable
 * by itself: one MERGE, so that readers see all of its rows or none, and the checkpoint last. A run
 * that dies in between is repeated, and finds its rows equal.
 */
public abstract class OrderedDatabase extends Database {
  private static final TableNotes HASHING = new TableNotes("HASHING", "hashing");

  @Override
  public SqlConnection wrap(SqlConnection.Borrowed connection) {
    return new AutoCommitConnection(connection);
  }

  @Override
  public boolean hasKeys() {
    return false;
  }

  @Override
  public Loader loader() {
    return new JsonLoader();
  }

  @Override
  public DirectLoad directLoad(
      LockedTable table, Checkpoint start, Stage.Use use, LongConsumer onCommit) {
    return new OrderedLoad(table, start, table.openStage(use), onCommit);
  }

  @Override
  public Merge merge(RowsTable table, ChangeSet changes) {
    return new SingleMerge(table, changes);
  }

  /** One MERGE writes one table, so an object cannot be spread over several. */
  @Override
  public void requireSupported(DialectProperties properties) {
    // Far more than any object has.
    if (!properties.fitsRow(Collections.nCopies(10_000, ValueKind.TEXT))) {
      throw Failure.usage(
          "row.columns and row.bytes cannot be lowered on "
              + name()
              + ", where each object has one table.",
          "Remove them from " + TemplateFiles.PROPERTIES + ".");
    }
  }

  /** As users know it. */
  protected abstract String name();

  @Override
  public boolean beginHashing(RowsTable table, String field) {
    boolean wasInterrupted = !beingHashed(table, List.of(field)).isEmpty();
    if (!wasInterrupted) {
      HASHING.put(table.spec().name(), table.spec().name() + "." + field, null, table.connection());
    }
    return wasInterrupted;
  }

  @Override
  public void endHashing(RowsTable table, List<String> fields) {
    beingHashed(table, fields).forEach(column -> HASHING.remove(column, table.connection()));
  }

  /** Those of the fields that have a note, each as {@code table.Field}. */
  private static List<String> beingHashed(RowsTable table, List<String> fields) {
    String name = table.spec().name();
    List<String> notes =
        HASHING.of(name, table.connection()).stream().map(OwnedTables.Entry::tableName).toList();
    return fields.stream()
        .map(field -> name + "." + field)
        .filter(column -> notes.contains(HASHING.keyOf(column)))
        .toList();
  }

  @Override
  public void removeDuplicates(RowsTable rows) {
    SqlConnection connection = rows.connection();
    Sql sql = connection.sql();
    Part main = rows.layout().main();
    connection.execute(
        Template.REMOVE_DUPLICATES,
        Map.of(
            "table", sql.quotedTable(main.name()),
            "id", sql.quote(main.id()),
            "ids", sql.text(rows.withRepeatedKey(main.id())),
            "syncedAt", sql.quote(main.get(Column.SYNCED_AT).name()),
            "columns", main.columns().stream().map(sql::variables).toList()));
  }
}
