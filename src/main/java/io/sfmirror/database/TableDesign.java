package io.sfmirror.database;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out how an object's tables must change to hold its fields. It never drops or narrows a
 * column.
 */
public final class TableDesign {
  // sfmirror's own columns, and those that a work table adds.
  private static final List<ValueKind> RESERVED =
      List.of(ValueKind.DATETIME, ValueKind.DATETIME, ValueKind.TEXT, ValueKind.INTEGER);
  private static final int LONGEST_SPELLING = 255;

  private final TableSpec spec;
  private final Layout layout;
  private final Names names;
  private final Types types;
  private final TableChange change;
  private final List<FieldDescription> unfilled = new ArrayList<>();

  TableDesign(DatabaseSession session, TableSpec spec, Layout layout, boolean untried) {
    this.spec = spec;
    this.layout = layout;
    this.names = session.sql().names();
    this.types = session.sql().types();
    this.change = new TableChange(session, layout, spec.label());
    List<FieldDescription> added = new ArrayList<>();
    for (FieldDescription field : spec.fields()) {
      Column column = layout.find(names.of(field.name()));
      if (column == null) {
        added.add(field);
      } else if (!field.is(Column.ID)) {
        adjust(field, column);
        if (untried && !unfilled.contains(field) && mayHaveCut(column.storage(), field)) {
          unfilled.add(field);
        }
      }
    }
    place(added);
    unfilled.addAll(added);
    addOwnColumns();
    for (FieldDescription stamp : spec.stamps()) {
      String column = names.of(stamp.name());
      if (added.contains(stamp)
          || (untried
              && new Catalog(session)
                  .indexed(layout.partOf(column).name()).stream()
                      .noneMatch(column::equalsIgnoreCase))) {
        change.index(column);
      }
    }
  }

  public List<String> statements() {
    return change.statements();
  }

  /**
   * Fields whose columns will be new, or held values inexactly, so that old rows must be read
   * again.
   */
  public List<FieldDescription> unfilled() {
    return unfilled;
  }

  /** Whether the field's values will be kept as text although they are not. */
  public boolean keepsAsText(FieldDescription field) {
    Column column = change.after().find(names.of(field.name()));
    return column != null && column.storage().kind().isText() && !field.kind().isText();
  }

  TableChange change() {
    return change;
  }

  private void adjust(FieldDescription field, Column column) {
    Storage now = column.storage();
    ValueKind kind = field.kind();
    List<Column> others =
        change.parts().get(layout.parts().indexOf(layout.partOf(column.name()))).columns();
    boolean sameFamily =
        now.kind() == kind
            || (now.kind().isNumber() && kind.isNumber())
            || (now.kind().isText() && kind.isText());
    Storage wanted = now;
    if (!sameFamily && !(now.kind().isText() && now.exact())) {
      // Text holds the old values and the new. Once refilled, the column gets its own type.
      wanted = types.textOf(kind.isText() ? lengthOf(field) : LONGEST_SPELLING, others);
      unfilled.add(field);
    } else if (!now.exact()) {
      wanted = types.widest(now.kind());
      unfilled.add(field);
    } else if (kind.isText() && lengthOf(field) > now.size()) {
      wanted = types.textOf(lengthOf(field), others);
    } else if (kind == ValueKind.DECIMAL && now.kind() == ValueKind.INTEGER) {
      wanted = types.widest(kind);
    }
    if (!wanted.equals(now) || !column.nullable()) {
      change.alter(column, new Column(column.name(), wanted, field.label()));
    }
  }

  /** Whatever filled a column this narrow may have cut or rounded values to fit. */
  private boolean mayHaveCut(Storage storage, FieldDescription field) {
    return field.kind().isText()
        ? storage.size() < lengthOf(field)
        : field.kind() == ValueKind.DECIMAL
            && storage.scale() < types.widest(ValueKind.DECIMAL).scale();
  }

  private static int lengthOf(FieldDescription field) {
    return field.kind() == ValueKind.ID ? Ids.LENGTH : field.length();
  }

  /** Puts each field in the first part with room. */
  private void place(List<FieldDescription> added) {
    List<List<ValueKind>> kinds = new ArrayList<>();
    layout.parts().forEach(part -> kinds.add(withReserve(part.columns())));
    if (kinds.isEmpty()) {
      kinds.add(withReserve(List.of()));
    }
    added.stream().filter(spec::isEssential).forEach(field -> kinds.get(0).add(field.kind()));
    for (FieldDescription field : added) {
      int part = spec.isEssential(field) ? 0 : firstWithRoom(kinds, field.kind());
      if (part == change.parts().size() && part > 0) {
        change.add(part, change.parts().get(0).get(Column.ID));
      }
      List<Column> others =
          part < change.parts().size() ? change.parts().get(part).columns() : List.of();
      Storage storage =
          field.kind() == ValueKind.TEXT
              ? types.textOf(field.length(), others)
              : types.widest(field.kind());
      change.add(part, new Column(names.of(field.name()), storage, field.label()));
    }
  }

  private int firstWithRoom(List<List<ValueKind>> parts, ValueKind kind) {
    for (int i = 0; i < parts.size(); i++) {
      List<ValueKind> kinds = parts.get(i);
      kinds.add(kind);
      if (types.fitsRow(kinds)) {
        return i;
      }
      kinds.remove(kinds.size() - 1);
    }
    List<ValueKind> fresh = withReserve(List.of());
    fresh.addAll(List.of(ValueKind.ID, kind));
    parts.add(fresh);
    return parts.size() - 1;
  }

  private static List<ValueKind> withReserve(List<Column> columns) {
    List<ValueKind> kinds = new ArrayList<>(RESERVED);
    columns.stream()
        .filter(column -> !column.isOwn())
        .forEach(column -> kinds.add(column.storage().kind()));
    return kinds;
  }

  private void addOwnColumns() {
    for (int i = 0; i < change.parts().size(); i++) {
      addOwn(i, Column.SYNCED_AT, ValueKind.DATETIME, "When sfmirror last changed the row");
    }
    addOwn(
        0,
        Column.EXACT,
        ValueKind.TEXT,
        "JSON: the exact text of numbers that their columns cannot hold");
    if (spec.deletes() == DeleteMode.FLAG) {
      addOwn(
          0,
          Column.DELETED_AT,
          ValueKind.DATETIME,
          "When the row was deleted in Salesforce, or found to be gone");
    }
  }

  private void addOwn(int part, String name, ValueKind kind, String comment) {
    if (change.parts().get(part).find(name) == null) {
      change.add(part, new Column(names.of(name), types.widest(kind), comment));
    }
  }
}
