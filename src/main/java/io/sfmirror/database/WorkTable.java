package io.sfmirror.database;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.RowSink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows staged beside the target, split into the same parts. The tables are created with the first
 * row, so an empty extract costs no DDL.
 */
public final class WorkTable {
  private final DatabaseSession session;
  private final Sql sql;
  private final Intake intake;
  private final String name;
  private final List<FieldDescription> fields;
  private final List<Part> parts = new ArrayList<>();
  private final List<Integer> targetParts = new ArrayList<>();
  private long sequence;
  private long size;
  private boolean tidy = true;

  WorkTable(DatabaseSession session, Intake intake, String name, List<FieldDescription> fields) {
    this.session = session;
    this.sql = session.sql();
    this.intake = intake;
    this.name = name;
    this.fields = fields;
    design();
  }

  private void design() {
    Layout target = intake.table().layout();
    Column targetId = target.main().get(Column.ID);
    // The same collation as the target's key, or joins could not use an index.
    Column id =
        new Column(
            targetId.name(), sql.types().widest(ValueKind.ID), "", true, targetId.declaration());
    Set<String> wanted =
        fields.stream()
            .skip(1)
            .map(field -> intake.table().column(field).name())
            .collect(Collectors.toSet());
    for (int i = 0; i < target.parts().size(); i++) {
      List<Column> columns = new ArrayList<>(List.of(id));
      target.parts().get(i).columns().stream()
          .filter(column -> wanted.contains(column.name()))
          .forEach(column -> columns.add(staged(column)));
      if (i == 0) {
        columns.add(own(target, Column.EXACT, ValueKind.TEXT));
      } else if (columns.size() == 1) {
        continue;
      }
      columns.addAll(
          List.of(
              own(target, Column.DELETED_AT, ValueKind.DATETIME),
              own(target, Column.SEQUENCE, ValueKind.INTEGER)));
      parts.add(new Part(i == 0 ? name : Layout.partName(sql, name, i), columns));
      targetParts.add(i);
    }
  }

  private Column staged(Column column) {
    return column.with(
        column.storage().kind().isText()
            ? column.storage()
            : sql.types().widest(column.storage().kind()));
  }

  private Column own(Layout target, String column, ValueKind kind) {
    Column existing = target.find(column);
    return new Column(
        existing == null ? sql.names().of(column) : existing.name(), sql.types().widest(kind), "");
  }

  List<Part> parts() {
    return parts;
  }

  /** The part of the target that a part of this table belongs to. */
  Part target(Part part) {
    return intake.table().layout().parts().get(targetParts.get(parts.indexOf(part)));
  }

  /**
   * Whether a staged row has all that a row of the target's part needs, so that it may be inserted.
   */
  boolean fillsRowsOf(Part part) {
    return fields.equals(intake.table().spec().fields())
        || (parts.indexOf(part) > 0
            && intake.table().spec().fields().stream()
                .map(field -> intake.table().column(field).name())
                .allMatch(
                    column -> target(part).find(column) == null || part.find(column) != null));
  }

  boolean exists() {
    return sequence > 0;
  }

  /** Streams an extract of this table's fields in, and returns the number of rows delivered. */
  public long load(Consumer<RowSink> source) {
    // Another work table may have widened a column since.
    fields.stream().skip(1).forEach(this::follow);
    boolean keepDeleted = intake.table().spec().deletes() != DeleteMode.IGNORE;
    return new RowPipeline(session, intake, fields, new Staged())
        .run(source, keepDeleted, sequence);
  }

  /** For a table of Ids alone. */
  public void add(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    Batch batch = sql.dialect().batch(name, parts.get(0).columns());
    long next = sequence;
    for (String id : ids) {
      batch.add(new @Nullable String[] {id, null, Long.toString(next++)}, new int[] {0, 1, 1, 2});
    }
    new Staged().write(List.of(batch), ids.size());
  }

  private void create() {
    Registry registry = new Registry(session);
    Ddl ddl = new Ddl(sql);
    for (Part part : parts) {
      registry.requireFreeForWork(part.name());
      registry.put(part.name(), Registry.Role.WORK, intake.table().spec().name());
      Stream.concat(
              ddl.dropTable(part.name()).stream(),
              ddl
                  .createWorkTable(part, new Catalog(session).freeIndexName(part.name(), "id"))
                  .stream())
          .forEach(session::execute);
    }
  }

