package io.sfmirror.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.objects.Cells;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * The rows of an object's table as a follower. A subclass does the same for a copy of that table.
 */
public class RowsFollower implements Follower {
  protected final ObjectTable table;

  public RowsFollower(ObjectTable table) {
    this.table = table;
  }

  @Override
  public String name() {
    return ROWS;
  }

  /** Empty if that table does not exist. */
  protected Optional<? extends RowsTable> stored() {
    return Optional.of(table).filter(RowsTable::exists);
  }

  @Override
  public Optional<String> place(Predicate<String> isWantedFile) {
    return stored().map(rows -> rows.spec().name());
  }

  @Override
  public List<Removal> removals() {
    return stored().stream().map(this::removalOf).toList();
  }

  private Removal removalOf(RowsTable rows) {
    if (!rows.wasCreatedBySfmirror()) {
      return Removal.staying(name(), rows.spec().name(), "sfmirror did not create it");
    }
    rows.requireNoViews("Drop the view first. Nothing was removed.");
    return Removal.of(name(), rows.spec().name(), rows.allRows().count(), rows::dropTables);
  }

  @Override
  public Optional<IdSet> ids() {
    SqlConnection connection = table.connection();
    return Optional.of(
        stored()
            .map(rows -> IdSet.ofTable(connection, rows.layout().main().name(), idColumn(rows)))
            .orElseGet(() -> IdSet.none(connection)));
  }

  private static String idColumn(RowsTable rows) {
    return rows.layout().main().get(Column.ID).name();
  }

  /** A record that still has a row is judged by that, and not by what its past versions said. */
  @Override
  public Map<String, String> withValues(String field, List<String> values) {
    Map<String, String> found = find(field, (id, value) -> value.in(values));
    if (!found.isEmpty() && stored().filter(rows -> !rows.equals(table)).isPresent()) {
      found.keySet().removeAll(table.allRows().findAll(found.keySet()));
    }
    return found;
  }

  @Override
  public Map<String, String> valuesOf(String field, List<String> ids) {
    return find(field, (id, value) -> id.in(ids));
  }

  private Map<String, String> find(
      String field, BiFunction<Field<Object>, Field<Object>, Condition> ofIdAndValue) {
    Map<String, String> found = new HashMap<>();
    RowsTable rows = stored().orElse(null);
    Column column = rows == null ? null : rows.findColumn(field);
    if (rows == null || column == null) {
      return found;
    }
    Sql sql = table.connection().sql();
    Part main = rows.layout().main();
    Part part = rows.layout().partOf(column.name());
    Table<?> from = sql.table(main.name(), "m");
    if (!part.equals(main)) {
      from =
          from.join(sql.table(part.name(), "p"))
              .on(Sql.column("p", part.id()).eq(Sql.column("m", main.id())));
    }
    Field<Object> id = Sql.column("m", idColumn(rows));
    Field<Object> value = Sql.column(part.equals(main) ? "m" : "p", column.name());
    table
        .connection()
        .query(
            DSL.select(id, value)
                .from(from)
                .where(value.isNotNull(), ofIdAndValue.apply(id, value)),
            Integer.MAX_VALUE,
            row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(row -> found.put(row.getKey(), row.getValue()));
    return found;
  }

  private List<ColumnCells> columnsOf(Cells cells) {
    return stored().stream()
        .flatMap(
            rows ->
                rows.columnsOf(cells.field()).stream()
                    .map(column -> new ColumnCells(table, rows, column.name(), cells.condition())))
        .toList();
  }

  @Override
  public boolean hasValues(Cells cells) {
    return columnsOf(cells).stream()
        .anyMatch(column -> column.anyRow(column.hasValue()) || new ExactNumbers(column).exist());
  }

  @Override
  public boolean hasPlainValues(Cells cells) {
    return columnsOf(cells).stream().anyMatch(column -> column.anyRow(column.hasPlainValue()));
  }

  @Override
  public void erase(List<String> ids) {
    stored()
        .ifPresent(
            rows -> {
              IdSet doomed = rows.allRows().where(row -> Sql.column(row, idColumn(rows)).in(ids));
              if (!doomed.isEmpty()) {
                table
                    .connection()
                    .execute(rows.layout().deleteStatements(table.connection().sql(), doomed));
              }
            });
  }

  @Override
  public void finishErasing(List<String> ids) {
    stored()
        .ifPresent(
            rows -> rows.layout().parts().forEach(part -> refreshStatistics(part, List.of())));
  }

  /** An empty list of columns stands for all of them. */
  private void refreshStatistics(Part part, List<Column> columns) {
    SqlConnection connection = table.connection();
    List<String> statements =
        new Ddl(connection.sql()).refreshStatistics(part.name(), columns, List.of(part.id()));
    if (!statements.isEmpty()) {
      connection.atomically(() -> connection.execute(statements));
    }
  }

  @Override
  public Runnable scrub(Scrub scrub) {
    List<ColumnCells> cleared =
        scrub.cleared().stream().flatMap(cells -> columnsOf(cells).stream()).toList();
    cleared.forEach(ColumnCells::allowNulls);
    cleared.forEach(column -> new ExactNumbers(column).remove());
    Scrub.Hashing hashing = scrub.hashing();
    List<ColumnCells> hashed = hashing == null ? List.of() : columnsOf(hashing.cells());
    List<Runnable> hashUpdates =
        hashed.stream()
            .flatMap(column -> new StagedHashes(column, requireNonNull(hashing)).stage().stream())
            .toList();
    return () -> {
      cleared.stream()
          .collect(groupingBy(ColumnCells::part, LinkedHashMap::new, toList()))
          .forEach(this::clear);
      hashUpdates.forEach(Runnable::run);
      Stream.concat(cleared.stream(), hashed.stream())
          .collect(groupingBy(ColumnCells::part))
          .forEach(
              (part, changed) ->
                  refreshStatistics(
                      part,
                      Stream.concat(
                              changed.stream().map(ColumnCells::column),
                              Stream.ofNullable(part.find(Column.EXACT)))
                          .distinct()
                          .toList()));
    };
  }

  /**
   * One statement for all whole columns of the part, and one for each column that is cleared in
   * some rows.
   */
  private void clear(Part part, List<ColumnCells> cleared) {
    Sql sql = table.connection().sql();
    Map<String, List<ColumnCells>> byStatement = new LinkedHashMap<>();
    for (ColumnCells cells : cleared) {
      String key = cells.condition() == null ? "" : cells.name();
      byStatement.computeIfAbsent(key, absent -> new ArrayList<>()).add(cells);
    }
    for (List<ColumnCells> together : byStatement.values()) {
      Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
      together.forEach(cells -> values.put(Sql.column(cells.name()), DSL.field("NULL")));
      values.put(Sql.column(part.get(Column.SYNCED_AT).name()), sql.timestamp(Instant.now()));
      Condition hasAnyValue = DSL.or(together.stream().map(ColumnCells::hasValue).toList());
      Query update = DSL.update(sql.table(part.name())).set(values).where(hasAnyValue);
      table.connection().execute(sql.text(update));
    }
  }
}
