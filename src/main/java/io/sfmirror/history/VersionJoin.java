package io.sfmirror.history;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Joins a table's rows to their versions. In its queries the table's parts are t0, t1 and so on,
 * and those of the versions v0, v1 and so on. A join may have only so many columns, so each takes
 * in just the parts that it needs.
 */
final class VersionJoin {
  private static final String ROW = "t0";
  private static final String VERSION = "v0";
  private static final String SUMMARY = "n";
  private static final String LAST_END = "last_end";
  private static final String CURRENT_VERSIONS = "current_versions";

  private final Sql sql;
  private final RowsTable table;
  private final Layout rows;
  private final Layout versions;
  private final @Nullable IdSet ids;

  /** It covers the rows with these Ids, which must all be live, or with null all rows. */
  VersionJoin(RowsTable table, VersionsTable versions, @Nullable IdSet ids) {
    this.sql = table.connection().sql();
    this.table = table;
    this.rows = table.layout();
    this.versions = versions.layout();
    this.ids = ids;
  }

  /** The columns whose values a version takes from its row, as the versions have them. */
  List<Column> copiedColumns() {
    return versions.parts().stream()
        .flatMap(part -> part.columns().stream())
        .filter(
            column ->
                !Column.isKey(column.name())
                    && !column.is(Column.SYNCED_AT)
                    && !column.is(Column.DELETED_AT))
        .filter(
            column -> {
              Column inRow = rows.find(column.name());
              return inRow != null && column.type().holds(inRow.type());
            })
        .toList();
  }

  /** Splits the columns so that each group lies in one part on either side. */
  Collection<List<Column>> groups(List<Column> columns) {
    return columns.stream()
        .collect(
            Collectors.groupingBy(
                column -> aliasOf("v", versions, column.name()) + aliasOf("t", rows, column.name()),
                TreeMap::new,
                Collectors.toList()))
        .values();
  }

  private static String aliasOf(String side, Layout layout, String column) {
    return side + layout.parts().indexOf(layout.partOf(column));
  }

  Field<Object> inRow(String column) {
    return Sql.column(aliasOf("t", rows, column), requireNonNull(rows.find(column)).name());
  }

  Field<Object> inVersion(String column) {
    return Sql.column(aliasOf("v", versions, column), requireNonNull(versions.find(column)).name());
  }

  Condition differs(Column column) {
    return sql.dialect().differs(inRow(column.name()), inVersion(column.name()), column.type());
  }

  Condition differsInAny(List<Column> columns) {
    return sql.dialect().anyOf(columns.stream().map(this::differs).toList());
  }

  /** A row that another tool has marked as deleted is not live, even before it is flagged. */
  Condition isLive() {
    if (ids != null) {
      return DSL.noCondition();
    }
    Condition isUnmarked =
        table.markedAsDeleted().isNone()
            ? DSL.noCondition()
            : DSL.when(table.isMarkedAsDeleted(ROW), DSL.inline(1)).isNull();
    return rows.find(Column.DELETED_AT) == null
        ? isUnmarked
        : inRow(Column.DELETED_AT).isNull().and(isUnmarked);
  }

  /** The rows, with the parts that have these columns. */
  Table<?> rows(List<Column> columns) {
    return withParts(narrowed(sql.table(rows.main().name(), ROW), ROW), "t", rows, columns);
  }

  /** Joining the Ids first lets a small commit look up its few rows, and not scan the table. */
  private Table<?> narrowed(Table<?> table, String alias) {
    String id = rows.main().id();
    return ids == null
        ? table
        : ids.selectIds()
            .asTable(DSL.unquotedName("c"))
            .join(table)
            .on(Sql.column(alias, id).eq(Sql.column("c", id)));
  }

  /** The rows that have a current version, each beside it. */
  Table<?> rowsWithCurrentVersions(List<Column> columns) {
    return rows(columns).join(mainOfVersions()).on(isCurrentVersionOf(inRow(Column.ID)));
  }

  /** The same, with the versions' own values of the columns. */
  Table<?> forComparing(List<Column> columns) {
    return withParts(rowsWithCurrentVersions(columns), "v", versions, columns);
  }

  /**
   * Each row beside a summary of its versions, which {@link #lastEnd} and {@link
   * #hasNoCurrentVersion} read.
   */
  Table<?> rowsWithSummaries(List<Column> columns) {
    String id = rows.main().id();
    Field<Object> validTo = Sql.column("m", versions.main().get(VersionsTable.VALID_TO).name());
    Table<?> summaries =
        DSL.select(
                Sql.column("m", id),
                DSL.max(validTo).as(DSL.quotedName(LAST_END)),
                DSL.count().minus(DSL.count(validTo)).as(DSL.quotedName(CURRENT_VERSIONS)))
            .from(narrowed(sql.table(versions.main().name(), "m"), "m"))
            .groupBy(Sql.column("m", id))
            .asTable(DSL.unquotedName(SUMMARY));
    return rows(columns).leftJoin(summaries).on(Sql.column(SUMMARY, id).eq(inRow(Column.ID)));
  }

  /** Null if no version of the row has ended. */
  Field<Object> lastEnd() {
    return Sql.column(SUMMARY, LAST_END);
  }

  Condition hasNoCurrentVersion() {
    return currentVersions().isNull().or(currentVersions().eq(DSL.inline(0)));
  }

  private static Field<Integer> currentVersions() {
    return Sql.column(SUMMARY, CURRENT_VERSIONS).coerce(Integer.class);
  }

  Table<?> mainOfVersions() {
    return sql.table(versions.main().name(), VERSION);
  }

  Condition isCurrentVersionOf(Field<Object> id) {
    return inVersion(Column.ID).eq(id).and(inVersion(VersionsTable.VALID_TO).isNull());
  }

  private Table<?> withParts(Table<?> joined, String side, Layout layout, List<Column> columns) {
    Table<?> all = joined;
    String key = layout.main().id();
    for (Part part : layout.others()) {
      if (columns.stream().anyMatch(column -> part.find(column.name()) != null)) {
        String alias = side + layout.parts().indexOf(part);
        all =
            all.leftJoin(sql.table(part.name(), alias))
                .on(Sql.column(alias, key).eq(Sql.column(side + 0, key)));
      }
    }
    return all;
  }
}
