package io.sfmirror.target.jdbc;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.files.StoredFile;
import io.sfmirror.report.FileCounts;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.FileQueue;
import io.sfmirror.target.FileQueue.Entry;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.merge.JdbcVersions;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.schema.VersionsTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.FilesTables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Keeps the queue of one field's files, and the two columns by which rows point to them. */
public final class JdbcFileQueue implements FileQueue {
  private final ObjectTable table;
  private final JdbcVersions versions;
  private final SqlConnection connection;
  private final Sql sql;
  private final FilesTables state;
  private final String pathColumn;
  private final String sha256Column;
  private final List<FieldDescription> facts;

  JdbcFileQueue(ObjectTable table, JdbcVersions versions, String field) {
    this.table = table;
    this.versions = versions;
    this.connection = table.connection();
    this.sql = connection.sql();
    this.state = new FilesTables(connection, table.spec().name(), field);
    this.pathColumn = table.columnNames().of(field);
    this.sha256Column = sql.names().sha256Of(pathColumn);
    this.facts =
        table.spec().files().stream()
            .filter(file -> file.name().equals(field))
            .flatMap(file -> file.facts().stream())
            .toList();
  }

  /** Queues the rows that a commit is about to delete or flag. */
  void beforeMerge(ChangeSet changes) {
    changes
        .deletes()
        .forEach(deletes -> state.enqueue(((SqlIdSet) deletes.ids()).in(table.allRows())));
    state.enqueue(((WorkTable) changes.upserts()).deleted().in(table.allRows()));
  }

  /**
   * Queues the staged rows that the merge, which began at {@code start}, has changed. Those that
   * were read again unchanged stay out.
   */
  void afterMerge(ChangeSet changes, Instant start) {
    for (Part part : table.layout().parts()) {
      SqlIdSet written =
          part.ids(connection)
              .where(
                  row ->
                      Sql.column(row, part.get(Column.SYNCED_AT).name()).ge(Sql.timestamp(start)));
      Stream.of(changes.upserts(), changes.columnUpdates())
          .flatMap(Stream::ofNullable)
          .forEach(staged -> state.enqueue(((SqlIdSet) staged.checkedIds()).in(written)));
    }
  }

  @Override
  public void enqueueAll() {
    connection.atomically(
        () -> {
          state.uncheckAll();
          enqueue(table.allRows());
          // A directory that is back in use may have files from before an erasure.
          enqueue(new ErasuresTable(connection, table.spec().object()).erasedIds());
        });
  }

  @Override
  public void enqueue(List<String> ids) {
    state.uncheck(ids);
    enqueue(table.allRows().among(ids));
  }

  public void enqueue(SqlIdSet ids) {
    state.enqueue(ids);
  }

  @Override
  public IdSet queued() {
    return state.queued();
  }

  @Override
  public IdSet unchecked() {
    return state.unchecked();
  }

  @Override
  public IdSet due(Instant now) {
    return state.due(now);
  }

  @Override
  public List<Entry> entries(List<String> ids) {
    Map<String, Row> rows = rows(ids);
    Map<String, StoredFile> stored = state.find(ids);
    Map<String, Integer> failures = state.failures(ids);
    return ids.stream()
        .map(
            id ->
                new Entry(
                    id,
                    rows.get(id),
                    stored.get(id),
                    failures.containsKey(id),
                    failures.getOrDefault(id, 0)))
        .toList();
  }

