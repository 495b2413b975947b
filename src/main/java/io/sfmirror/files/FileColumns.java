package io.sfmirror.files;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.files.ObjectFolder.StoredFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The columns with the path and the SHA-256 of one field's files, in the rows and the versions. */
final class FileColumns {
  /**
   * A row of the table, as far as it concerns its file.
   *
   * @param facts by field name, the values of {@link FileField#facts} that are not null
   */
  record Row(
      boolean isFlagged,
      Map<String, String> facts,
      @Nullable String path,
      @Nullable String sha256) {
    boolean pointsTo(StoredFile file) {
      return file.path().equals(path) && file.sha256().equals(sha256);
    }
  }

  /** A file that a record's row or one of its versions points to. */
  record Pointer(String id, String path, @Nullable String sha256) {}

  private final ObjectTable table;
  private final SqlConnection connection;
  private final Sql sql;
  private final String pathColumn;
  private final String sha256Column;
  private final List<FieldDescription> facts;

  FileColumns(ObjectTable table, String field) {
    this.table = table;
    this.connection = table.connection();
    this.sql = connection.sql();
    this.pathColumn = table.columnNames().of(field);
    this.sha256Column = FileField.sha256Column(field, table.columnNames());
    this.facts =
        FileField.allOf(table.spec()).stream()
            .filter(file -> file.name().equals(field))
            .flatMap(file -> file.facts().stream())
            .toList();
  }

  Map<String, Row> rows(List<String> ids) {
    Map<String, Map<String, String>> values = new HashMap<>();
    List<String> wanted =
        Stream.concat(
                Stream.of(pathColumn, sha256Column, Column.DELETED_AT),
                facts.stream().map(fact -> table.columnNames().of(fact.name())))
            .toList();
    for (Part part : table.layout().parts()) {
      read(part, wanted.stream().filter(column -> part.find(column) != null).toList(), ids)
          .forEach(
              (id, found) -> values.computeIfAbsent(id, absent -> new HashMap<>()).putAll(found));
    }
    Map<String, Row> rows = new HashMap<>();
    values.forEach(
        (id, row) -> {
          Map<String, String> byField = new HashMap<>();
          facts.forEach(
              fact ->
                  byField.compute(
                      fact.name(), (name, absent) -> row.get(table.columnNames().of(name))));
          rows.put(
              id,
              new Row(
                  row.containsKey(Column.DELETED_AT),
                  byField,
                  row.get(pathColumn),
                  row.get(sha256Column)));
        });
    return rows;
  }

