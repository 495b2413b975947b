package io.sfmirror.target.jdbc.merge;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.Versioning;
import io.sfmirror.target.Versions;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.VersionsTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Makes the statements that write versions. The caller runs them, in the transaction that changes
 * the rows.
 *
 * <p>A row is compared with its current version once it has been merged, and not with what the
 * table had before. So a row that comes back unchanged after a restore or a reload makes no
 * version.
 */
public final class VersionWriter {
  private final ObjectTable table;
  private final VersionsTable versions;
  private final Versioning versioning;
  private final Sql sql;
  private final Part main;
  private final VersionJoin all;

  public VersionWriter(ObjectTable table, VersionsTable versions, Versioning versioning) {
    this.table = table;
    this.versions = versions;
    this.versioning = versioning;
    this.sql = table.connection().sql();
    this.main = versions.layout().main();
    this.all = new VersionJoin(table, versions, null);
  }

  /**
   * Ends the versions of rows that are about to go. It comes before the merge, as the sets of their
   * Ids are queries on the table.
   */
  public List<String> beforeMerge(ChangeSet changes) {
    return changes.deletes().stream()
        .flatMap(
            deletes ->
                end(
                    (SqlIdSet) deletes.ids(),
                    deletes.reason() == ChangeSet.Reason.LEFT_FILTER
                        ? Versions.End.LEFT_FILTER
                        : Versions.End.DELETED)
                    .stream())
        .toList();
  }

  public List<String> afterMerge(ChangeSet changes) {
    List<String> statements = new ArrayList<>();
    if (changes.columnUpdates() instanceof WorkTable updates && !updates.checkedIds().isNone()) {
      // The rows' other columns were not read, so they are not known to be right.
      statements.addAll(
          writeVersions(
              new VersionJoin(table, versions, updates.checkedIds()),
              column ->
                  updates.layout().find(column.name()) != null
                      && !updates.isStamp(column)
                      && !column.isOwn()));
    }
    WorkTable upserts = (WorkTable) changes.upserts();
    if (!upserts.checkedIds().isNone()) {
      statements.addAll(endForRecycleBin(upserts));
      statements.addAll(
          writeVersions(new VersionJoin(table, versions, upserts.checkedIds()), column -> true));
    }
    return statements;
  }

  public List<String> forAllRows() {
    return writeVersions(all, column -> true);
  }

  /** Ends the current versions of these rows, at the time when that was seen. */
  public List<String> end(SqlIdSet ids, Versions.End reason) {
    return ids.isNone()
        ? List.of()
        : end(
            ids.selectIds()
                .asTable(DSL.unquotedName("c"))
                .join(all.mainOfVersions())
                .on(all.isCurrentVersionOf(Sql.column("c", table.layout().main().id()))),
            DSL.noCondition(),
            Sql.timestamp(versioning.seenAt()),
            reason);
  }

  /** A row in the recycle bin has the time of its delete as its stamp. */
  private List<String> endForRecycleBin(WorkTable upserts) {
    Part staged = upserts.layout().main();
    return end(
        sql.table(staged.name(), "c")
            .join(all.mainOfVersions())
            .on(all.isCurrentVersionOf(Sql.column("c", staged.id()))),
        Sql.column("c", staged.get(Column.DELETED_AT).name()).isNotNull(),
        timeOfChange(column -> Sql.column("c", column)),
        Versions.End.DELETED);
  }

  /** Every version lasts at least a millisecond, so two of one row never begin at the same time. */
  private List<String> end(
      Table<?> from, Condition which, Field<Object> time, Versions.End reason) {
    Field<Object> earliest =
        DSL.field("({0} + INTERVAL '0.001' SECOND)", all.inVersion(Column.VALID_FROM));
    return update(
        main,
        List.of(main.get(Column.VALID_TO), main.get(Column.END_REASON)),
        List.of(DSL.greatest(time, earliest), DSL.inline(reason.stored())),
        from,
        which);
  }

  /**
   * The row's stamp, if that has moved on from the version's or there is no version. Otherwise,
   * when the change was seen.
   */
  private Field<Object> timeOfChange(Function<String, Field<Object>> inRow) {
    Field<Object> seen = Sql.timestamp(versioning.seenAt());
    FieldDescription stamp = table.spec().changeFields().changeTime();
    if (stamp == null || table.column(stamp).type().kind() != ValueKind.DATETIME) {
      return seen;
    }
    Field<Object> now = inRow.apply(table.column(stamp).name());
    Field<Object> before = all.inVersion(table.column(stamp).name());
    return DSL.when(now.gt(before).or(all.inVersion(Column.ID).isNull().and(now.isNotNull())), now)
        .otherwise(seen);
  }

