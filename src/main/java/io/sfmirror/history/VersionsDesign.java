package io.sfmirror.history;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DialectProperties;
import io.sfmirror.database.schema.ColumnDesign;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.TableChange;
import io.sfmirror.database.schema.WideTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.Names;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out which columns a table of versions needs, to hold what its table holds. It never drops
 * or narrows one.
 */
final class VersionsDesign {

  private static final int LONGEST_REASON = 20;

  private final RowsTable target;
  private final Layout layout;
  private final Names names;
  private final DialectProperties types;
  private final TableChange change;

  /** {@code layout} is that of the versions so far. */
  VersionsDesign(RowsTable target, Layout layout) {
    this.target = target;
    this.layout = layout;
    this.names = target.connection().sql().names();
    this.types = target.connection().sql().properties();
    this.change =
        new TableChange(
            target.connection(),
            layout,
            "Versions of " + target.spec().label(),
            target.columnNames());
  }

  /** A column whose values are of another kind than the table's becomes text, which holds both. */
  TableChange change() {
    requireSameSpelling();
    List<Column> added = new ArrayList<>();
    for (Column wanted : wantedColumns()) {
      Column column = layout.find(wanted.name());
      if (column == null) {
        added.add(wanted);
      } else if (!Column.isKey(column.name()) && !column.type().holds(wanted.type())) {
        widen(column, wanted.type());
      } else if (column.is(Column.ID) && cannotBeJoined(column, wanted)) {
        change.alter(column, wanted);
      }
    }
    add(added);
    // Every new part after the main one needs these two columns of its own.
    for (int part = Math.max(1, layout.parts().size()); !change.columns(part).isEmpty(); part++) {
      change.add(part, Part.versionKey(target.connection().sql()));
      change.add(part, target.layout().main().get(Column.SYNCED_AT));
    }
    return change;
  }

  /**
   * After a reload in snake case, each field would have two columns, and privacy rules would reach
   * only one.
   */
  private void requireSameSpelling() {
    for (FieldDescription stamp : target.spec().changeFields().all()) {
      if (layout.find(target.column(stamp).name()) == null
          && layout.columnNames().stream()
              .anyMatch(column -> ColumnNames.hasSameLetters(column, stamp.name()))) {
        throw new Failure(
            Failure.Code.UNUSABLE_TABLE,
            "The columns of " + layout.name() + " were named under another target.identifierCase.",
            "Set that back, rename the columns, or start history anew with init --drop"
                + " --drop-history.");
      }
    }
  }

  private List<Column> wantedColumns() {
    List<Column> wanted =
        new ArrayList<>(
            List.of(Part.versionKey(target.connection().sql()), target.idColumnForJoins()));
    for (Part part : target.layout().parts()) {
      target.loadedColumns(part).stream()
          .filter(
              column ->
                  !column.is(Column.ID) && (part.equals(target.layout().main()) || !column.isOwn()))
          .forEach(wanted::add);
    }
    wanted.add(
        new Column(
            names.of(VersionsTable.VALID_FROM),
            types.widest(ValueKind.DATETIME),
            "When this version began"));
    wanted.add(
        new Column(
            names.of(VersionsTable.VALID_TO),
            types.widest(ValueKind.DATETIME),
            "When it ended; null for the current version"));
    wanted.add(
        new Column(
            names.of(VersionsTable.END_REASON),
            types.textOf(LONGEST_REASON, List.of()),
            "Why it ended: changed, deleted or left filter"));
    return wanted;
  }

  /**
   * As when a table that was taken over has been recreated, with sfmirror's collation. A table that
   * is only planned has no declaration yet.
   */
  private boolean cannotBeJoined(Column ofVersions, Column ofTable) {
    return target.connection().sql().dialect().refusesMixedCollations()
        && ofTable.declaration() != null
        && !ofTable.declaration().equals(ofVersions.declaration());
  }

  private void widen(Column column, ColumnType wanted) {
    ColumnType now = column.type();
    List<Column> neighbours = change.columns(layout.parts().indexOf(layout.partOf(column.name())));
    if (now.kind().isNumber() && wanted.kind().isNumber()) {
      change.alter(column, column.with(types.widest(ValueKind.DECIMAL)));
    } else if (wanted.kind().isText() || !now.kind().isText()) {
      int length =
          Math.max(wanted.kind().isText() ? wanted.size() : 0, ColumnDesign.LONGEST_VALUE_AS_TEXT);
      change.alterOrMove(column, column.with(types.textOf(length, neighbours)));
    }
  }

  private void add(List<Column> added) {
    List<Integer> parts =
        new WideTable(target.connection())
            .place(change.after(), added, column -> column.type().kind(), this::isEssential);
    for (int i = 0; i < added.size(); i++) {
      Column column = added.get(i);
      ColumnType type =
          column.type().kind() == ValueKind.TEXT
              ? types.textOf(column.type().size(), change.columns(parts.get(i)))
              : types.widest(column.type().kind());
      change.add(parts.get(i), Column.isKey(column.name()) ? column : column.with(type));
    }
  }

  private boolean isEssential(Column column) {
    return column.name().startsWith("_")
        || column.is(Column.ID)
        || target.addedColumns().stream().anyMatch(column::is)
        || target.spec().changeFields().all().stream()
            .anyMatch(stamp -> column.is(target.column(stamp).name()));
  }
}
