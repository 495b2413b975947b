package io.sfmirror.database;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.OwnedTables.Role;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Locale;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * Ids of one table's rows that are kept from run to run, until upkeep has dealt with them.
 *
 * <p>Its changes are durable at once, and are no part of a commit. An Id too many does no harm, as
 * Salesforce is asked again before a row is deleted.
 */
public final class IdList {
  private final SqlConnection connection;
  private final Sql sql;
  private final OwnedTables owned;
  private final String target;
  private final Role role;
  private final Part part;
  private final Loader loader;

  IdList(ObjectTable table, Role role) {
    this.loader = table.database().loader();
    this.role = role;
    this.connection = table.connection();
    this.sql = connection.sql();
    this.owned = new OwnedTables(connection);
    this.target = table.spec().name();
    // Two configs may share a work prefix, so the name takes in the target's.
    String name =
        sql.names()
            .derived(
                table.spec().workName(),
                role.name().toLowerCase(Locale.ROOT) + "_" + Hashes.hex(target).substring(0, 8));
    Column sequence = sql.newColumn(sql.names().of(Column.SEQUENCE), ValueKind.INTEGER);
    this.part = new Part(name, List.of(table.idColumnForJoins(), sequence));
  }

  private boolean exists() {
    return owned.tablesOf(target, role).contains(part.name())
        && owned.looksLikeWorkTable(part.name());
  }

  public IdSet ids() {
    return exists() ? part.ids(connection) : IdSet.none(connection);
  }

  /** Adds those that it lacks. */
  public void add(IdSet ids) {
    if (ids.isEmpty()) {
      return;
    }
    if (!exists()) {
      owned.requireFreeForWork(part.name());
      owned.add(part.name(), role, target);
      connection.execute(WorkTable.createStatements(part, connection));
    }
    ids.notIn(part.ids(connection)).forEachPage(this::append);
    connection.execute(new Ddl(sql).analyze(part));
  }

  private void append(List<String> ids) {
    Field<Object> last = DSL.max(Sql.column(part.get(Column.SEQUENCE).name()));
    long sequence = connection.numbers(DSL.select(last).from(sql.table(part.name())))[0];
    RowBatch batch = loader.newBatch(part);
    for (String id : ids) {
      batch.add(id, Long.toString(++sequence));
    }
    batch.write(connection);
  }

  public void remove(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    connection.execute(DSL.deleteFrom(sql.table(part.name())).where(Sql.column(part.id()).in(ids)));
  }

  public void clear() {
    dropAllOf(target, role, connection);
  }

  /** Also one that was made under an earlier work prefix. */
  static void dropAllOf(String target, Role role, SqlConnection connection) {
    OwnedTables owned = new OwnedTables(connection);
    owned.drop(owned.tablesOf(target, role), owned::looksLikeWorkTable);
  }
}