  private Map<String, Row> rows(List<String> ids) {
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
                        : Sql.asText(Sql.column(column.name()))));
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

  @Override
  public void markOwed(List<String> ids) {
    if (!ids.isEmpty()) {
      state.markOwed(ids);
    }
  }

  @Override
  public void noteFailure(String id, int failures, Instant retryAt, @Nullable String error) {
    state.noteFailure(id, failures, retryAt, error);
  }

  @Override
  public void dequeue(List<String> ids) {
    if (!ids.isEmpty()) {
      state.dequeue(ids);
    }
  }

  @Override
  public void recordStored(Map<String, StoredFile> files, UnaryOperator<String> pathOfId) {
    if (files.isEmpty()) {
      return;
    }
    Map<String, String> paths = files.keySet().stream().collect(toMap(id -> id, pathOfId));
    Map<String, String> hashes =
        files.entrySet().stream()
            .collect(toMap(Map.Entry::getKey, file -> file.getValue().sha256()));
    Optional<VersionsTable> history =
        table.spec().keepsVersions() ? versions.stored() : Optional.empty();
    connection.atomically(
        () -> {
          state.store(files);
          set(table, sha256Column, hashes, DSL.noCondition());
          set(table, pathColumn, paths, DSL.noCondition());
          history.ifPresent(
              stored -> {
                set(stored, sha256Column, hashes, isCurrent(stored));
                // Ended versions with the same contents get back the path that they lost while the
                // file was missing.
                set(stored, pathColumn, paths, hasSha256(stored, hashes));
              });
          // Last, so that without a transaction, a run that dies here leaves them in the queue.
          state.dequeue(files.keySet());
        });
  }

  /** An ended version keeps its SHA-256, which still says what the file was. */
  @Override
  public void clearPaths(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    Optional<VersionsTable> history = versions.stored();
    connection.atomically(
        () -> {
          clear(table, pathColumn, isOf(table, ids));
          clear(table, sha256Column, isOf(table, ids));
          history.ifPresent(
              stored -> {
                clear(stored, pathColumn, isOf(stored, ids));
                clear(stored, sha256Column, isOf(stored, ids).and(isCurrent(stored)));
              });
        });
  }

  @Override
  public void forgetStored(List<String> ids) {
    if (!ids.isEmpty()) {
      state.forget(ids);
    }
  }

  @Override
  public void clearSha256InVersions() {
    versions.stored().ifPresent(stored -> clear(stored, sha256Column, DSL.noCondition()));
  }

  private static Field<String> idIn(ObjectTable rows) {
    return StateTable.text(rows.layout().main().get(Column.ID).name());
  }

  private static Condition isOf(ObjectTable rows, Collection<String> ids) {
    return rows.exists() ? idIn(rows).in(ids) : DSL.falseCondition();
  }

  private static Condition isCurrent(VersionsTable stored) {
    return Sql.column(stored.layout().main().get(Column.VALID_TO).name()).isNull();
  }

  private Condition hasSha256(VersionsTable stored, Map<String, String> byId) {
    Column column = stored.layout().main().find(sha256Column);
    return column == null
        ? DSL.falseCondition()
        : StateTable.text(column.name()).eq(DSL.choose(idIn(stored)).mapValues(byId));
  }

  private void set(ObjectTable rows, String column, Map<String, String> byId, Condition which) {
    update(
        rows, column, DSL.choose(idIn(rows)).mapValues(byId), isOf(rows, byId.keySet()).and(which));
  }

  private void clear(ObjectTable rows, String column, Condition which) {
    Column found = rows.layout().find(column);
    if (found != null) {
      update(rows, column, DSL.field("NULL"), which.and(Sql.column(found.name()).isNotNull()));
    }
  }

  /** The columns for files are always in the main part. */
  private void update(ObjectTable rows, String column, Field<?> value, Condition which) {
    Part main = rows.layout().main();
    if (main.find(column) != null) {
      Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
      values.put(Sql.column(main.get(column).name()), value);
      values.put(Sql.column(main.get(Column.SYNCED_AT).name()), Sql.timestamp(Instant.now()));
      connection.execute(sql.text(DSL.update(sql.table(main.name())).set(values).where(which)));
    }
  }

  @Override
  public FileCounts counts() {
    return state.counts();
  }

  @Override
  public void enqueueStored() {
    enqueue(state.stored());
  }

  @Override
  public void noteUnreachable(List<String> ids, String error) {
    if (!ids.isEmpty()) {
      state.noteUnreachable(ids, error);
    }
  }

  @Override
  public List<String> unreferenced(List<String> ids) {
    List<SqlIdSet> references = new ArrayList<>(List.of(withPath(table), state.queued()));
    versions.stored().map(this::withPath).ifPresent(references::add);
    Set<String> left = new LinkedHashSet<>(ids);
    references.forEach(
        some -> some.among(List.copyOf(left)).first(Integer.MAX_VALUE).forEach(left::remove));
    return List.copyOf(left);
  }

  private SqlIdSet withPath(ObjectTable rows) {
    Column path = rows.layout().find(pathColumn);
    return path == null
        ? SqlIdSet.none(connection)
        : SqlIdSet.ofTable(connection, rows.layout().main().name(), idIn(rows).getName())
            .where(row -> Sql.column(row, path.name()).isNotNull());
  }

  @Override
  public List<String> erasedAmong(List<String> ids) {
    return new ErasuresTable(connection, table.spec().object())
        .erasedIds()
        .among(ids)
        .first(Integer.MAX_VALUE);
  }
}
