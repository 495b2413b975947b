package io.sfmirror.history;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.StepwiseMerge;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.history.Versions.End;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Writes versions, in the transaction that changes the rows, or without one just after them.
 *
 * <p>A row is compared with its current version once it has been merged, and not with what the
 * table had before. So a row that comes back unchanged after a restore or a reload makes no
 * version.
 */
final class VersionWriter {
  private static final String STAGED = "c";
  private static final String MERGED_INTO = "MasterRecordId";

  /**
   * How a commit turns its changes into versions.
   *
   * @param seenAt when a change counts as made, if no stamp has moved
   * @param now tells Salesforce's time when the versions are written. A stamp that is later is
   *     wrong, and counts as if it had not moved.
   * @param unversioned fields whose new values make no version, and are written into the current
   *     one
   * @param beingFilled fields for which a null in the current version is filled in, and makes no
   *     version. Any other change of theirs does make one.
   */
  record Versioning(
      Instant seenAt,
      Supplier<Instant> now,
      List<FieldDescription> unversioned,
      List<FieldDescription> beingFilled) {}

  private final RowsTable table;
  private final VersionsTable versions;
  private final Versioning versioning;
  private final Instant now;
  private final Sql sql;
  private final Part main;
  private final VersionJoin all;
  // A change in one of these makes a version.
  private final Set<String> versionedColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  // In these, a null that gets a value is no change.
  private final Set<String> columnsBeingFilled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  // Null unless this is a dry run, whose statements go here and not to the database. They are
  // those that would be sent if every step had rows.
  private final @Nullable Consumer<List<String>> listing;

  VersionWriter(
      RowsTable table,
      VersionsTable versions,
      Versioning versioning,
      @Nullable Consumer<List<String>> listing) {
    this.table = table;
    this.versions = versions;
    this.versioning = versioning;
    this.now = versioning.now().get();
    this.sql = table.connection().sql();
    this.main = versions.layout().main();
    this.all = new VersionJoin(table, versions, null);
    this.listing = listing;
    table.spec().fields().stream()
        .filter(field -> !versioning.unversioned().contains(field))
        .forEach(field -> versionedColumns.add(table.column(field).name()));
    versioning.beingFilled().forEach(field -> columnsBeingFilled.add(table.column(field).name()));
  }

  private void send(List<String> statements) {
    if (listing != null) {
      listing.accept(statements);
    } else {
      table.connection().execute(statements);
    }
  }

  /** A statement for no rows may still scan all versions. */
  private boolean hasAny(IdSet ids) {
    return !ids.isNone() && (listing != null || !ids.isEmpty());
  }

  /**
   * Ends the versions of rows that are about to go. It comes before the merge, as the sets of their
   * Ids are queries on the table.
   */
  void beforeMerge(ChangeSet changes) {
    for (ChangeSet.Deletes deletes : changes.deletes()) {
      end(deletes.ids(), End.of(deletes));
    }
  }

  void afterMerge(ChangeSet changes) {
    WorkTable updates = changes.columnUpdates();
    if (updates != null && hasAny(updates.checkedIds())) {
      VersionJoin updated = new VersionJoin(table, versions, updates.checkedIds());
      // By now the merge has taken the deleted rows, and those that were also read whole, out of
      // this work table. Only the columns that this commit read are compared.
      compare(
          updated,
          column ->
              updates.layout().find(column.name()) != null
                  && !updates.isStamp(column)
                  && !column.isOwn());
      begin(updated);
    }
    WorkTable upserts = changes.upserts();
    if (hasAny(upserts.checkedIds())) {
      endForRecycleBin(upserts);
      endForNewStamps(upserts);
      IdSet undecided = withCurrentVersion(upserts.live());
      if (!undecided.isNone()) {
        compare(new VersionJoin(table, versions, undecided), column -> true);
      }
      begin(new VersionJoin(table, versions, upserts.live()));
    }
  }