  /**
   * Ends the versions that their rows have outgrown, updates the others, and begins one for each
   * row that is left without.
   */
  private List<String> writeVersions(VersionJoin join, Predicate<Column> wasRead) {
    Set<String> versioned = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    table.spec().fields().stream()
        .filter(field -> !versioning.unversioned().contains(field))
        .forEach(field -> versioned.add(table.column(field).name()));
    List<Column> read = join.copiedColumns().stream().filter(wasRead).toList();
    List<Column> makeVersions =
        read.stream().filter(column -> versioned.contains(column.name())).toList();
    List<Column> inPlace =
        read.stream()
            .filter(column -> versioning.fillsBlanks() || !versioned.contains(column.name()))
            .toList();

    List<String> statements = new ArrayList<>();
    join.groups(makeVersions).forEach(columns -> statements.addAll(endChanged(join, columns)));
    join.groups(inPlace).forEach(columns -> statements.addAll(updateInPlace(join, columns)));
    statements.add(begin(join));
    versions.layout().others().forEach(part -> statements.add(complete(join, part)));
    return statements;
  }

  private List<String> endChanged(VersionJoin join, List<Column> columns) {
    List<Condition> changes =
        columns.stream()
            .map(
                column ->
                    versioning.fillsBlanks()
                        ? join.inVersion(column.name()).isNotNull().and(join.differs(column))
                        : join.differs(column))
            .toList();
    return end(
        join.forComparing(columns),
        join.isLive().and(DSL.or(changes)),
        timeOfChange(join::inRow),
        Versions.End.CHANGED);
  }

  private List<String> updateInPlace(VersionJoin join, List<Column> columns) {
    return update(
        versions.layout().partOf(columns.get(0).name()),
        columns,
        columns.stream().map(column -> join.inRow(column.name())).toList(),
        join.forComparing(columns),
        join.isLive().and(DSL.or(columns.stream().map(join::differs).toList())));
  }

  /** DISTINCT makes MySQL run the query first, which lets it read the table that is updated. */
  private List<String> update(
      Part part,
      List<Column> columns,
      List<? extends Field<?>> values,
      Table<?> from,
      Condition which) {
    List<Field<?>> selected = new ArrayList<>(List.of(all.inVersion(Column.VERSION_ID)));
    for (int i = 0; i < columns.size(); i++) {
      selected.add(values.get(i).as(DSL.quotedName(columns.get(i).name())));
    }
    return part.updateStatements(
        sql, "(" + sql.text(DSL.selectDistinct(selected).from(from).where(which)) + ")", columns);
  }

  /** A new version never begins before the last one ended. */
  private String begin(VersionJoin join) {
    Field<Object> changed = timeOfChange(join::inRow);
    Field<Object> lastEnd = join.inVersion(Column.VALID_TO);
    Field<Object> start = DSL.when(lastEnd.gt(changed), lastEnd).otherwise(changed);
    Map<String, Field<?>> values = new LinkedHashMap<>();
    values.put(
        main.id(),
        DSL.function(
            "CONCAT", String.class, join.inRow(Column.ID), DSL.inline(" "), Sql.asText(start)));
    values.put(main.get(Column.ID).name(), join.inRow(Column.ID));
    values.put(main.get(Column.VALID_FROM).name(), start);
    return insert(
        main,
        values,
        join::rowsWithLatestVersions,
        join.isLive().and(join.inVersion(Column.ID).isNull().or(lastEnd.isNotNull())));
  }

  /** Gives the current versions their rows in a further part. */
  private String complete(VersionJoin join, Part part) {
    Field<Object> key = join.inVersion(Column.VERSION_ID);
    return insert(
        part,
        Map.of(part.id(), key),
        join::rowsWithCurrentVersions,
        DSL.notExists(
            DSL.select(DSL.inline(1))
                .from(sql.table(part.name(), "p"))
                .where(Sql.column("p", part.id()).eq(key))));
  }

  /** {@code from} is given the columns that are copied from the rows. */
  private String insert(
      Part part,
      Map<String, Field<?>> ownValues,
      Function<List<Column>, Table<?>> from,
      Condition which) {
    List<Column> copied = all.copiedColumns().stream().filter(part.columns()::contains).toList();
    Map<String, Field<?>> values = new LinkedHashMap<>(ownValues);
    values.put(part.get(Column.SYNCED_AT).name(), Sql.timestamp(Instant.now()));
    copied.forEach(column -> values.put(column.name(), all.inRow(column.name())));
    return sql.text(
        DSL.insertInto(sql.table(part.name()), values.keySet().stream().map(Sql::column).toList())
            .select(DSL.select(values.values()).from(from.apply(copied)).where(which)));
  }
}
