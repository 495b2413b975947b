package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.OwnedTables.Role;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.Names;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * All that is special about an object with more columns than a row of the database can hold.
 *
 * <p>Its columns are spread over sf_account__part1, sf_account__part2 and so on, each with the Id
 * as its key, and sf_account is a view that joins them. An object that outgrows its table gets that
 * table as its first part. For any other object, the methods here have nothing to add.
 */
public final class WideTable {
  // Room that every part keeps for sfmirror's own columns, and those that a work table adds.
  private static final List<ValueKind> RESERVED =
      List.of(ValueKind.DATETIME, ValueKind.DATETIME, ValueKind.TEXT, ValueKind.INTEGER);

  private final Sql sql;
  private final Catalog catalog;
  private final OwnedTables owned;
  private final Ddl ddl;

  public WideTable(SqlConnection connection) {
    this(new Catalog(connection));
  }

  WideTable(Catalog catalog) {
    this.sql = catalog.sql;
    this.catalog = catalog;
    this.owned = new OwnedTables(catalog);
    this.ddl = new Ddl(sql);
  }

  public static String partName(Names names, String table, int index) {
    return names.derived(table, "part" + (index + 1));
  }

  private static boolean isWide(Layout layout) {
    return !layout.parts().isEmpty() && !layout.main().name().equals(layout.name());
  }

  private static boolean becomesWide(Layout before, Layout after) {
    return !before.parts().isEmpty() && !isWide(before) && isWide(after);
  }