  /**
   * Makes the versions of the pending rows agree with the table as it is. That is right whether or
   * not their merge has committed, and whatever an earlier call has done.
   */
  void forPendingRows(PendingVersions pending) {
    IdSet gone = pending.aboutToGo().notIn(table.liveRows());
    if (hasAny(gone)) {
      String row = IdSet.ROW;
      List<Field<Object>> columns =
          Stream.of(table.layout().main().id(), PendingVersions.END_REASON, PendingVersions.STAMP)
              .map(column -> Sql.column(row, column))
              .toList();
      end(
          besideCurrentVersions(gone.select(row, columns).asTable(DSL.unquotedName(STAGED))),
          DSL.noCondition(),
          timeOfChange(stamp -> staged(PendingVersions.STAMP)),
          staged(PendingVersions.END_REASON));
    }
    VersionJoin live = new VersionJoin(table, versions, pending.ids().in(table.liveRows()));
    compare(live, column -> true);
    begin(live);
  }

  /**
   * A record that is merged into another gets its MasterRecordId as it is deleted. That state makes
   * no version, so the last one gets the value.
   */
  void noteMerges(WorkTable upserts) {
    Column inRow = table.findColumn(MERGED_INTO);
    if (inRow == null
        || upserts.layout().find(inRow.name()) == null
        || !all.copiedColumns().contains(versions.findColumn(MERGED_INTO))) {
      return;
    }
    Part stagedPart = upserts.layout().partOf(inRow.name());
    IdSet merged =
        upserts
            .deleted()
            .in(
                stagedPart
                    .ids(table.connection())
                    .where(row -> Sql.column(row, inRow.name()).isNotNull()));
    if (!hasAny(merged)) {
      return;
    }
    Field<Object> id = staged(stagedPart.id());
    Condition isLast =
        DSL.notExists(
            DSL.select(DSL.inline(1))
                .from(sql.table(main.name(), "later"))
                .where(
                    Sql.column("later", main.get(Column.ID).name()).eq(id),
                    Sql.column("later", main.get(VersionsTable.VALID_FROM).name())
                        .gt(all.inVersion(VersionsTable.VALID_FROM))));
    update(
        versions.layout().partOf(inRow.name()),
        List.of(requireNonNull(versions.findColumn(MERGED_INTO))),
        List.of(staged(inRow.name())),
        sql.table(stagedPart.name(), STAGED)
            .join(all.mainOfVersions())
            .on(all.inVersion(Column.ID).eq(id)),
        DSL.and(
            deletedAt(upserts).isNotNull(),
            staged(inRow.name()).isNotNull(),
            all.inVersion(VersionsTable.VALID_TO).isNotNull(),
            isLast));
  }

  void forAllRows() {
    compare(all, column -> true);
    begin(all);
  }

  /** Ends the current versions of these rows, at the time when that was seen. */
  void end(IdSet ids, End reason) {
    if (hasAny(ids)) {
      end(
          besideCurrentVersions(ids.selectIds().asTable(DSL.unquotedName(STAGED))),
          DSL.noCondition(),
          seenAt(),
          reason);
    }
  }

  /** A row in the recycle bin has the time of its delete as its stamp. */
  private void endForRecycleBin(WorkTable upserts) {
    if (hasAny(upserts.deleted())) {
      endStaged(upserts, deletedAt(upserts).isNotNull(), End.DELETED);
    }
  }

  /**
   * Most rows have a new stamp, and that alone decides. Comparing every column of them would take
   * twice as long.
   */
  private void endForNewStamps(WorkTable upserts) {
    stampColumn(table)
        .filter(versionedColumns::contains)
        .ifPresent(
            stamp ->
                endStaged(
                    upserts,
                    deletedAt(upserts).isNull().and(staged(stamp).gt(all.inVersion(stamp))),
                    End.CHANGED));
  }

  private void endStaged(WorkTable upserts, Condition which, End reason) {
    end(
        besideCurrentVersions(sql.table(upserts.layout().main().name(), STAGED)),
        which,
        timeOfChange(VersionWriter::staged),
        reason);
  }

  private Table<?> besideCurrentVersions(Table<?> staged) {
    return staged
        .join(all.mainOfVersions())
        .on(all.isCurrentVersionOf(staged(table.layout().main().id())));
  }

