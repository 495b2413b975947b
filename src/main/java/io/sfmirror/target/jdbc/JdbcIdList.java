package io.sfmirror.target.jdbc;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.IdList;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.load.Loader;
import io.sfmirror.target.jdbc.load.RowBatch;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.schema.OwnedTables.Role;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Locale;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A work table of Ids that outlasts its run. It exists only while it is needed. */
final class JdbcIdList implements IdList {
  private final SqlConnection connection;
  private final Sql sql;
  private final OwnedTables owned;
  private final String target;
  private final Role role;
  private final Part part;

  JdbcIdList(ObjectTable table, Role role) {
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
    this.part =
        new Part(
            name,
            List.of(
                table.idColumnForJoins(),
                new Column(
                    sql.names().of(Column.SEQUENCE),
                    sql.properties().widest(ValueKind.INTEGER),
                    "")));
  }

  private boolean exists() {
    return owned.tablesOf(target, role).contains(part.name())
        && owned.looksLikeWorkTable(part.name());
  }

  @Override
  public SqlIdSet ids() {
    return exists() ? part.ids(connection) : SqlIdSet.none(connection);
  }

  @Override
  public void add(IdSet ids) {
    if (ids.first(1).isEmpty()) {
      return;
    }
    if (!exists()) {
      owned.requireFreeForWork(part.name());
      owned.add(part.name(), role, target);
      connection.execute(
          new Ddl(sql)
              .createWorkTable(part, new Catalog(connection).freeIndexName(part.name(), "id")));
    }
    ids.notIn(part.ids(connection)).forEachPage(this::append);
    connection.execute(new Ddl(sql).analyze(part));
  }

  private void append(List<String> ids) {
    long sequence =
        connection
            .numbers(
                DSL.select(DSL.max(Sql.column(part.get(Column.SEQUENCE).name())))
                    .from(sql.table(part.name())))[0];
    RowBatch batch = Loader.of(sql.dialect()).newBatch(part);
    for (String id : ids) {
      batch.add(new @Nullable String[] {id, Long.toString(++sequence)}, new int[] {0, 1});
    }
    batch.write(connection);
  }

  @Override
  public void remove(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    connection.execute(DSL.deleteFrom(sql.table(part.name())).where(Sql.column(part.id()).in(ids)));
  }

  @Override
  public void clear() {
    dropAllOf(target, role, connection);
  }

  /** Also one that was made under an earlier work prefix. */
  static void dropAllOf(String target, Role role, SqlConnection connection) {
    OwnedTables owned = new OwnedTables(connection);
    owned.drop(owned.tablesOf(target, role), owned::looksLikeWorkTable);
  }
}
