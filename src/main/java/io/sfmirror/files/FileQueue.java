package io.sfmirror.files;

import static io.sfmirror.database.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static io.sfmirror.files.FilesTables.CHECKED;
import static io.sfmirror.files.FilesTables.ERROR;
import static io.sfmirror.files.FilesTables.FAILURES;
import static io.sfmirror.files.FilesTables.FIELD;
import static io.sfmirror.files.FilesTables.ID;
import static io.sfmirror.files.FilesTables.RETRY_AT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.files.FileColumns.Pointer;
import io.sfmirror.files.FilesTables.Queued;
import io.sfmirror.files.FilesTables.Stored;
import io.sfmirror.files.ObjectFolder.Found;
import io.sfmirror.files.ObjectFolder.StoredFile;
import io.sfmirror.report.FileCounts;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What the database knows of the files of one base64 field: which are stored, and which rows wait
 * in the queue.
 *
 * <p>{@link FileFollower} has each commit put every row that it changes or deletes into the queue,
 * as unchecked. Checking it shows whether its file is to be downloaded, is to be removed, or is
 * right as it is. Each method here is durable at once.
 */
final class FileQueue {

  /**
   * All that is known of one record's file.
   *
   * @param row null if the table has none
   * @param failures how many downloads in a row have failed
   */
  record Entry(
      String id,
      FileColumns.@Nullable Row row,
      @Nullable StoredFile stored,
      boolean isQueued,
      int failures) {}

  private final ObjectTable table;
  private final String field;
  private final SqlConnection connection;
  private final Sql sql;
  private final FileColumns columns;
  private final StateRows<Queued> queue;
  private final StateRows<Stored> stored;
  private final Condition ours;

  /** Creates its tables if they are missing. */
  static FileQueue of(ObjectTable table, String field) {
    FilesTables.createOnceFor(table);
    return new FileQueue(table, field);
  }

  FileQueue(ObjectTable table, String field) {
    this.table = table;
    this.field = field;
    this.connection = table.connection();
    this.sql = connection.sql();
    this.columns = new FileColumns(table, field);
    this.queue = FilesTables.QUEUE.on(connection);
    this.stored = FilesTables.STORED.on(connection);
    this.ours = TABLE_NAME.eq(table.spec().name()).and(FIELD.eq(field));
  }

  FileColumns columns() {
    return columns;
  }

  /**
   * Queues every row, every erased record and every deleted one that has kept its file, as
   * unchecked.
   */
  void enqueueAll() {
    connection.atomically(
        () -> {
          connection.execute(queue.update().set(CHECKED, false).where(ours));
          enqueue(table.allRows());
          // A directory that is back in use may have files from before an erasure.
          enqueue(table.gate().keptOut());
          enqueue(columns.deletedWithFiles());
        });
  }

  void enqueue(List<String> ids) {
    connection.execute(queue.update().set(CHECKED, false).where(ours, ID.in(ids)));
    enqueue(table.allRows().among(ids));
  }

  /**
   * Queues them as unchecked, whether or not they are in the queue. The set must not be a query of
   * the queue.
   */
  void enqueue(IdSet ids) {
    if (ids.isNone()) {
      return;
    }
    connection.execute(
        queue
            .update()
            .set(CHECKED, false)
            .where(
                ours,
                sql.is(CHECKED, true),
                DSL.condition("{0} IN ({1})", sql.dialect().exactText(ID), ids.selectIds())));
    Table<?> missing = ids.notIn(queued()).selectIds().asTable(DSL.unquotedName("c"));
    Field<?> id = requireNonNull(missing.field(0));
    connection.execute(
        sql.text(
            DSL.insertInto(
                    queue.table(),
                    List.of(TABLE_NAME, FIELD, ID, FORMAT_VERSION, CHECKED, FAILURES))
                .select(
                    DSL.selectDistinct(
                            List.of(
                                DSL.inline(table.spec().name()),
                                DSL.inline(field),
                                id,
                                DSL.inline(StateTable.FORMAT),
                                sql.bool(false),
                                DSL.inline(0L)))
                        .from(missing)
                        // Something else may have put a row into the table whose key is no Id.
                        .where(sql.length(id.coerce(String.class)).le(Ids.LENGTH)))));
  }

  IdSet queued() {
    return ofThisField(queue.idsOf(table.spec().name()));
  }

  private IdSet ofThisField(IdSet ids) {
    return ids.where(row -> Sql.column(row, FIELD.getName()).eq(field));
  }

  IdSet unchecked() {
    return queued().where(row -> sql.is(Sql.column(row, CHECKED.getName()), false));
  }

  /** The pending files, apart from those that have failed and are to be tried after this time. */
  IdSet due(Instant now) {
    return queued()
        .where(row -> sql.is(Sql.column(row, CHECKED.getName()), true))
        .where(
            row ->
                DSL.coalesce(Sql.column(row, RETRY_AT.getName()), sql.timestamp(now))
                    .le(sql.timestamp(now)));
  }

