package io.sfmirror.takeover;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Follower;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.ToolColumn;
import io.sfmirror.database.schema.ToolColumn.Meaning;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Batches;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Sets another tool's columns in the rows that a commit has written. It is a statement after the
 * merge, and no part of it, so that it works with a user's own merge template too.
 */
final class ToolColumnWriter implements Follower {
  // More rows than this are found by their _synced_at, which scans the table.
  private static final int FEW_ROWS = Batches.IDS_PER_STATEMENT;

  private final ObjectTable table;
  private final Sql sql;
  private final List<ToolColumn> columns;
  private final Instant lastRun;

  // Of the commit that is under way.
  private Instant began = Instant.EPOCH;
  private List<String> aboutToBeFlagged = List.of();

  ToolColumnWriter(ObjectTable table, @Nullable Checkpoint checkpoint) {
    this.table = table;
    this.sql = table.connection().sql();
    this.columns =
        ToolColumn.allIn(table.layout()).stream().filter(ToolColumnWriter::canBeWritten).toList();
    this.lastRun =
        checkpoint == null || checkpoint.position() == null
            ? Instant.EPOCH
            : checkpoint.position().syncedAt();
  }

  /** A row's own id gets the record's Id, which a column of UUIDs would refuse. */
  private static boolean canBeWritten(ToolColumn tool) {
    return tool.meaning() == Meaning.ROW_ID ? tool.takesIds() : !tool.datesVersions();
  }

  List<String> columnNames() {
    return columns.stream().map(tool -> tool.column().name()).toList();
  }

  @Override
  public String name() {
    return "columns of another tool";
  }

  @Override
  public List<String> ownColumns(List<String> blobFields) {
    return columnNames();
  }

  @Override
  public void beforeMerge(Merge merge) {
    began = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    if (merge.rowsToNote() == null && table.spec().deletes().flagsRows()) {
      aboutToBeFlagged = firstOf(merge.rowsAboutToChange());
    }
  }

  @Override
  public void afterMerge(Merge merge) {
    unmark(merge.changes().upserts().live());
    if (merge.rowsToNote() != null) {
      // Without transactions, a run may have died between its merge and this statement.
      keepUp(writtenSince(lastRun).and(isBehind()));
      return;
    }
    List<String> written = new ArrayList<>(aboutToBeFlagged);
    written.addAll(firstOf(merge.changedRows()));
    if (written.size() > FEW_ROWS) {
      keepUp(writtenSince(began));
    } else if (!written.isEmpty()) {
      keepUp(id().in(written).and(writtenSince(began)));
    }
  }

  /** For all rows that sfmirror has ever written. */
  @Override
  public void afterLoad() {
    keepUp(writtenSince(Instant.EPOCH));
  }

  private static List<String> firstOf(List<IdSet> sets) {
    return sets.stream().flatMap(ids -> ids.first(FEW_ROWS + 1).stream()).toList();
  }

  private Field<Object> id() {
    return Sql.column(table.layout().main().id());
  }

  private static Field<Object> syncedAt(Part part) {
    return Sql.column(part.get(Column.SYNCED_AT).name());
  }

  private Condition writtenSince(Instant time) {
    Condition written = syncedAt(table.layout().main()).ge(sql.timestamp(time));
    for (Part part : table.layout().others()) {
      written =
          written.or(
              id().in(
                      DSL.select(Sql.column(part.id()))
                          .from(sql.table(part.name()))
                          .where(syncedAt(part).ge(sql.timestamp(time)))));
    }
    return written;
  }

  /** Spares the rows whose sync time shows that an earlier commit has kept them up. */
  private Condition isBehind() {
    return columns.stream()
        .filter(
            tool ->
                tool.meaning() == Meaning.SYNCED_AT
                    && tool.column().type().kind() == ValueKind.DATETIME)
        .map(ToolColumnWriter::field)
        .map(time -> time.isNull().or(time.lt(syncedAt(table.layout().main()))))
        .findFirst()
        .orElse(DSL.noCondition());
  }

  private static Field<Object> field(ToolColumn tool) {
    return Sql.column(tool.column().name());
  }

  /**
   * Marks the flagged rows as deleted. It takes no mark away, as a marked row is not flagged until
   * a reconcile has confirmed its deletion.
   */
  private void keepUp(Condition rows) {
    Instant now = Instant.now();
    Column deletedAt = table.layout().find(Column.DELETED_AT);
    Condition isFlagged =
        deletedAt == null ? sql.never() : Sql.column(deletedAt.name()).isNotNull();
    Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
    for (ToolColumn tool : columns) {
      Field<Object> stored = field(tool);
      switch (tool.meaning()) {
        case IS_DELETED ->
            values.put(
                stored,
                DSL.when(isFlagged, tool.literal(sql, true).coerce(Object.class))
                    .otherwise(DSL.coalesce(stored, tool.literal(sql, false))));
        case DELETED_AT ->
            values.put(
                stored,
                DSL.when(tool.isMarked(sql, stored), stored)
                    .when(isFlagged, tool.literal(sql, now).coerce(Object.class))
                    .otherwise(stored));
        // A statement of its own, as COALESCE is refused for columns of two collations.
        case ROW_ID -> update(Map.of(stored, id()), rows.and(stored.isNull()));
        default -> values.put(stored, tool.literal(sql, now));
      }
    }
    if (!values.isEmpty()) {
      update(values, rows);
    }
  }

  /**
   * For rows that Salesforce has just delivered: they were undeleted, or the other tool was wrong.
   */
  private void unmark(IdSet delivered) {
    if (table.isMarkedByOtherTool(IdSet.ROW).isEmpty()) {
      return;
    }
    IdSet marked = table.allRows().where(row -> table.isMarkedByOtherTool(row).orElseThrow());
    Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
    for (ToolColumn tool : columns) {
      switch (tool.meaning()) {
        case IS_DELETED -> values.put(field(tool), tool.literal(sql, false));
        case DELETED_AT -> values.put(field(tool), DSL.field("NULL"));
        case SYNCED_AT, LOAD_ID -> values.put(field(tool), tool.literal(sql, Instant.now()));
        default -> {}
      }
    }
    delivered
        .in(marked)
        .forEachPage(
            page -> Batches.of(page, FEW_ROWS).forEach(ids -> update(values, id().in(ids))));
  }

  private void update(Map<Field<?>, Field<?>> values, Condition rows) {
    table
        .connection()
        .execute(
            sql.text(DSL.update(sql.table(table.layout().main().name())).set(values).where(rows)));
  }
}