  private static Field<Object> deletedAt(WorkTable upserts) {
    return staged(upserts.layout().main().get(Column.DELETED_AT).name());
  }

  private static Field<Object> staged(String column) {
    return Sql.column(STAGED, column);
  }

  /**
   * Narrows the Ids to those with a current version, as a list that the database can look up by
   * key. If there are too many for a list, returns all the Ids, and the database joins them.
   */
  private IdSet withCurrentVersion(IdSet ids) {
    if (listing != null) {
      return ids;
    }
    List<String> first =
        ids.in(versions.rowsWithCurrentVersion()).first(StepwiseMerge.FEW_ROWS + 1);
    return first.size() > StepwiseMerge.FEW_ROWS ? ids : ids.among(first);
  }

  private void end(Table<?> from, Condition which, Field<Object> time, End reason) {
    end(from, which, time, DSL.inline(reason.stored()));
  }

  /** Every version lasts at least a millisecond, so two of one row never begin at the same time. */
  private void end(Table<?> from, Condition which, Field<Object> time, Field<?> reason) {
    Field<Object> earliest =
        sql.dialect().plus(all.inVersion(VersionsTable.VALID_FROM), Duration.ofMillis(1));
    update(
        main,
        List.of(main.get(VersionsTable.VALID_TO), main.get(VersionsTable.END_REASON)),
        List.of(sql.dialect().latest(List.of(time, earliest)), reason),
        from,
        which);
  }

  private Field<Object> seenAt() {
    return sql.timestamp(versioning.seenAt());
  }

  /** Empty if the object has no stamp, or its column is text for now. */
  static Optional<String> stampColumn(RowsTable table) {
    return Optional.ofNullable(table.spec().changeFields().changeTime())
        .map(table::column)
        .filter(column -> column.type().kind() == ValueKind.DATETIME)
        .map(Column::name);
  }

  private Condition isPast(Field<Object> stamp) {
    return stamp.le(sql.timestamp(now));
  }

  /**
   * The row's stamp, if that has moved on from the version's and is not in the future. Otherwise,
   * when the change was seen.
   */
  private Field<Object> timeOfChange(Function<String, Field<Object>> inRow) {
    return stampColumn(table)
        .map(
            stamp ->
                DSL.when(
                        inRow.apply(stamp).gt(all.inVersion(stamp)).and(isPast(inRow.apply(stamp))),
                        inRow.apply(stamp))
                    .otherwise(seenAt()))
        .orElseGet(this::seenAt);
  }

  /**
   * Ends the current versions that differ from their rows in a way that counts, and updates the
   * others in place.
   */
  private void compare(VersionJoin join, Predicate<Column> wasRead) {
    Map<Boolean, List<Column>> byEffect =
        join.copiedColumns().stream()
            .filter(wasRead)
            .collect(Collectors.partitioningBy(column -> versionedColumns.contains(column.name())));
    List<Column> versioned = byEffect.getOrDefault(true, List.of());
    List<Column> inPlace = new ArrayList<>(byEffect.getOrDefault(false, List.of()));
    versioned.stream()
        .filter(column -> columnsBeingFilled.contains(column.name()))
        .forEach(inPlace::add);

    join.groups(versioned).forEach(columns -> endChanged(join, columns));
    join.groups(inPlace).forEach(columns -> updateInPlace(join, columns));
  }

  private void endChanged(VersionJoin join, List<Column> columns) {
    List<Condition> changes =
        columns.stream()
            .map(
                column ->
                    columnsBeingFilled.contains(column.name())
                        ? join.inVersion(column.name()).isNotNull().and(join.differs(column))
                        : join.differs(column))
            .toList();
    end(
        join.forComparing(columns),
        join.isLive().and(sql.dialect().anyOf(changes)),
        timeOfChange(join::inRow),
        End.CHANGED);
  }

