package io.sfmirror.target.jdbc.schema;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * sfmirror's own indexes: on the stamps, and on the fields that the config names. A large first
 * load goes without them, as building an index at the end is quicker than keeping it up row by row.
 *
 * <p>Before they are dropped, {@link OwnedTables} notes that they are owed. So if the load dies, or
 * someone's lock keeps them from being built, a later run builds them.
 */
public final class OwnIndexes {
  private static final Logger LOG = LoggerFactory.getLogger(OwnIndexes.class);

  private final ObjectTable table;
  private final SqlConnection connection;
  private final Catalog catalog;
  private final Ddl ddl;
  private final OwnedTables owned;

  public OwnIndexes(ObjectTable table) {
    this.table = table;
    this.connection = table.connection();
    this.catalog = new Catalog(connection);
    this.ddl = new Ddl(connection.sql());
    this.owned = new OwnedTables(connection);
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
        owned.noteIndexesOwed(table.spec().name());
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
  public void buildIfOwed(Consumer<String> warnings) {
    String target = table.spec().name();
    if (!owned.areIndexesOwed(target)) {
      return;
    }
    try {
      columns().forEach(this::buildIfMissing);
      owned.noteIndexesBuilt(target);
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
}
