package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * sfmirror's own indexes: on the stamps, and on the fields that the config names. A large first
 * load goes without them, as building an index at the end is quicker than keeping it up row by row.
 *
 * <p>Before they are dropped, a note says that they are pending. So if the load dies, or someone's
 * lock keeps them from being built, a later run builds them.
 */
public final class OwnIndexes {
  private static final Logger LOG = LoggerFactory.getLogger(OwnIndexes.class);

  static final TableNotes PENDING = new TableNotes("INDEXES OWED", "indexes");

  /** Has the statement that puts back a user's index, which a change of a column has dropped. */
  static final TableNotes USERS_INDEX = new TableNotes("OWED", "owed");

  private final RowsTable table;
  private final SqlConnection connection;
  private final Catalog catalog;
  private final Ddl ddl;

  public OwnIndexes(RowsTable table) {
    this.table = table;
    this.connection = table.connection();
    this.catalog = new Catalog(connection);
    this.ddl = new Ddl(connection.sql());
  }

  /** The fields that are to have an index. */
  static List<FieldDescription> wanted(TableSpec spec, Sql sql) {
    return Stream.concat(
            spec.changeFields().indexed().stream()
                .filter(stamp -> sql.properties().indexesStamps()),
            spec.indexes().stream())
        .distinct()
        .toList();
  }

  public void drop() {
    for (Column column : columns()) {
      String part = partOf(column);
      String index = connection.sql().names().derived(part, column.name());
      List<String> drop = ddl.dropIndex(part, index);
      if (!drop.isEmpty()
          && !ddl.createIndex(part, index, List.of(column)).isEmpty()
          && catalog.indexNames(part).contains(index)) {
        PENDING.put(table.spec().name(), table.spec().name(), null, connection);
        tryToDrop(drop);
      }
    }
  }

  /** A reader may hold the table, or the user may not own it. The load does not depend on this. */
  private void tryToDrop(List<String> drop) {
    try {
      connection.execute(drop);
    } catch (DatabaseFailure e) {
      if (!connection.isUsable()) {
        throw e;
      }
      LOG.debug("An index stays during the load", e);
    }
  }

  /** Runs are slower without the indexes, but right. So a lock in the way is only a warning. */
  public void buildIfPending(Consumer<String> warnings) {
    String target = table.spec().name();
    if (PENDING.of(target, connection).isEmpty()) {
      return;
    }
    try {
      columns().forEach(this::buildIfMissing);
      PENDING.remove(target, connection);
    } catch (DatabaseFailure e) {
      if (e.kind() != DatabaseFailure.Kind.CONFLICT) {
        throw e;
      }
      warnings.accept("The indexes of " + target + " are not built yet. " + e.getMessage());
    }
  }

  private void buildIfMissing(Column column) {
    String part = partOf(column);
    if (!catalog.hasIndex(part, column.name())) {
      connection.execute(
          ddl.createIndex(part, catalog.freeIndexName(part, column.name()), List.of(column)));
    }
  }

  private List<Column> columns() {
    return wanted(table.spec(), connection.sql()).stream().map(table::column).toList();
  }

  private String partOf(Column column) {
    return table.layout().partOf(column.name()).name();
  }

  /**
   * Builds the user's indexes that were dropped for a change of a column, by this run or by one
   * that died.
   */
  public static void restoreUsersIndexes(String table, SqlConnection connection) {
    for (OwnedTables.Entry note : USERS_INDEX.of(table, connection)) {
      String createIndex = requireNonNull(note.statement());
      connection.atomically(
          () -> {
            // The user may have put it back already.
            connection.execute(
                createIndex.replaceFirst("(?i)INDEX (?!IF NOT)", "INDEX IF NOT EXISTS "));
            USERS_INDEX.remove(createIndex, connection);
          });
    }
  }
}