  /** By Id and then by column, the values that are not null. */
  private Map<String, Map<String, String>> read(Part part, List<String> columns, List<String> ids) {
    List<Field<?>> selected = new ArrayList<>(List.of(Sql.column(part.id())));
    columns.stream()
        .map(part::get)
        .forEach(
            column ->
                selected.add(
                    column.type().kind().isText()
                        ? Sql.column(column.name())
                        : sql.asText(Sql.column(column.name()))));
    return connection
        .query(
            DSL.select(selected).from(sql.table(part.name())).where(Sql.column(part.id()).in(ids)),
            Integer.MAX_VALUE,
            row -> {
              Map<String, String> values = new HashMap<>();
              for (int i = 0; i < columns.size(); i++) {
                String value = row.getString(i + 2);
                if (value != null) {
                  values.put(columns.get(i), value);
                }
              }
              return Map.entry(row.getString(1), values);
            })
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Points the rows, and any versions, to their files. The caller supplies the transaction. */
  void pointTo(Map<String, StoredFile> files, Optional<RowsTable> history) {
    Map<String, String> paths =
        files.entrySet().stream().collect(toMap(Map.Entry::getKey, file -> file.getValue().path()));
    Map<String, String> hashes =
        files.entrySet().stream()
            .collect(toMap(Map.Entry::getKey, file -> file.getValue().sha256()));
    set(table, sha256Column, hashes, DSL.noCondition());
    set(table, pathColumn, paths, DSL.noCondition());
    history.ifPresent(
        stored -> {
          set(stored, sha256Column, hashes, stored.isCurrent());
          // Ended versions with the same contents get back the path that they lost while the file
          // was missing.
          set(stored, pathColumn, paths, hasSha256(stored, hashes));
        });
  }

  /**
   * Comes before the files are removed or replaced. The rows and their current versions no longer
   * point to them afterwards.
   */
  void clearPaths(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    Optional<RowsTable> history = table.copyTable();
    connection.atomically(
        () -> {
          clear(table, pathColumn, isOf(table, ids));
          clear(table, sha256Column, isOf(table, ids));
          history.ifPresent(
              stored -> {
                clear(stored, pathColumn, isOf(stored, ids).and(stored.isCurrent()));
                clear(stored, sha256Column, isOf(stored, ids).and(stored.isCurrent()));
              });
        });
  }

  /**
   * For files that are missing. The versions keep their SHA-256, which still says what the file
   * was.
   */
  void clearPathsInVersions(List<Pointer> missing) {
    if (!missing.isEmpty()) {
      RowsTable versions = table.copyTable().orElseThrow();
      Field<Object> path = Sql.column(versions.layout().main().get(pathColumn).name());
      clear(
          versions,
          pathColumn,
          isOf(versions, missing.stream().map(Pointer::id).toList())
              .and(path.in(missing.stream().map(Pointer::path).toList())));
    }
  }

  /** For a table that stays when its files go. */
  void clearRows() {
    if (table.layout().find(sha256Column) != null) {
      Stream.of(pathColumn, sha256Column)
          .forEach(column -> clear(table, column, DSL.noCondition()));
    }
  }

  /** Removes every path and SHA-256 from the rows' versions. */
  void clearVersions() {
    table
        .copyTable()
        .ifPresent(
            stored ->
                Stream.of(pathColumn, sha256Column)
                    .forEach(column -> clear(stored, column, DSL.noCondition())));
  }

  /** Where these records' rows point to. */
  List<Pointer> inRows(Collection<String> ids) {
    return ids.isEmpty() ? List.of() : pointers(table, isOf(table, ids));
  }

  /** Where their versions point to. */
  List<Pointer> inVersions(Collection<String> ids) {
    return ids.isEmpty()
        ? List.of()
        : table.copyTable().map(stored -> pointers(stored, isOf(stored, ids))).orElse(List.of());
  }

  /** The records of those of these versions that point to a file. */
  List<String> recordsWithFiles(IdSet versions) {
    return table.copyTable().stream()
        .flatMap(
            stored ->
                pointers(
                    stored,
                    DSL.condition(
                        "{0} IN ({1})",
                        Sql.column(stored.layout().main().id()), versions.selectIds()))
                    .stream())
        .map(Pointer::id)
        .distinct()
        .toList();
  }

  /** The records that have only ended versions, of which some point to a file. */
  IdSet deletedWithFiles() {
    RowsTable stored =
        table.copyTable().filter(found -> found.layout().find(pathColumn) != null).orElse(null);
    if (stored == null) {
      return IdSet.none(connection);
    }
    IdSet records =
        IdSet.ofTable(connection, stored.layout().main().name(), idIn(stored).getName());
    // isCurrent has no alias, so it is about the innermost query's rows.
    return records
        .where(row -> Sql.column(row, stored.layout().main().get(pathColumn).name()).isNotNull())
        .notIn(records.where(row -> stored.isCurrent()));
  }

  private List<Pointer> pointers(RowsTable rows, Condition which) {
    Column path = rows.layout().find(pathColumn);
    // Without the second column, the first is another tool's.
    if (path == null || rows.layout().find(sha256Column) == null) {
      return List.of();
    }
    Part main = rows.layout().main();
    Field<String> pathField = Sql.textColumn(path.name());
    return connection.query(
        DSL.selectDistinct(idIn(rows), pathField, Sql.textColumn(main.get(sha256Column).name()))
            .from(sql.table(main.name()))
            .where(which, pathField.isNotNull()),
        Integer.MAX_VALUE,
        row -> new Pointer(row.getString(1), row.getString(2), row.getString(3)));
  }

  private static Field<String> idIn(RowsTable rows) {
    return Sql.textColumn(rows.layout().main().get(Column.ID).name());
  }

  private Condition isOf(RowsTable rows, Collection<String> ids) {
    return rows.exists() ? idIn(rows).in(ids) : sql.never();
  }

  private Condition hasSha256(RowsTable stored, Map<String, String> byId) {
    Column column = stored.layout().main().find(sha256Column);
    return column == null
        ? sql.never()
        : Sql.textColumn(column.name()).eq(DSL.choose(idIn(stored)).mapValues(byId));
  }

  private void set(RowsTable rows, String column, Map<String, String> byId, Condition which) {
    update(
        rows, column, DSL.choose(idIn(rows)).mapValues(byId), isOf(rows, byId.keySet()).and(which));
  }

  private void clear(RowsTable rows, String column, Condition which) {
    Column found = rows.layout().find(column);
    if (found != null) {
      update(rows, column, DSL.field("NULL"), which.and(Sql.column(found.name()).isNotNull()));
    }
  }

  /** The columns for files are always in the main part. */
  private void update(RowsTable rows, String column, Field<?> value, Condition which) {
    Part main = rows.layout().main();
    if (main.find(column) != null) {
      Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
      values.put(Sql.column(main.get(column).name()), value);
      values.put(Sql.column(main.get(Column.SYNCED_AT).name()), sql.timestamp(Instant.now()));
      connection.execute(sql.text(DSL.update(sql.table(main.name())).set(values).where(which)));
    }
  }
}