  List<Entry> entries(List<String> ids) {
    Map<String, FileColumns.Row> rows = columns.rows(ids);
    Map<String, StoredFile> files =
        stored.read(ours, ID.in(ids)).stream().collect(toMap(Stored::id, this::fileOf));
    Map<String, Integer> failures =
        queue.read(ours, ID.in(ids)).stream()
            .collect(toMap(Queued::id, row -> (int) row.failures()));
    return ids.stream()
        .map(
            id ->
                new Entry(
                    id,
                    rows.get(id),
                    files.get(id),
                    failures.containsKey(id),
                    failures.getOrDefault(id, 0)))
        .toList();
  }

  private StoredFile fileOf(Stored row) {
    String usual = ObjectFolder.pathOf(table.spec().object(), row.id(), field);
    return new StoredFile(
        requireNonNullElse(row.path(), usual), row.revision(), row.sha256(), row.bytes());
  }

  /** Hands over the entries of these Ids, a batch at a time. */
  void forEachBatch(IdSet ids, Consumer<List<Entry>> action) {
    ids.forEachPage(
        page ->
            Batches.of(page, Batches.IDS_PER_STATEMENT)
                .forEach(batch -> action.accept(entries(batch))));
  }

  /** They are tried at once. Their count of failures stays, so that other files go first. */
  void markPending(List<String> ids) {
    if (!ids.isEmpty()) {
      connection.execute(
          queue
              .update()
              .set(CHECKED, true)
              .setNull(RETRY_AT)
              .setNull(ERROR)
              .where(ours, ID.in(ids)));
    }
  }

  /** With a null error, the failure is expected to pass and is not reported. */
  void noteFailure(String id, int failures, Instant retryAt, @Nullable String error) {
    connection.execute(
        queue
            .update()
            .set(FAILURES, (long) failures)
            .set(Map.of(RETRY_AT, sql.timestamp(retryAt)))
            .set(ERROR, error == null ? null : Values.text(error))
            .where(ours, ID.eq(id)));
  }

  void dequeue(Collection<String> ids) {
    if (!ids.isEmpty()) {
      queue.delete(ours, ID.in(ids));
    }
  }

  /** By Id: notes the files as stored, points their rows to them, and dequeues them. */
  void recordStored(Map<String, StoredFile> files) {
    if (files.isEmpty()) {
      return;
    }
    List<Stored> rows = new ArrayList<>();
    files.forEach(
        (id, file) ->
            rows.add(
                new Stored(
                    table.spec().name(),
                    field,
                    id,
                    file.revision(),
                    file.sha256(),
                    file.bytes(),
                    file.path())));
    Optional<RowsTable> history = table.spec().hasCopy() ? table.copyTable() : Optional.empty();
    connection.atomically(
        () -> {
          stored.replace(List.of(ours.and(ID.in(files.keySet()))), rows);
          columns.pointTo(files, history);
          // Last, so that without a transaction, a run that dies here leaves them in the queue.
          dequeue(files.keySet());
        });
  }

  /** No longer counts their files as stored. */
  void forgetStored(List<String> ids) {
    if (!ids.isEmpty()) {
      stored.delete(ours, ID.in(ids));
    }
  }

  FileCounts counts() {
    return FilesTables.counts(connection, ours).getOrDefault(table.spec().name(), FileCounts.NONE);
  }

  /** Queues every stored file, as unchecked. */
  void enqueueStored() {
    enqueue(ofThisField(stored.idsOf(table.spec().name())));
  }

  /**
   * For queued files that have to go, and cannot be reached. They count as failed, and stay
   * unchecked, so the next run tries again.
   */
  void noteUnreachable(List<String> ids, String error) {
    if (!ids.isEmpty()) {
      connection.execute(queue.update().set(ERROR, Values.text(error)).where(ours, ID.in(ids)));
    }
  }

  /**
   * Those of the files to which no row and no version points, and whose records are not in the
   * queue.
   */
  List<Found> unreferenced(List<Found> files) {
    List<String> ids = files.stream().map(Found::id).distinct().toList();
    Set<String> waiting = Set.copyOf(queued().among(ids).first(Integer.MAX_VALUE));
    Set<String> used =
        Stream.concat(columns.inRows(ids).stream(), columns.inVersions(ids).stream())
            .map(Pointer::path)
            .collect(toSet());
    return files.stream()
        .filter(file -> !waiting.contains(file.id()) && !used.contains(file.path()))
        .toList();
  }

  /**
   * Removes these records' files, apart from those that a version points to and those with these
   * paths. Returns the records whose versions point to any.
   */
  Set<String> removeUnusedFiles(ObjectFolder folder, List<String> ids, List<String> inUse) {
    List<Pointer> inVersions = columns.inVersions(ids);
    Set<String> kept = new HashSet<>(inUse);
    inVersions.forEach(pointer -> kept.add(pointer.path()));
    ids.stream().filter(Ids::usable).forEach(id -> folder.removeExcept(id, field, kept));
    return inVersions.stream().map(Pointer::id).collect(toSet());
  }
}
