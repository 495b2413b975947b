package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.util.List;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * One table's share of sfmirror_pending_versions, which only a database without transactions has.
 * The Ids of a commit's rows go in before its merge, and come out once their versions are written.
 *
 * <p>Reading the rows again after a kill would not be enough. A reconcile reads only rows whose
 * stamps are outdated, and after the merge they no longer are.
 */
public final class PendingVersionsTable {
  public static final String NAME = "sfmirror_pending_versions";

  /** Null unless the merge removes or flags the row. */
  public static final String END_REASON = "end_reason";

  /** The stamp of a row from the recycle bin, which says when it was deleted. */
  public static final String STAMP = "stamp";

  private static final Field<String> ID = StateTable.text("id");

  private final SqlConnection connection;
  private final StateTable stored;
  private final String target;

  public PendingVersionsTable(SqlConnection connection, String target) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
    this.target = target;
  }

  public static void createIfMissing(SqlConnection connection) {
    StateTable table = new StateTable(connection, NAME);
    table.createIfMissing(
        2,
        List.of(
            table.nameColumn(TABLE_NAME),
            table.column(ID, ValueKind.ID),
            table.column(FORMAT_VERSION, ValueKind.INTEGER),
            table.column(Sql.column(END_REASON), ValueKind.TEXT),
            table.column(Sql.column(STAMP), ValueKind.DATETIME)));
  }

  /** Those of the tables that have pending rows. */
  public static List<String> withRows(SqlConnection connection, List<String> tables) {
    return new StateTable(connection, NAME).tablesWithRows(tables);
  }

  /** The statement that adds the rows of a query, which yields Id, end reason and stamp. */
  public String addStatement(Select<?> rows) {
    Table<?> added = rows.asTable(DSL.unquotedName("added"));
    return connection
        .sql()
        .text(
            DSL.insertInto(
                    stored.table(),
                    List.of(
                        TABLE_NAME, FORMAT_VERSION, ID, Sql.column(END_REASON), Sql.column(STAMP)))
                .select(
                    DSL.select(DSL.inline(target), DSL.inline(StateTable.FORMAT))
                        .select(added.fields())
                        .from(added)));
  }

  public SqlIdSet ids() {
    return SqlIdSet.ofTable(connection, NAME, ID.getName())
        .where(row -> Sql.column(row, TABLE_NAME.getName()).eq(target));
  }

  public SqlIdSet aboutToGo() {
    return ids().where(row -> Sql.column(row, END_REASON).isNotNull());
  }

  public void clear() {
    stored.delete(TABLE_NAME.eq(target));
  }
}