  /**
   * Finds the table of this name, or the parts under the view of this name. The view itself may
   * have been dropped.
   */
  Layout read(String name) {
    Catalog.Relation relation = catalog.relation(name);
    if (relation == Catalog.Relation.TABLE) {
      return new Layout(name, List.of(catalog.part(name)));
    }
    List<Part> parts = new ArrayList<>();
    boolean listed = owned.isListed(name, Role.VIEW);
    while (listed && catalog.exists(partName(sql.names(), name, parts.size()))) {
      parts.add(catalog.part(partName(sql.names(), name, parts.size())));
    }
    if (relation == Catalog.Relation.VIEW
        && (parts.isEmpty() || !catalog.part(name).hasOwnColumns())) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          name + " is a view that sfmirror did not create.",
          "Rename it, or give the object another 'table'.");
    }
    return new Layout(name, parts);
  }

  /**
   * The index of the part for each new column: the first with room. The essential ones, which
   * statements about whole rows use, go into the main part.
   */
  public <T> List<Integer> place(
      Layout layout, List<T> added, Function<T, ValueKind> kindOf, Predicate<T> essential) {
    List<List<ValueKind>> taken = new ArrayList<>();
    for (Part part : layout.parts().isEmpty() ? List.of(new Part("", List.of())) : layout.parts()) {
      taken.add(kindsIn(part));
    }
    added.stream().filter(essential).forEach(column -> taken.get(0).add(kindOf.apply(column)));
    return added.stream()
        .map(column -> essential.test(column) ? 0 : takeRoom(taken, kindOf.apply(column)))
        .toList();
  }

  private static List<ValueKind> kindsIn(Part part) {
    List<ValueKind> kinds = new ArrayList<>(RESERVED);
    part.columns().stream()
        .filter(column -> !column.isOwn())
        .forEach(column -> kinds.add(column.type().kind()));
    return kinds;
  }

  /** Whether a row of the part fits, with this column added or in place of the one of its name. */
  boolean hasRoomFor(Part part, Column column) {
    return sql.properties().fitsRow(kindsIn(part.with(column)));
  }

  /** Copies a column, which both parts have by now, and drops it from the first. */
  List<String> move(Layout layout, Column column, Part from, Part to) {
    Field<Object> key = Sql.column("m", layout.main().id());
    String addMissingRows =
        sql.text(
            DSL.insertInto(
                    sql.table(to.name()),
                    List.of(Sql.column(to.id()), Sql.column(to.get(Column.SYNCED_AT).name())))
                .select(
                    DSL.select(List.of(key, sql.timestamp(Instant.now())))
                        .from(sql.table(layout.main().name(), "m"))
                        .whereNotExists(
                            DSL.select(DSL.inline(1))
                                .from(sql.table(to.name(), "p"))
                                .where(Sql.column("p", to.id()).eq(key)))));
    return Stream.of(
            List.of(addMissingRows),
            to.updateStatements(sql, sql.quotedTable(from.name()), List.of(column)),
            ddl.dropColumn(from.name(), column))
        .flatMap(List::stream)
        .toList();
  }

  private int takeRoom(List<List<ValueKind>> parts, ValueKind kind) {
    for (int i = 0; i < parts.size(); i++) {
      List<ValueKind> kinds = parts.get(i);
      kinds.add(kind);
      if (sql.properties().fitsRow(kinds)) {
        return i;
      }
      kinds.remove(kinds.size() - 1);
    }
    parts.add(new ArrayList<>(RESERVED));
    parts.get(parts.size() - 1).addAll(List.of(ValueKind.ID, kind));
    return parts.size() - 1;
  }

  /** Gives the changed parts their names. */
  Layout named(Layout before, List<Part> parts) {
    boolean wide = isWide(before) || parts.size() > 1;
    List<Part> named = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      String name = wide ? partName(sql.names(), before.name(), i) : before.name();
      named.add(new Part(name, parts.get(i).columns()));
    }
    return new Layout(before.name(), named);
  }

  /**
   * The users' views that keep the column from being altered. Our own view can be dropped, unless
   * theirs are built on it.
   */
  List<String> viewsInTheWay(Layout layout, String column) {
    List<String> views = new ArrayList<>(catalog.views(layout.partOf(column).name(), column));
    if (isWide(layout) && views.remove(layout.name())) {
      views.addAll(catalog.views(layout.name(), null));
    }
    return views;
  }

  /**
   * Puts the statements that alter columns and those that add them in order, together with any that
   * the view needs. Whoever could read the table can read the view that takes its name.
   */
  List<String> withView(
      Layout before,
      Layout after,
      List<String> retyped,
      boolean movesColumns,
      List<String> altering,
      List<String> adding) {
    if (!isWide(after)) {
      return Stream.concat(altering.stream(), adding.stream()).toList();
    }
    String name = before.name();
    for (Part part : after.parts().subList(before.parts().size(), after.parts().size())) {
      if (catalog.exists(part.name()) && !owned.isListed(part.name(), Role.TARGET)) {
        throw new Failure(
            Code.UNUSABLE_TABLE,
            "The object is too wide for one table, and the name "
                + part.name()
                + " for a part of it is taken.",
            "Rename that table.");
      }
    }
    List<Column> shown = isWide(before) ? catalog.columns(name) : List.of();
    boolean dropsView =
        isWide(before)
            && (movesColumns
                || retyped.stream()
                    .anyMatch(
                        column ->
                            catalog.views(before.partOf(column).name(), column).contains(name)));
    // If there are too many columns for a view, it has only those that readers had before. So a new
    // object gets none.
    Set<String> inView =
        fitsView(after)
            ? columnNames(after)
            : columnNames(
                becomesWide(before, after) ? before.main().columns().stream() : shown.stream());
    inView.retainAll(columnNames(after));
    boolean writesView =
        !inView.isEmpty() && (dropsView || !columnNames(shown.stream()).equals(inView));

    List<String> statements = new ArrayList<>(dropsView ? ddl.dropView(name) : List.of());
    statements.addAll(altering);
    statements.addAll(
        becomesWide(before, after) ? ddl.rename(name, after.main().name()) : List.of());
    statements.addAll(adding);
    statements.addAll(writesView ? createView(after, shown, inView) : List.of());
    statements.addAll(dropsView || becomesWide(before, after) ? catalog.grants(name) : List.of());
    return statements;
  }

  private static Set<String> columnNames(Stream<Column> columns) {
    return columns.map(Column::name).collect(toCollection(HashSet::new));
  }

  private static Set<String> columnNames(Layout layout) {
    return columnNames(layout.parts().stream().flatMap(part -> part.columns().stream()));
  }

  private boolean fitsView(Layout layout) {
    return columnNames(layout).size() <= sql.properties().number("view.columns");
  }

  Optional<String> viewWarning(Layout layout, String object) {
    return !isWide(layout) || fitsView(layout)
        ? Optional.empty()
        : Optional.of(
            "%s needs %s columns in %s, and a view of this database can have only %s, so no view joins them all. They are all kept in its parts; join those on %s: %s."
                .formatted(
                    object,
                    columnNames(layout).size(),
                    layout.name(),
                    sql.properties().number("view.columns"),
                    layout.main().id(),
                    layout.parts().stream().map(Part::name).collect(joining(", "))));
  }

  /** Whether there is a table or view of this name, or the parts of an object that has no view. */
  public static boolean exists(Catalog catalog, String name) {
    return catalog.exists(name)
        || (catalog.exists(partName(catalog.sql.names(), name, 0))
            && new OwnedTables(catalog).isListed(name, Role.VIEW));
  }

  /**
   * Columns that the view already has keep their places, as PostgreSQL demands. A row's _synced_at
   * is the latest of its parts'.
   */
  private List<String> createView(Layout layout, List<Column> shown, Set<String> wanted) {
    String syncedAt = layout.main().get(Column.SYNCED_AT).name();
    Map<String, Field<?>> expressions = new LinkedHashMap<>();
    List<Map<String, String>> joined = new ArrayList<>();
    List<Field<Object>> syncTimes = new ArrayList<>();
    for (Part part : layout.parts()) {
      String alias = "p" + (syncTimes.size() + 1);
      part.columns()
          .forEach(
              column -> expressions.putIfAbsent(column.name(), Sql.column(alias, column.name())));
      joined.add(Map.of("table", sql.quotedTable(part.name()), "alias", alias));
      syncTimes.add(DSL.coalesce(Sql.column(alias, syncedAt), Sql.column("p1", syncedAt)));
    }
    expressions.put(syncedAt, sql.dialect().latest(syncTimes));
    List<Map<String, String>> columns =
        Stream.concat(
                shown.stream().map(Column::name).filter(expressions::containsKey),
                expressions.keySet().stream())
            .distinct()
            .filter(wanted::contains)
            .map(
                column ->
                    Map.of(
                        "name", sql.quote(column),
                        "expression", sql.text(requireNonNull(expressions.get(column)))))
            .toList();
    return sql.render(
        Template.CREATE_VIEW,
        Map.of(
            "view", sql.quotedTable(layout.name()),
            "table", sql.quotedTable(layout.main().name()),
            "id", sql.quote(layout.main().id()),
            "parts", joined.subList(1, joined.size()),
            "columns", columns));
  }

  /**
   * Lists the tables that a change is about to create as ours. A table that becomes the first part
   * is ours only if it was before.
   */
  void claimNewNames(Layout before, Layout after) {
    boolean ownsRenamed = becomesWide(before, after) && owned.isListed(before.name(), Role.TARGET);
    after.parts().stream()
        .skip(ownsRenamed ? 0 : before.parts().size())
        .forEach(part -> owned.add(part.name(), Role.TARGET, before.name()));
    if (isWide(after) && !isWide(before)) {
      owned.add(before.name(), Role.VIEW, before.name());
    }
  }

  /**
   * The view goes first and the last part next, so that an interrupted drop leaves no gap in the
   * numbering.
   */
  List<String> drop(Layout layout) {
    List<String> statements = new ArrayList<>();
    layout.parts().forEach(part -> statements.addAll(0, ddl.dropTable(part.name())));
    statements.addAll(0, isWide(layout) ? ddl.dropView(layout.name()) : List.of());
    return statements;
  }
}
