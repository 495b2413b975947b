package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.Catalog.BlockingIndex;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ColumnNames;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A change to a table's columns that has not been made yet. It never drops or narrows a column. */
public final class TableChange {
  private record Alteration(Column from, Column to) {
    boolean changesType() {
      return !from.type().equals(to.type())
          || (Column.isKey(to.name()) && !Objects.equals(from.declaration(), to.declaration()));
    }
  }

  private final SqlConnection connection;
  private final Catalog catalog;
  private final Ddl ddl;
  private final WideTable wide;
  private final Layout before;
  private final String label;
  private final ColumnNames names;
  private final List<Part> parts;
  private final List<Alteration> alterations = new ArrayList<>();
  private final List<Alteration> moves = new ArrayList<>();
  private final Set<BlockingIndex> detours = new LinkedHashSet<>();
  private final List<String> toIndex = new ArrayList<>();
  private final List<FieldDescription> unfilled = new ArrayList<>();
  private final List<FieldDescription> added = new ArrayList<>();

  public TableChange(SqlConnection connection, Layout before, String label, ColumnNames names) {
    this.names = names;
    this.connection = connection;
    this.catalog = new Catalog(connection);
    this.ddl = new Ddl(connection.sql());
    this.wide = new WideTable(connection);
    this.before = before;
    this.label = label;
    this.parts = new ArrayList<>(before.parts());
  }

  /** The columns that a part has so far; none for one that does not exist yet. */
  public List<Column> columns(int part) {
    return part < parts.size() ? parts.get(part).columns() : List.of();
  }

  /**
   * Adds a column. The index one past the last part starts a new part, which gets the key's column
   * too.
   */
  public void add(int part, Column column) {
    if (part == parts.size()) {
      parts.add(new Part(before.name(), part == 0 ? List.of() : List.of(parts.get(0).key())));
    }
    parts.set(part, parts.get(part).with(column));
  }

  public void alter(Column from, Column to) {
    alterations.add(new Alteration(from, to));
    add(before.parts().indexOf(before.partOf(from.name())), to);
  }

  /**
   * The same, but if the new type would overfill the part's rows, the column moves to a later part.
   * A part of 700 checkboxes has no room for 700 hashes.
   *
   * <p>If a move is interrupted, two parts have the column. The first is the one that counts, so
   * the next change makes the move again.
   */
  public void alterOrMove(Column from, Column to) {
    int source = before.parts().indexOf(before.partOf(from.name()));
    boolean stays =
        from.type().kind() == to.type().kind()
            || wide.hasRoomFor(parts.get(source), to)
            // Its index would be dropped with it.
            || catalog.hasIndex(parts.get(source).name(), from.name());
    if (stays) {
      alter(from, to);
      return;
    }
    List<Integer> later = IntStream.range(source + 1, parts.size()).boxed().toList();
    int destination =
        Stream.concat(
                later.stream().filter(part -> parts.get(part).find(from.name()) != null),
                later.stream().filter(part -> wide.hasRoomFor(parts.get(part), to)))
            .findFirst()
            .orElse(parts.size());
    moves.add(new Alteration(from, to));
    parts.set(source, parts.get(source).without(from));
    add(destination, to);
    Column syncedAt = before.main().find(Column.SYNCED_AT);
    if (syncedAt != null && parts.get(destination).find(Column.SYNCED_AT) == null) {
      add(destination, syncedAt);
    }
  }

  void index(String column) {
    toIndex.add(column);
  }

  void markUnfilled(FieldDescription field) {
    unfilled.add(field);
  }

  void markAdded(FieldDescription field) {
    added.add(field);
    markUnfilled(field);
  }

  /** Fields that have no column so far. */
  public List<FieldDescription> added() {
    return added;
  }

  public Layout after() {
    return wide.named(before, parts);
  }

  /**
   * Fields whose columns will be new, or held their values inexactly, so that old rows must be read
   * again.
   */
  public List<FieldDescription> unfilled() {
    return unfilled;
  }

  /** Whether the field's column will be text although the field is not. */
  public boolean keepsAsText(FieldDescription field) {
    Column column = new Layout(before.name(), parts).find(names.of(field.name()));
    return column != null && column.type().kind().isText() && !field.kind().isText();
  }

