package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DialectProperties;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.AddedColumn;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.TableSpec;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out which columns an object's tables need to hold its fields. It never drops or narrows
 * one.
 */
public final class ColumnDesign {
  // Enough for any number, date or boolean as text.
  public static final int LONGEST_VALUE_AS_TEXT = 255;

  private final SqlConnection connection;
  private final TableSpec spec;
  private final Layout layout;
  private final Names names;
  private final ColumnNames columns;
  private final DialectProperties types;
  private final TableChange change;

  ColumnDesign(SqlConnection connection, TableSpec spec, Layout layout) {
    this.connection = connection;
    this.spec = spec;
    this.layout = layout;
    this.names = connection.sql().names();
    this.columns = spec.columns().fittedTo(layout.columnNames());
    this.types = connection.sql().properties();
    this.change = new TableChange(connection, layout, spec.label(), columns);
  }

  /** {@link RowsTable#alignment} explains {@code takenOver} and {@code newIndexes}. */
  TableChange design(boolean takenOver, List<FieldDescription> newIndexes) {
    List<FieldDescription> added = new ArrayList<>();
    for (FieldDescription field : spec.fields()) {
      Column column = layout.find(columns.of(field.name()));
      if (column == null) {
        added.add(field);
      } else if (takenOver && holdsDatesAsTimes(column, field)) {
        change.alter(
            column, new Column(column.name(), types.widest(ValueKind.DATE), field.label()));
        change.markUnfilled(field);
      } else if (!field.is(Column.ID)
          && (adjust(field, column) || (takenOver && mayBeWrong(column, field)))) {
        change.markUnfilled(field);
      }
    }
    addColumns(added);
    spec.addedColumns().forEach(this::addIfMissing);
    addOwnColumns();
    for (FieldDescription field : OwnIndexes.wanted(spec, connection.sql())) {
      String column = columns.of(field.name());
      if (added.contains(field)
          || ((takenOver || newIndexes.contains(field)) && lacksIndex(column))) {
        change.index(column);
      }
    }
    return change;
  }

  /** One that a direct load has dropped does not count: {@link OwnIndexes} builds that. */
  private boolean lacksIndex(String column) {
    OwnedTables owned = new OwnedTables(connection);
    return !new Catalog(connection).hasIndex(layout.partOf(column).name(), column)
        && !(owned.exists() && !OwnIndexes.PENDING.of(spec.name(), connection).isEmpty());
  }

  /** Widens the column if the field needs it. Returns whether its values have to be read again. */
  private boolean adjust(FieldDescription field, Column column) {
    ColumnType now = column.type();
    ValueKind kind = field.kind();
    List<Column> neighbours = change.columns(layout.parts().indexOf(layout.partOf(column.name())));
    boolean sameFamily = now.isComparableTo(types.widest(kind));
    boolean becomesText = !sameFamily && !(now.kind().isText() && now.exact());
    ColumnType wanted = now;
    if (becomesText) {
      // Text holds both the old values and the new. Once refilled, the column gets the field's own
      // type.
      wanted =
          types.textOf(kind.isText() ? field.storedLength() : LONGEST_VALUE_AS_TEXT, neighbours);
    } else if (!now.exact()) {
      boolean hasLength = kind.isText() && now.size() > 0;
      wanted =
          hasLength
              ? types.textOf(Math.max(now.size(), field.storedLength()), neighbours)
              : types.widest(now.kind());
    } else if (kind.isText() && field.storedLength() > now.size()) {
      wanted = types.textOf(field.storedLength(), neighbours);
    } else if (kind == ValueKind.DECIMAL && now.kind() == ValueKind.INTEGER) {
      wanted = types.widest(kind);
    }
    if (!wanted.equals(now) || !column.nullable()) {
      change.alterOrMove(column, new Column(column.name(), wanted, field.label()));
    }
    return becomesText || !now.exact();
  }

  /**
   * Stitch stores a date as midnight in UTC. Such a column can become one of dates at once. By way
   * of text it could not, as no back-fill reaches the deleted rows.
   */
  private boolean holdsDatesAsTimes(Column column, FieldDescription field) {
    if (field.kind() != ValueKind.DATE || column.type().kind() != ValueKind.DATETIME) {
      return false;
    }
    return layout
        .partOf(column.name())
        .ids(connection)
        .where(
            row -> connection.sql().asText(Sql.column(row, column.name())).notLike("% 00:00:00%"))
        .isEmpty();
  }

  /**
   * Of two columns for one field, such as tier_c and tier__c, either may be the one that has gone
   * stale.
   */
  private boolean mayBeWrong(Column column, FieldDescription field) {
    return mayHaveCut(column.type(), field)
        || columns.isAmbiguous(field.name())
        || layout.columnNames().stream()
            .anyMatch(
                other -> !column.is(other) && ColumnNames.hasSameLetters(other, field.name()));
  }

  /**
   * Whatever filled a column this narrow may have cut or rounded values to fit: 1.23456 is 1.23 in
   * DECIMAL(18,2).
   */
  private boolean mayHaveCut(ColumnType type, FieldDescription field) {
    return field.kind().isText()
        ? type.size() < field.storedLength()
        : field.kind() == ValueKind.DECIMAL
            && type.scale() < types.widest(ValueKind.DECIMAL).scale();
  }

  private void addColumns(List<FieldDescription> added) {
    List<Integer> parts =
        new WideTable(connection)
            .place(
                change.after(),
                added,
                FieldDescription::kind,
                field ->
                    field.is(Column.ID)
                        || field.is(TableSpec.IS_DELETED)
                        || spec.changeFields().all().contains(field));
    for (int i = 0; i < added.size(); i++) {
      FieldDescription field = added.get(i);
      ColumnType type =
          field.kind() == ValueKind.TEXT
              ? types.textOf(field.storedLength(), change.columns(parts.get(i)))
              : types.widest(field.kind());
      change.add(parts.get(i), new Column(columns.of(field.name()), type, field.label()));
      change.markAdded(field);
    }
  }

  private void addIfMissing(AddedColumn column) {
    String name = column.nameIn(columns);
    if (layout.find(name) == null) {
      change.add(
          0, new Column(name, types.textOf(column.length(), change.columns(0)), column.comment()));
    }
  }

  private void addOwnColumns() {
    for (int part = 0; !change.columns(part).isEmpty(); part++) {
      addOwn(part, Column.SYNCED_AT, ValueKind.DATETIME, "When sfmirror last changed the row");
    }
    addOwn(
        0,
        Column.EXACT,
        ValueKind.TEXT,
        "JSON: the exact text of numbers that their columns cannot hold");
    if (spec.deletes().flagsRows()) {
      addOwn(
          0,
          Column.DELETED_AT,
          ValueKind.DATETIME,
          "When the row was deleted in Salesforce, or found to be gone");
    }
  }

  private void addOwn(int part, String name, ValueKind kind, String comment) {
    if (change.columns(part).stream().noneMatch(column -> column.is(name))) {
      change.add(part, new Column(names.of(name), types.widest(kind), comment));
    }
  }
}
