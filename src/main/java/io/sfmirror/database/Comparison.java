package io.sfmirror.database;

import static java.util.stream.Collectors.joining;

import io.sfmirror.report.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

  /**
   * The first part beside its target. Other parts give only the Ids that differ, as a join may have
   * few columns.
   */
  private IdSet joined() {
    if (work.ids().isNone()) {
      return IdSet.none(session);
    }
    return new IdSet(
        session,
        id,
        row -> {
          StringBuilder from = new StringBuilder(pair(work.parts().get(0), row));
          for (int i = 1; i < work.parts().size(); i++) {
            String alias = row + "_d" + i;
            String differing =
                side(work.parts().get(i))
                    .where(missingOrDiffers(work.parts().get(i)))
                    .select(alias + "w", alias + "w." + id);
            from.append(leftJoin("(" + differing + ")", alias, row));
          }
          return from.toString();
        },
        List.of());
  }

  private IdSet side(Part part) {
    return new IdSet(session, id, row -> pair(part, row), List.of());
  }

  private String pair(Part part, String row) {
    return sql.table(part.name())
        + " "
        + row
        + leftJoin(sql.table(work.target(part).name()), target(row), row);
  }

  private String leftJoin(String source, String alias, String row) {
    return " LEFT JOIN "
        + source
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

  private static String target(String row) {
    return row + "_t";
  }

  /** For each of the part's columns, the condition that its values differ. */
  private List<String> differences(Part part, String row) {
    return columns(part).stream()
        .map(
            column -> {
              String name = "." + sql.quote(column.name());
              return sql.dialect().differs(row + name, target(row) + name, column.storage());
            })
        .toList();
  }

  private UnaryOperator<String> differs(Part part) {
    return row ->
        columns(part).isEmpty() ? "1 = 0" : "(" + String.join(" OR ", differences(part, row)) + ")";
  }

  private UnaryOperator<String> missingOrDiffers(Part part) {
    return row -> "(" + isMissing(row) + " OR " + differs(part).apply(row) + ")";
  }

  private String differs(String row) {
    return Stream.concat(
            Stream.of(differs(work.parts().get(0)).apply(row)),
            IntStream.range(1, work.parts().size())
                .mapToObj(i -> row + "_d" + i + "." + id + " IS NOT NULL"))
        .collect(joining(" OR ", "(", ")"));
  }

  private String isMissing(String row) {
    return target(row) + "." + id + " IS NULL";
  }

  public IdSet missing() {
    return joined().where(this::isMissing);
  }

  public IdSet different() {
    return joined().where(row -> "NOT " + isMissing(row)).where(this::differs);
  }

  /** The columns in which any of these rows differ. */
  public List<String> differingColumns(IdSet different) {
    List<String> names = new ArrayList<>();
    for (Part part : work.parts()) {
      List<Column> columns = columns(part);
      if (!different.isNone() && !columns.isEmpty()) {
        long[] counts = counts(side(part).in(different), differences(part, "s"));
        IntStream.range(0, counts.length)
            .filter(i -> counts[i] > 0)
            .forEach(i -> names.add(columns.get(i).name()));
      }
    }
    return names.stream().distinct().toList();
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
            : "s" + deletedAt + " IS NOT NULL AND " + target("s") + deletedAt + " IS NULL";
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
        .where(row -> sql.dialect().differs(row + name, target(row) + name, exact.storage()))
        .forEachPage(
            row -> row + name + ", " + target(row) + name,
            row -> {
              Map<String, String> stored = ColumnJson.map(row.getString(3));
              stored.keySet().retainAll(staged);
              return stored.equals(ColumnJson.map(row.getString(2))) ? "" : row.getString(1);
            },
            page -> action.accept(page.stream().filter(found -> !found.isEmpty()).toList()));
  }
}