  /** Checks that every row sent has arrived, and keeps the newest row of each Id. */
  private void tidy() {
    if (tidy) {
      return;
    }
    tidy = true;
    String id = sql.quote(parts.get(0).get(Column.ID).name());
    boolean repeats = false;
    for (Part part : parts) {
      session.run(Template.ANALYZE, Map.of("table", sql.table(part.name()), "id", id));
      long[] counts =
          session
              .query(
                  "SELECT COUNT(*), COUNT(DISTINCT " + id + ") FROM " + sql.table(part.name()),
                  1,
                  row -> new long[] {row.getLong(1), row.getLong(2)})
              .get(0);
      if (counts[0] != size) {
        throw new Failure(
            ExitCode.PARTIAL,
            "The work table "
                + part.name()
                + " has "
                + counts[0]
                + " rows instead of "
                + size
                + ", so nothing was merged. Check that nothing else writes to it; the next run"
                + " tries again.");
      }
      repeats = counts[1] < counts[0];
    }
    if (repeats) {
      FieldDescription version = intake.table().spec().version();
      String stamp =
          version != null && fields.contains(version)
              ? sql.quote(intake.table().column(version).name())
              : "";
      size -=
          session.run(
              Template.KEEP_NEWEST,
              Map.of(
                  "table",
                  sql.table(name),
                  "id",
                  id,
                  "sequence",
                  sql.own(Column.SEQUENCE),
                  "stamp",
                  stamp));
      for (Part part : parts.subList(1, parts.size())) {
        String sequenceColumn = sql.own(Column.SEQUENCE);
        session.execute(
            "DELETE FROM "
                + sql.table(part.name())
                + " WHERE NOT EXISTS (SELECT 1 FROM "
                + sql.table(name)
                + " m WHERE m."
                + sequenceColumn
                + " = "
                + sql.table(part.name())
                + "."
                + sequenceColumn
                + ")");
      }
    }
  }

  public IdSet ids() {
    tidy();
    return exists() ? IdSet.of(session, parts.get(0)) : IdSet.none(session);
  }

  /** The rows that came from the recycle bin. */
  public IdSet deleted() {
    return ids()
        .where(
            row ->
                row + "." + sql.quote(parts.get(0).get(Column.DELETED_AT).name()) + " IS NOT NULL");
  }

  /** The rows whose value of a datetime field is at or after the time. */
  public IdSet since(FieldDescription field, Instant time) {
    Column column = intake.table().column(field);
    String literal =
        column.storage().kind().isText() ? sql.literal(Values.of(time)) : Sql.timestamp(time);
    return ids().where(row -> row + "." + sql.quote(column.name()) + " >= " + literal);
  }

  public @Nullable Watermark max(FieldDescription field) {
    return exists() ? TargetTable.max(session, parts.get(0), field) : null;
  }

  /** Returns how many rows went. The set must not depend on any part but the first. */
  long remove(IdSet unwanted) {
    long count = unwanted.count();
    if (count > 0) {
      Merger.delete(session, parts, unwanted);
      size -= count;
    }
    return count;
  }

  private final class Staged implements RowPipeline.Destination {
    @Override
    public List<Part> parts() {
      return parts;
    }

    @Override
    public void write(List<Batch> batches, int rows) {
      if (!exists()) {
        create();
      }
      batches.forEach(session::write);
      sequence += rows;
      size += rows;
      tidy = false;
    }

    @Override
    public void widen(FieldDescription field, Storage storage) {
      intake.table().alter(field, storage);
      follow(field);
    }
  }

  /** Gives the field's column the target's present type. */
  private void follow(FieldDescription field) {
    Column wanted = staged(intake.table().column(field));
    for (int i = 0; i < parts.size(); i++) {
      Column column = parts.get(i).find(wanted.name());
      if (column != null && !column.storage().equals(wanted.storage())) {
        if (exists()) {
          new Ddl(sql)
              .alterColumn(parts.get(i).name(), column.storage(), wanted)
              .forEach(session::execute);
        }
        parts.set(i, parts.get(i).with(wanted));
      }
    }
  }
}
