package io.sfmirror.database;

import static java.util.stream.Collectors.joining;

import io.sfmirror.model.Counts;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Staged rows side by side with the target's, column by column. */
public final class Comparison {
  private final DatabaseSession session;
  private final Sql sql;
  private final WorkTable work;
  private final List<String> ownColumns;
  private final String id;

  /** Compares the staged fields, and those of sfmirror's own columns that the target has. */
  Comparison(DatabaseSession session, WorkTable work, List<String> ownColumns) {
    this.session = session;
    this.sql = session.sql();
    this.work = work;
    this.ownColumns = ownColumns;
    this.id = sql.quote(work.parts().get(0).get(Column.ID).name());
  }

  /** The columns that a merge compares and writes. */
  List<Column> columns(Part part) {
    return part.columns().stream()
        .filter(column -> !column.is(Column.ID) && work.target(part).find(column.name()) != null)
        .filter(column -> !column.isOwn() || ownColumns.stream().anyMatch(column::is))
        .toList();
  }

  private IdSet joined() {
    if (work.ids().isNone()) {
      return IdSet.none(session);
    }
    return new IdSet(
        session,
        id,
        row -> {
          StringBuilder from = new StringBuilder(sql.table(work.parts().get(0).name()) + " " + row);
          for (int i = 0; i < work.parts().size(); i++) {
            Part part = work.parts().get(i);
            if (i > 0) {
              from.append(join("JOIN", part, staged(row, i), row));
            }
            from.append(join("LEFT JOIN", work.target(part), target(row, i), row));
          }
          return from.toString();
        },
        List.of());
  }

  private String join(String kind, Part part, String alias, String row) {
    return " "
        + kind
        + " "
        + sql.table(part.name())
        + " "
        + alias
        + " ON "
        + alias
        + "."
        + id
        + " = "
        + row
        + "."
        + id;
  }

  private static String staged(String row, int part) {
    return part == 0 ? row : row + "_w" + part;
  }

  private static String target(String row, int part) {
    return row + "_t" + part;
  }

  /** For each column's name, the condition that its values differ. */
  private Map<String, String> differences(String row) {
    Map<String, String> differences = new LinkedHashMap<>();
    for (int i = 0; i < work.parts().size(); i++) {
      for (Column column : columns(work.parts().get(i))) {
        String name = "." + sql.quote(column.name());
        differences.put(
            column.name(),
            sql.dialect().differs(staged(row, i) + name, target(row, i) + name, column.storage()));
      }
    }
    return differences;
  }

  private String differs(String row) {
    Collection<String> differences = differences(row).values();
    return differences.isEmpty() ? "1 = 0" : "(" + String.join(" OR ", differences) + ")";
  }

  private String isMissing(String row) {
    return target(row, 0) + "." + id + " IS NULL";
  }

  public IdSet missing() {
    return joined().where(this::isMissing);
  }

  public IdSet different() {
    return joined().where(row -> "NOT " + isMissing(row)).where(this::differs);
  }

  /** The columns in which any of these rows differ. */
  public List<String> differingColumns(IdSet different) {
    Map<String, String> differences = differences("s");
    if (different.isNone() || differences.isEmpty()) {
      return List.of();
    }
    List<String> names = List.copyOf(differences.keySet());
    long[] counts = counts(different, List.copyOf(differences.values()));
    return IntStream.range(0, names.size())
        .filter(i -> counts[i] > 0)
        .mapToObj(names::get)
        .toList();
  }

  /** The rows of which the target has a newer version. */
  IdSet stale(Column version) {
    Part main = work.parts().get(0);
    String stamp = "." + sql.quote(version.name());
    return work.ids()
        .where(
            row ->
                "EXISTS (SELECT 1 FROM "
                    + sql.table(work.target(main).name())
                    + " n WHERE n."
                    + id
                    + " = "
                    + row
                    + "."
                    + id
                    + " AND n"
                    + stamp
                    + " > "
                    + row
                    + stamp
                    + ")");
  }

  /** What a merge will do. A row that is about to be flagged counts as deleted, not as updated. */
  Counts preview(boolean skipDeleted) {
    Part main = work.parts().get(0);
    String deletedAt = "." + sql.quote(main.get(Column.DELETED_AT).name());
    IdSet rows = skipDeleted ? joined().where(row -> row + deletedAt + " IS NULL") : joined();
    if (rows.isNone()) {
      return Counts.NONE;
    }
    String present = "NOT " + isMissing("s") + " AND ";
    String flagged =
        skipDeleted
            ? "1 = 0"
            : "s" + deletedAt + " IS NOT NULL AND " + target("s", 0) + deletedAt + " IS NULL";
    long[] counts =
        counts(rows, List.of(isMissing("s"), present + differs("s"), present + flagged));
    return new Counts(0, counts[0], counts[1] - counts[2], counts[2], 0);
  }

  private long[] counts(IdSet rows, List<String> conditions) {
    String sums =
        conditions.stream()
            .map(condition -> "COUNT(CASE WHEN " + condition + " THEN 1 END)")
            .collect(joining(", "));
    return session
        .query(
            rows.select("s", sums),
            1,
            row -> {
              long[] counts = new long[conditions.size()];
              for (int i = 0; i < counts.length; i++) {
                counts[i] = row.getLong(i + 1);
              }
              return counts;
            })
        .get(0);
  }

  /**
   * Finds the rows whose {@code _exact} entries for the staged fields have changed. The other
   * entries of that column are not staged, so such rows have to be read whole.
   */
  public void forEachInexact(Consumer<List<String>> action) {
    Column exact = work.parts().get(0).get(Column.EXACT);
    String name = "." + sql.quote(exact.name());
    List<String> staged =
        work.parts().stream().flatMap(part -> columns(part).stream()).map(Column::name).toList();
    joined()
        .where(row -> "NOT " + isMissing(row))
        .where(row -> sql.dialect().differs(row + name, target(row, 0) + name, exact.storage()))
        .forEachPage(
            row -> row + name + ", " + target(row, 0) + name,
            row -> {
              Map<String, String> stored = Json.map(row.getString(3));
              stored.keySet().retainAll(staged);
              return stored.equals(Json.map(row.getString(2))) ? "" : row.getString(1);
            },
            page -> action.accept(page.stream().filter(found -> !found.isEmpty()).toList()));
  }
}