  private void updateInPlace(VersionJoin join, List<Column> columns) {
    update(
        versions.layout().partOf(columns.get(0).name()),
        columns,
        columns.stream().map(column -> join.inRow(column.name())).toList(),
        join.forComparing(columns),
        join.isLive().and(join.differsInAny(columns)));
  }

  /** DISTINCT makes MySQL run the query first, which lets it read the table that is updated. */
  private void update(
      Part part,
      List<Column> columns,
      List<? extends Field<?>> values,
      Table<?> from,
      Condition which) {
    List<Field<?>> selected = new ArrayList<>(List.of(all.inVersion(Column.VERSION_ID)));
    for (int i = 0; i < columns.size(); i++) {
      selected.add(values.get(i).as(DSL.quotedName(columns.get(i).name())));
    }
    send(
        part.updateStatements(
            sql,
            "(" + sql.text(DSL.selectDistinct(selected).from(from).where(which)) + ")",
            columns));
  }

  /** Gives each live row that has no current version a new one. */
  private void begin(VersionJoin join) {
    Map<String, Field<?>> values = new LinkedHashMap<>();
    // With the time first, new keys go to the end of the index, and do not split its pages.
    values.put(
        main.id(),
        DSL.function(
            "CONCAT",
            String.class,
            DSL.inline(Instant.now().toEpochMilli() + "-"),
            join.inRow(Column.ID)));
    values.put(main.get(Column.ID).name(), join.inRow(Column.ID));
    values.put(main.get(VersionsTable.VALID_FROM).name(), startOfNewVersion(join));
    insert(main, values, join::rowsWithSummaries, join.isLive().and(join.hasNoCurrentVersion()));

    Field<Object> key = join.inVersion(Column.VERSION_ID);
    for (Part part : versions.layout().others()) {
      insert(
          part,
          Map.of(part.id(), key),
          join::rowsWithCurrentVersions,
          DSL.notExists(
              DSL.select(DSL.inline(1))
                  .from(sql.table(part.name(), "p"))
                  .where(Sql.column("p", part.id()).eq(key))));
    }
  }

  /**
   * After a change, a version begins where the last one ended. A row that was gone comes back at
   * its stamp, or if that has not moved since, when it was seen.
   */
  private Field<Object> startOfNewVersion(VersionJoin join) {
    Field<Object> stamp =
        stampColumn(table)
            .map(join::inRow)
            .map(inRow -> DSL.when(isPast(inRow), inRow).otherwise(seenAt()))
            .orElseGet(this::seenAt);
    Field<Object> lastEnd = join.lastEnd();
    Condition followsChange =
        DSL.exists(
            DSL.select(DSL.inline(1))
                .from(join.mainOfVersions())
                .where(
                    join.inVersion(Column.ID).eq(join.inRow(Column.ID)),
                    join.inVersion(VersionsTable.VALID_TO).eq(lastEnd),
                    join.inVersion(VersionsTable.END_REASON)
                        .coerce(String.class)
                        .eq(End.CHANGED.stored())));
    // The first case is the usual one, and spares the subquery.
    return DSL.when(lastEnd.isNull().or(lastEnd.eq(stamp)), stamp)
        .when(followsChange, lastEnd)
        .when(stamp.gt(lastEnd), stamp)
        .otherwise(sql.dialect().latest(List.of(seenAt(), lastEnd)));
  }

  /** {@code from} is given the columns that are copied from the rows. */
  private void insert(
      Part part,
      Map<String, Field<?>> ownValues,
      Function<List<Column>, Table<?>> from,
      Condition which) {
    List<Column> copied = all.copiedColumns().stream().filter(part.columns()::contains).toList();
    Map<String, Field<?>> values = new LinkedHashMap<>(ownValues);
    values.put(part.get(Column.SYNCED_AT).name(), sql.timestamp(Instant.now()));
    copied.forEach(column -> values.put(column.name(), all.inRow(column.name())));
    send(
        List.of(
            sql.text(
                DSL.insertInto(
                        sql.table(part.name()), values.keySet().stream().map(Sql::column).toList())
                    .select(DSL.select(values.values()).from(from.apply(copied)).where(which)))));
  }
}