  /** Throws, naming the view, if a user's view is in the way. */
  public List<String> statements() {
    Layout after = after();
    List<String> retyped =
        Stream.concat(alterations.stream(), moves.stream())
            .filter(Alteration::changesType)
            .map(alteration -> alteration.from.name())
            .toList();
    retyped.forEach(this::requireNoViewInTheWay);
    List<String> altering =
        alterations.stream().flatMap(alteration -> alterStatements(alteration).stream()).toList();
    List<String> adding = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      Part part = withMovedColumnsAsTheyAre(after.parts().get(i));
      adding.addAll(
          i < before.parts().size()
              ? addColumns(before.parts().get(i), part)
              : ddl.createTable(part, label, 1));
    }
    for (Alteration move : moves) {
      Part source = after.parts().get(before.parts().indexOf(before.partOf(move.from.name())));
      Part destination = after.partOf(move.from.name());
      adding.addAll(wide.move(after, move.from, source, destination));
      adding.addAll(ddl.alterColumn(destination.name(), move.from.type(), move.to));
    }
    for (String column : toIndex) {
      Part part = after.partOf(column);
      adding.addAll(
          ddl.createIndex(
              part.name(),
              catalog.freeIndexName(part.name(), part.get(column).name()),
              List.of(part.get(column))));
    }
    return Stream.of(
            aroundRetypes(Template.BEFORE_ALTER_COLUMN, before),
            wide.withView(before, after, retyped, !moves.isEmpty(), altering, adding),
            aroundRetypes(Template.AFTER_ALTER_COLUMN, after))
        .flatMap(List::stream)
        .toList();
  }

  /** A column moves with its old type, so that it is converted like any other. */
  private Part withMovedColumnsAsTheyAre(Part part) {
    Part result = part;
    for (Alteration move : moves) {
      if (part.find(move.to.name()) != null) {
        result = result.with(move.to.with(move.from.type()));
      }
    }
    return result;
  }

  private List<String> aroundRetypes(Template template, Layout layout) {
    List<String> statements = new ArrayList<>();
    for (Alteration change : alterations) {
      if (change.changesType()) {
        Part part = layout.partOf(change.from.name());
        statements.addAll(ddl.aroundAlterColumn(template, part, change.from.type(), change.to));
      }
    }
    return statements;
  }

  private void requireNoViewInTheWay(String column) {
    List<String> views = wide.viewsInTheWay(before, column);
    if (!views.isEmpty()) {
      throw new Failure(
          Code.UNSAFE_CHANGE,
          "The column %s.%s needs another type, and the database cannot alter it under the view %s."
              .formatted(before.name(), column, String.join(", ", views)),
          "Drop the view, run sync, and create the view again.");
    }
  }

  private List<String> alterStatements(Alteration alteration) {
    String table = before.partOf(alteration.from.name()).name();
    List<BlockingIndex> blocking = catalog.blockingIndexes(table, alteration.to);
    if (!connection.sql().dialect().replacesIndexInTransaction()) {
      detours.addAll(blocking);
    }
    Column to = declared(alteration);
    List<String> statements =
        new ArrayList<>(blocking.stream().map(BlockingIndex::before).toList());
    if (alteration.changesType()) {
      statements.addAll(ddl.alterColumn(table, alteration.from.type(), to));
    }
    if (!alteration.from.nullable()) {
      statements.addAll(ddl.allowNull(table, to));
    }
    blocking.forEach(detour -> statements.addAll(Stream.ofNullable(detour.after()).toList()));
    return statements;
  }

  /** The new column, with what the dialect keeps of the old one's declaration. */
  private Column declared(Alteration alteration) {
    Column to = alteration.to;
    if (to.declaration() != null) {
      return to;
    }
    Sql sql = connection.sql();
    return to.declaredAs(
        sql.dialect()
            .declarationForAlter(alteration.from, to.type(), sql.properties().sql(to.type())));
  }

  private List<String> addColumns(Part existing, Part wanted) {
    return wanted.columns().stream()
        .filter(column -> existing.find(column.name()) == null)
        .flatMap(column -> ddl.addColumn(wanted.name(), column).stream())
        .toList();
  }

  /** Returns false if there was nothing to change. */
  boolean apply() {
    List<String> statements = new ArrayList<>(statements());
    if (statements.isEmpty()) {
      return false;
    }
    OwnedTables owned = new OwnedTables(connection);
    // The list is updated first. MySQL cannot roll DDL back, and after a crash the next run must
    // know which tables are ours.
    connection.atomically(
        () -> {
          if (!before.parts().isEmpty() && !before.main().hasOwnColumns()) {
            // Another tool's table is about to get the columns by which ours are known.
            owned.remove(before.main().name());
          }
          wide.claimNewNames(before, after());
        });
    // DuckDB counts an index as gone only once its drop is committed, so it cannot be put back in
    // the same transaction.
    for (BlockingIndex detour : detours) {
      String putBack = detour.after();
      if (putBack != null) {
        statements.removeAll(List.of(detour.before(), putBack));
        connection.atomically(
            () -> {
              OwnIndexes.USERS_INDEX.put(before.name(), putBack, putBack, connection);
              connection.execute(detour.before());
            });
        connection.commit();
      }
    }
    try {
      connection.atomically(() -> connection.execute(statements));
    } catch (DatabaseFailure e) {
      throw e.markedAsAlter();
    }
    connection.commit();
    OwnIndexes.restoreUsersIndexes(before.name(), connection);
    return true;
  }
}
