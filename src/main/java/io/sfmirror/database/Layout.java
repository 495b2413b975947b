package io.sfmirror.database;

import io.sfmirror.failure.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that hold one object.
 *
 * @param parts none if nothing exists yet; the first has a row for every Id
 * @param wide whether the object's own name is a view over the parts
 * @param viewColumns the view's columns, or none if it is missing
 */
record Layout(String name, List<Part> parts, boolean wide, List<Column> viewColumns) {

  static Layout read(DatabaseSession session, String name) {
    Catalog catalog = new Catalog(session);
    Catalog.Relation relation = catalog.relation(name);
    if (relation == Catalog.Relation.TABLE) {
      return new Layout(name, List.of(catalog.part(name)), false, List.of());
    }
    List<Part> parts = new ArrayList<>();
    if (new Registry(session).role(name) == Registry.Role.VIEW) {
      while (catalog.exists(partName(session.sql(), name, parts.size()))) {
        parts.add(catalog.part(partName(session.sql(), name, parts.size())));
      }
    }
    Part view =
        new Part(
            name, relation == Catalog.Relation.VIEW ? catalog.part(name).columns() : List.of());
    if (relation == Catalog.Relation.VIEW && (parts.isEmpty() || !view.hasOwnColumns())) {
      throw Failure.usage(
          name
              + " is a view that sfmirror did not create. Rename it, or give the object another"
              + " 'table'.");
    }
    return new Layout(name, parts, !parts.isEmpty(), view.columns());
  }

  static String partName(Sql sql, String name, int index) {
    return sql.names().derived(name, "part" + (index + 1));
  }

  Part main() {
    return parts.get(0);
  }

  @Nullable Column find(String column) {
    return parts.stream()
        .flatMap(part -> Stream.ofNullable(part.find(column)))
        .findFirst()
        .orElse(null);
  }

  Part partOf(String column) {
    return parts.stream().filter(part -> part.find(column) != null).findFirst().orElseThrow();
  }
}
