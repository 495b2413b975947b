package io.sfmirror.target.jdbc.schema;

import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * sfmirror's own indexes on the stamps. A large first load goes without them, as building an index
 * at the end is quicker than keeping it up row by row.
 *
 * <p>Before they are dropped, {@link OwnedTables} notes that they are owed. So if the load dies, or
 * someone's lock keeps them from being built, a later run builds them.
 */
public final class StampIndexes {
  private static final Logger LOG = LoggerFactory.getLogger(StampIndexes.class);

  private final ObjectTable table;
  private final SqlConnection connection;
  private final Catalog catalog;
  private final Ddl ddl;
  private final OwnedTables owned;

  public StampIndexes(ObjectTable table) {
    this.table = table;
    this.connection = table.connection();
    this.catalog = new Catalog(connection);
    this.ddl = new Ddl(connection.sql());
    this.owned = new OwnedTables(connection);
  }

  public void drop() {
    for (Column stamp : stamps()) {
      String part = partOf(stamp);
      String index = connection.sql().names().derived(part, stamp.name());
      List<String> drop = ddl.dropIndex(part, index);
      if (!drop.isEmpty()
          && !ddl.createIndex(part, index, List.of(stamp)).isEmpty()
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
      stamps().forEach(this::buildIfMissing);
      owned.noteIndexesBuilt(target);
    } catch (DatabaseFailure e) {
      if (e.kind() != DatabaseFailure.Kind.CONFLICT) {
        throw e;
      }
      warnings.accept(
          "The indexes on the stamps of " + target + " are not built yet. " + e.getMessage());
    }
  }

  private void buildIfMissing(Column stamp) {
    String part = partOf(stamp);
    if (catalog.indexed(part).stream().noneMatch(stamp::is)) {
      connection.execute(
          ddl.createIndex(part, catalog.freeIndexName(part, stamp.name()), List.of(stamp)));
    }
  }

  private List<Column> stamps() {
    return table.spec().changeFields().indexed().stream().map(table::column).toList();
  }

  private String partOf(Column stamp) {
    return table.layout().partOf(stamp.name()).name();
  }
}
