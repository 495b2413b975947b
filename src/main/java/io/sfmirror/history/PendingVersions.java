package io.sfmirror.history;

import static io.sfmirror.database.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.database.merge.ChangeRows;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.schema.StateTable.SalesforceId;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import java.time.Instant;
import java.util.List;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One table's share of sfmirror_pending_versions, which only a database without transactions needs.
 * The Ids of a commit's rows go in before its merge, and come out once their versions are written.
 *
 * <p>Reading the rows again after a kill would not be enough. A reconcile reads only rows whose
 * stamps are outdated, and after the merge they no longer are.
 */
record PendingVersions(RowsTable table) {
  /**
   * @param endReason null unless the merge removes or flags the row
   * @param stamp that of a row from the recycle bin, which says when it was deleted
   */
  record Row(
      @PrimaryKey String tableName,
      @PrimaryKey @SalesforceId String id,
      @Nullable String endReason,
      @Nullable Instant stamp) {}

  static final StateTable<Row> TABLE = new StateTable<>("sfmirror_pending_versions", Row.class);
  static final String END_REASON = TABLE.text("end_reason").getName();
  static final String STAMP = TABLE.time("stamp").getName();

  private StateRows<Row> stored() {
    return TABLE.on(table.connection());
  }

  /**
   * Those that a killed run has left get their versions first, as this merge may change their rows.
   */
  void note(ChangeRows rows, VersionWriter writer) {
    stored().createIfMissing();
    if (!ids().isEmpty()) {
      writeVersions(writer);
    }
    if (rows.query().isPresent()) {
      table.connection().execute(addStatement(rows));
    }
  }

  void writeVersions(VersionWriter writer) {
    writer.forPendingRows(this);
    stored().delete(TABLE_NAME.eq(table.spec().name()));
  }

  /** The rows that equal the table's are added too, as they may differ from their versions. */
  String addStatement(ChangeRows rows) {
    Field<String> reason =
        DSL.when(
            Sql.column("w", ChangeRows.GONE_AT).isNotNull(),
            DSL.inline(Versions.End.DELETED.stored()));
    for (int i = 0; i < rows.deletes().size(); i++) {
      reason =
          DSL.when(
                  Sql.column("w", ChangeRows.KIND).eq(i),
                  DSL.inline(Versions.End.of(rows.deletes().get(i)).stored()))
              .otherwise(reason);
    }
    Field<Object> stamp =
        VersionWriter.stampColumn(table)
            .filter(column -> !rows.columnsOfWholeRows().isEmpty())
            .map(column -> Sql.column("w", column))
            .orElse(DSL.field("NULL"));
    Table<?> added =
        DSL.select(
                Sql.column("w", table.layout().main().id()),
                reason.as(DSL.quotedName(END_REASON)),
                stamp.as(DSL.quotedName(STAMP)))
            .from(rows.query().orElseThrow().asTable(DSL.unquotedName("w")))
            .asTable(DSL.unquotedName("added"));
    return table
        .connection()
        .sql()
        .text(
            DSL.insertInto(
                    stored().table(),
                    List.of(
                        TABLE_NAME,
                        FORMAT_VERSION,
                        TABLE.text("id"),
                        Sql.column(END_REASON),
                        Sql.column(STAMP)))
                .select(
                    DSL.select(DSL.inline(table.spec().name()), DSL.inline(StateTable.FORMAT))
                        .select(added.fields())
                        .from(added)));
  }

  IdSet ids() {
    return stored().idsOf(table.spec().name());
  }

  IdSet aboutToGo() {
    return ids().where(row -> Sql.column(row, END_REASON).isNotNull());
  }
}
