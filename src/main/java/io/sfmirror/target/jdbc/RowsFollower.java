package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sfmirror.objects.Cells;
import io.sfmirror.target.Follower;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.Scrub;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.VersionsTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * The rows of an object's table, or of its table of versions, as a follower. Versions are reached
 * even if history has been turned off since.
 *
 * @param stored empty if that table does not exist
 */
record RowsFollower(String name, ObjectTable table, Supplier<Optional<ObjectTable>> stored)
    implements Follower {
  @Override
  public Optional<IdSet> ids() {
    return Optional.of(
        stored
            .get()
            .map(
                rows ->
                    SqlIdSet.ofTable(
                        table.connection(), rows.layout().main().name(), idColumn(rows)))
            .orElseGet(() -> SqlIdSet.none(table.connection())));
  }

  private static String idColumn(ObjectTable rows) {
    return rows.layout().main().get(Column.ID).name();
  }

  /** A record that still has a row is judged by that, and not by what its past versions said. */
  @Override
  public Map<String, String> withValues(String field, List<String> values) {
    Map<String, String> found = find(field, (id, value) -> value.in(values));
    if (!found.isEmpty() && stored.get().filter(VersionsTable.class::isInstance).isPresent()) {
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
    ObjectTable rows = stored.get().orElse(null);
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
    return stored.get().stream()
        .flatMap(
            rows ->
                rows.columnsOf(cells.field()).stream()
                    .map(column -> new ColumnCells(table, rows, column.name(), cells.condition())))
        .toList();
  }

  @Override
  public boolean hasValues(Cells cells) {
    return columnsOf(cells).stream()
        .anyMatch(column -> column.anyRow(column.hasValue()) || column.hasExactNumbers());
  }

  @Override
  public boolean hasPlainValues(Cells cells) {
    return columnsOf(cells).stream().anyMatch(column -> column.anyRow(column.hasPlainValue()));
  }

  @Override
  public void erase(List<String> ids) {
    stored
        .get()
        .ifPresent(
            rows -> {
              SqlIdSet doomed =
                  rows.allRows().where(row -> Sql.column(row, idColumn(rows)).in(ids));
              if (!doomed.first(1).isEmpty()) {
                table
                    .connection()
                    .execute(rows.layout().deleteStatements(table.connection().sql(), doomed));
              }
            });
  }

  @Override
  public void finishErasing(List<String> ids) {
    stored
        .get()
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
    for (List<ColumnCells> together :
        cleared.stream()
            .collect(
                groupingBy(
                    cells -> cells.condition() == null ? "" : cells.name(),
                    LinkedHashMap::new,
                    toList()))
            .values()) {
      Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
      together.forEach(cells -> values.put(Sql.column(cells.name()), DSL.field("NULL")));
      values.put(Sql.column(part.get(Column.SYNCED_AT).name()), Sql.timestamp(Instant.now()));
      table
          .connection()
          .execute(
              sql.text(
                  DSL.update(sql.table(part.name()))
                      .set(values)
                      .where(DSL.or(together.stream().map(ColumnCells::hasValue).toList()))));
    }
  }
}
