package io.sfmirror.database;

import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers changes to an object's tables, and puts them in an order that spares users' views,
 * indexes and grants.
 */
final class TableChange {
  private record Alteration(int part, Column from, Column to) {}

  private final DatabaseSession session;
  private final Sql sql;
  private final Catalog catalog;
  private final Ddl ddl;
  private final Layout before;
  private final String label;
  private final List<Part> parts;
  private final List<Alteration> alterations = new ArrayList<>();
  private final Set<Catalog.Detour> detours = new LinkedHashSet<>();
  private final List<String> toIndex = new ArrayList<>();

  TableChange(DatabaseSession session, Layout before, String label) {
    this.session = session;
    this.sql = session.sql();
    this.catalog = new Catalog(session);
    this.ddl = new Ddl(sql);
    this.before = before;
    this.label = label;
    this.parts = new ArrayList<>(before.parts());
  }

  List<Part> parts() {
    return Collections.unmodifiableList(parts);
  }

  /** Adds a column; the index one past the last part starts a new part. */
  void add(int part, Column column) {
    if (part == parts.size()) {
      parts.add(new Part(before.name(), List.of()));
    }
    parts.set(part, parts.get(part).with(column));
  }

  void alter(Column from, Column to) {
    int part = before.parts().indexOf(before.partOf(from.name()));
    alterations.add(new Alteration(part, from, to));
    add(part, to);
  }

  void index(String column) {
    toIndex.add(column);
  }

  Layout after() {
    boolean wide = before.wide() || parts.size() > 1;
    List<Part> named =
        IntStream.range(0, parts.size())
            .mapToObj(
                i ->
                    new Part(
                        wide ? Layout.partName(sql, before.name(), i) : before.name(),
                        parts.get(i).columns()))
            .toList();
    return new Layout(before.name(), named, wide, before.viewColumns());
  }

  private boolean becomesWide() {
    return !before.wide() && !before.parts().isEmpty() && parts.size() > 1;
  }

  /** Throws, naming the view, if one keeps the column from being altered. */
  boolean needsOwnViewDropped(String column) {
    List<String> views = new ArrayList<>(catalog.views(before.partOf(column).name(), column));
    boolean own = before.wide() && views.remove(before.name());
    if (own) {
      views.addAll(catalog.views(before.name(), null));
    }
    if (!views.isEmpty()) {
      throw new Failure(
          ExitCode.PARTIAL,
          "The column "
              + before.name()
              + "."
              + column
              + " needs another type, and the database cannot alter it under the view "
              + String.join(", ", views)
              + ". Drop the view, run sync, and create the view again.");
    }
    return own;
  }

  List<String> statements() {
    Layout after = after();
    List<String> statements = new ArrayList<>();
    List<String> finishing = new ArrayList<>();
    boolean dropsView = false;
    for (Alteration alteration : alterations) {
      dropsView |= isRetyped(alteration) && needsOwnViewDropped(alteration.from.name());
    }
    if (dropsView || becomesWide()) {
      finishing.addAll(catalog.grants(before.name()));
    }
    if (dropsView) {
      statements.addAll(ddl.dropView(before.name()));
    }
    alterations.forEach(alteration -> statements.addAll(alter(alteration)));
    if (becomesWide()) {
      statements.addAll(ddl.rename(before.name(), after.main().name()));
    }
    for (int i = 0; i < parts.size(); i++) {
      statements.addAll(
          grow(i < before.parts().size() ? before.parts().get(i) : null, after.parts().get(i)));
    }
    for (String column : toIndex) {
      Part part = after.partOf(column);
      statements.addAll(
          ddl.createIndex(
              part.name(),
              catalog.freeIndexName(part.name(), part.get(column).name()),
              List.of(part.get(column))));
    }
    if (after.wide() && (dropsView || !viewIsComplete(after))) {
      statements.addAll(ddl.createView(after.name(), after.parts(), before.viewColumns()));
    }
    statements.addAll(finishing);
    return statements;
  }

  private static boolean isRetyped(Alteration alteration) {
    return !alteration.from.storage().equals(alteration.to.storage());
  }

  private List<String> alter(Alteration alteration) {
    String table = before.parts().get(alteration.part).name();
    List<Catalog.Detour> blocking = catalog.blockingIndexes(table, alteration.to);
    detours.addAll(blocking);
    List<String> statements =
        new ArrayList<>(blocking.stream().map(Catalog.Detour::before).toList());
    if (isRetyped(alteration)) {
      statements.addAll(ddl.alterColumn(table, alteration.from.storage(), alteration.to));
    }
    if (!alteration.from.nullable()) {
      statements.addAll(ddl.allowNull(table, alteration.to));
    }
    blocking.forEach(detour -> statements.addAll(Stream.ofNullable(detour.after()).toList()));
    return statements;
  }

  private List<String> grow(@Nullable Part existing, Part wanted) {
    if (existing == null) {
      if (catalog.exists(wanted.name())
          && !wanted.name().equals(before.name())
          && new Registry(session).role(wanted.name()) != Registry.Role.TARGET) {
        throw Failure.usage(
            "The object is too wide for one table, and the name "
                + wanted.name()
                + " for a part of it is taken. Rename that table.");
      }
      return ddl.createTable(wanted, label, 1);
    }
    return wanted.columns().stream()
        .filter(column -> existing.find(column.name()) == null)
        .flatMap(column -> ddl.addColumn(wanted.name(), column).stream())
        .toList();
  }

  private boolean viewIsComplete(Layout after) {
    Set<String> shown = before.viewColumns().stream().map(Column::name).collect(Collectors.toSet());
    return shown.equals(
        after.parts().stream()
            .flatMap(part -> part.columns().stream())
            .map(Column::name)
            .collect(Collectors.toSet()));
  }

  /**
   * Registers new names first: where DDL cannot be rolled back, the next run then knows what is its
   * own.
   */
  boolean apply() {
    List<String> statements = new ArrayList<>(statements());
    if (statements.isEmpty()) {
      return false;
    }
    Layout after = after();
    Registry registry = new Registry(session);
    if (!before.parts().isEmpty() && !before.main().hasOwnColumns()) {
      // Another table has taken the name, and is about to get the columns by which ours are known.
      registry.remove(before.main().name());
    }
    boolean ownsRenamed = becomesWide() && registry.role(before.name()) == Registry.Role.TARGET;
    session.atomically(
        () -> {
          for (int i = ownsRenamed ? 0 : before.parts().size(); i < parts.size(); i++) {
            registry.put(after.parts().get(i).name(), Registry.Role.TARGET, before.name());
          }
          if (after.wide() && !before.wide()) {
            registry.put(before.name(), Registry.Role.VIEW, before.name());
          }
        });
    // DuckDB counts an index as gone only once its drop is committed. A run that dies still owes
    // it.
    for (Catalog.Detour detour : detours) {
      String owed = detour.after();
      if (owed != null) {
        statements.removeAll(List.of(detour.before(), owed));
        session.atomically(
            () -> {
              registry.owe(before.name(), owed);
              session.execute(detour.before());
            });
        session.commit();
      }
    }
    session.atomically(() -> statements.forEach(session::execute));
    session.commit();
    registry.settle(before.name());
    return true;
  }
}
