package io.sfmirror.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.history.Versions.End;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads the versions that some records had at one time, and those that they have now. */
record StoredVersions(VersionsTable table, Instant time) {
  /**
   * One version.
   *
   * @param end null for a current one
   * @param texts by column name, the values that are not null, as the database spells them
   */
  record Version(String id, @Nullable Instant end, Map<String, String> texts) {}

  private Sql sql() {
    return table.connection().sql();
  }

  private Field<Object> column(String row, String name) {
    return Sql.column(row, table.layout().main().get(name).name());
  }

  private Condition coversTime(String row) {
    Field<Object> end = column(row, VersionsTable.VALID_TO);
    return column(row, VersionsTable.VALID_FROM)
        .le(sql().timestamp(time))
        .and(end.isNull().or(end.gt(sql().timestamp(time))));
  }

  private Condition isCurrent(String row) {
    return column(row, VersionsTable.VALID_TO).isNull();
  }

  private IdSet records(Function<String, Condition> withVersion) {
    Part main = table.layout().main();
    return IdSet.ofTable(table.connection(), main.name(), main.get(Column.ID).name())
        .where(withVersion);
  }

  /** The records that existed at the time. */
  IdSet existing() {
    return records(this::coversTime);
  }

  /** Those of them that still exist, and have had another version since. */
  IdSet withLaterVersion() {
    return existing().where(row -> isCurrent(row).not()).in(records(this::isCurrent));
  }

  /** Those of them whose last version was ended by a delete, as opposed to {@code where}. */
  IdSet deletedSince() {
    IdSet lastVersionIsDeleted =
        records(
            row ->
                column(row, VersionsTable.END_REASON)
                    .eq(End.DELETED.stored())
                    .andNotExists(
                        DSL.select(DSL.inline(1))
                            .from(sql().table(table.layout().main().name(), "later"))
                            .where(
                                column("later", Column.ID).eq(column(row, Column.ID)),
                                column("later", VersionsTable.VALID_FROM)
                                    .gt(column(row, VersionsTable.VALID_FROM)))));
    return existing().in(lastVersionIsDeleted);
  }

  /** By Id. */
  Map<String, Version> atTime(List<String> ids, List<Column> columns) {
    return read(this::coversTime, ids, columns);
  }

  /**
   * The next versions that have the same stamp, as after a repair. Nothing says when their values
   * came to hold.
   */
  Map<String, Version> corrections(List<String> ids, List<Column> columns) {
    Column stamp =
        Stream.of("SystemModstamp", "LastModifiedDate")
            .map(table::findColumn)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (stamp == null || table.layout().main().find(stamp.name()) == null) {
      return Map.of();
    }
    return read(
        row ->
            DSL.exists(
                DSL.select(DSL.inline(1))
                    .from(sql().table(table.layout().main().name(), "earlier"))
                    .where(
                        column("earlier", Column.ID).eq(column(row, Column.ID)),
                        coversTime("earlier"),
                        column("earlier", VersionsTable.VALID_TO)
                            .eq(column(row, VersionsTable.VALID_FROM)),
                        column("earlier", stamp.name()).eq(column(row, stamp.name())))),
        ids,
        columns);
  }

  Map<String, Version> current(List<String> ids, List<Column> columns) {
    return read(this::isCurrent, ids, columns);
  }

  /** One query for each part, as a query may select only so many columns. */
  private Map<String, Version> read(
      Function<String, Condition> which, List<String> ids, List<Column> columns) {
    String row = IdSet.ROW;
    Map<String, Version> byKey = new HashMap<>();
    table
        .connection()
        .query(
            records(which)
                .among(ids)
                .select(
                    row,
                    List.of(
                        column(row, Column.VERSION_ID),
                        column(row, Column.ID),
                        sql().asText(column(row, VersionsTable.VALID_TO)))),
            Integer.MAX_VALUE,
            found -> {
              String end = found.getString(3);
              return Map.entry(
                  found.getString(1),
                  new Version(
                      found.getString(2),
                      end == null ? null : StoredValues.instant(end),
                      new HashMap<>()));
            })
        .forEach(entry -> byKey.put(entry.getKey(), entry.getValue()));
    if (!byKey.isEmpty()) {
      columns.stream()
          .distinct()
          .collect(groupingBy(column -> table.layout().partOf(column.name())))
          .forEach((part, ofPart) -> readValues(part, ofPart, byKey));
    }
    return byKey.values().stream().collect(toMap(Version::id, version -> version));
  }

  private void readValues(Part part, List<Column> columns, Map<String, Version> byKey) {
    List<Field<?>> selected = new ArrayList<>(List.of(Sql.column(part.id())));
    columns.forEach(
        column ->
            selected.add(
                StoredValues.selected(sql(), column.name(), column.type().kind())
                    .as("c" + selected.size())));
    table
        .connection()
        .query(
            DSL.select(selected)
                .from(sql().table(part.name()))
                .where(Sql.column(part.id()).in(byKey.keySet())),
            Integer.MAX_VALUE,
            found -> {
              Map<String, String> texts = requireNonNull(byKey.get(found.getString(1))).texts();
              for (int i = 0; i < columns.size(); i++) {
                String text = found.getString(i + 2);
                if (text != null) {
                  texts.put(columns.get(i).name(), text);
                }
              }
              return true;
            });
  }
}
