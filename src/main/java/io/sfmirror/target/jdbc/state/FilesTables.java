package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.files.StoredFile;
import io.sfmirror.report.FileCounts;
import io.sfmirror.rows.Ids;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.sql.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record2;
import org.jooq.Record3;
import org.jooq.Record4;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One field's share of sfmirror_file_queue and sfmirror_files: the rows whose files need work, and
 * the files that are stored. Both tables are created when the first object has {@code blobs}.
 */
public final class FilesTables {
  private static final String QUEUE = "sfmirror_file_queue";
  private static final String STORED = "sfmirror_files";
  private static final Field<String> FIELD = StateTable.text("field_name");
  private static final Field<String> ID = StateTable.text("id");
  private static final Field<Boolean> CHECKED = DSL.field(DSL.quotedName("checked"), Boolean.class);
  private static final Field<Long> FAILURES = StateTable.number("failures");
  private static final Field<Object> RETRY_AT = Sql.column("retry_at");
  private static final Field<String> ERROR = StateTable.text("error");
  private static final Field<String> REVISION = StateTable.text("revision");
  private static final Field<String> SHA256 = StateTable.text("sha256");
  private static final Field<Long> BYTES = StateTable.number("bytes");

  private final SqlConnection connection;
  private final StateTable queue;
  private final StateTable stored;
  private final String target;
  private final String field;
  private final Condition ours;

  public FilesTables(SqlConnection connection, String target, String field) {
    this.connection = connection;
    this.queue = new StateTable(connection, QUEUE);
    this.stored = new StateTable(connection, STORED);
    this.target = target;
    this.field = field;
    this.ours = TABLE_NAME.eq(target).and(FIELD.eq(field));
  }

  public static void createIfMissing(SqlConnection connection) {
    StateTable stored = new StateTable(connection, STORED);
    stored.createIfMissing(
        3,
        withKey(
            stored,
            stored.column(REVISION, ValueKind.TEXT),
            stored.column(SHA256, ValueKind.TEXT),
            stored.column(BYTES, ValueKind.INTEGER)));
    StateTable queue = new StateTable(connection, QUEUE);
    queue.createIfMissing(
        3,
        withKey(
            queue,
            queue.column(CHECKED, ValueKind.BOOLEAN),
            queue.column(FAILURES, ValueKind.INTEGER),
            queue.column(RETRY_AT, ValueKind.DATETIME),
            queue.column(ERROR, ValueKind.TEXT)));
  }

  private static List<Column> withKey(StateTable table, Column... others) {
    return Stream.concat(
            Stream.of(
                table.nameColumn(TABLE_NAME),
                table.nameColumn(FIELD),
                table.column(ID, ValueKind.ID),
                table.column(FORMAT_VERSION, ValueKind.INTEGER)),
            Stream.of(others))
        .toList();
  }

  /** By table name, for those whose queue is not empty. */
  public static Map<String, FileCounts> counts(SqlConnection connection, Catalog catalog) {
    return catalog.exists(QUEUE) ? counts(connection, DSL.noCondition()) : Map.of();
  }

  private static Map<String, FileCounts> counts(SqlConnection connection, Condition which) {
    return connection
        .fetch(
            DSL.select(TABLE_NAME, DSL.count(), DSL.count(ERROR))
                .from(connection.sql().table(QUEUE))
                .where(which)
                .groupBy(TABLE_NAME))
        .stream()
        .collect(toMap(Record3::value1, row -> new FileCounts(0, row.value2(), row.value3())));
  }

  public FileCounts counts() {
    return counts(connection, ours).getOrDefault(target, FileCounts.NONE);
  }

  /** Those of the tables whose queue is not empty. */
  public static List<String> withQueue(SqlConnection connection, List<String> tables) {
    return new StateTable(connection, QUEUE).tablesWithRows(tables);
  }

  public SqlIdSet queued() {
    return idsIn(QUEUE);
  }

  public SqlIdSet stored() {
    return idsIn(STORED);
  }

  private SqlIdSet idsIn(String table) {
    return SqlIdSet.ofTable(connection, table, ID.getName())
        .where(
            row ->
                Sql.column(row, TABLE_NAME.getName())
                    .eq(target)
                    .and(Sql.column(row, FIELD.getName()).eq(field)));
  }

  public SqlIdSet unchecked() {
    return queued()
        .where(row -> Sql.column(row, CHECKED.getName()).coerce(Boolean.class).eq(false));
  }

  public SqlIdSet due(Instant now) {
    return queued()
        .where(row -> Sql.column(row, CHECKED.getName()).coerce(Boolean.class).eq(true))
        .where(
            row ->
                DSL.coalesce(Sql.column(row, RETRY_AT.getName()), Sql.timestamp(now))
                    .le(Sql.timestamp(now)));
  }

  /**
   * Queues them as unchecked, whether or not they are in the queue. The set must not be a query of
   * the queue.
   */
  public void enqueue(SqlIdSet ids) {
    if (ids.isNone()) {
      return;
    }
    connection.execute(
        DSL.update(queue.table())
            .set(CHECKED, false)
            .where(ours, CHECKED.eq(true), DSL.condition("{0} IN ({1})", ID, ids.selectIds())));
    Table<?> missing = ids.notIn(queued()).selectIds().asTable(DSL.unquotedName("c"));
    Field<?> id = requireNonNull(missing.field(0));
    connection.execute(
        connection
            .sql()
            .text(
                DSL.insertInto(
                        queue.table(),
                        List.of(TABLE_NAME, FIELD, ID, FORMAT_VERSION, CHECKED, FAILURES))
                    .select(
                        DSL.selectDistinct(
                                List.of(
                                    DSL.inline(target),
                                    DSL.inline(field),
                                    id,
                                    DSL.inline(StateTable.FORMAT),
                                    DSL.inline(false),
                                    DSL.inline(0L)))
                            .from(missing)
                            // Something else may have put a row into the table whose key is no Id.
                            .where(DSL.length(id.coerce(String.class)).le(Ids.LENGTH)))));
  }

  public void uncheck(List<String> ids) {
    connection.execute(DSL.update(queue.table()).set(CHECKED, false).where(ours, ID.in(ids)));
  }

  public void uncheckAll() {
    connection.execute(DSL.update(queue.table()).set(CHECKED, false).where(ours));
  }

  public void markOwed(List<String> ids) {
    connection.execute(
        DSL.update(queue.table())
            .set(CHECKED, true)
            .set(FAILURES, 0L)
            .setNull(RETRY_AT)
            .setNull(ERROR)
            .where(ours, ID.in(ids)));
  }

  public void noteFailure(String id, int failures, Instant retryAt, @Nullable String error) {
    connection.execute(
        DSL.update(queue.table())
            .set(FAILURES, (long) failures)
            .set(Map.of(RETRY_AT, Sql.timestamp(retryAt)))
            .set(ERROR, error == null ? null : Values.text(error))
            .where(ours, ID.eq(id)));
  }

  public void dequeue(Collection<String> ids) {
    queue.delete(ours, ID.in(ids));
  }

  /** By Id, for those that are in the queue. */
  public Map<String, Integer> failures(List<String> ids) {
    return connection
        .fetch(DSL.select(ID, FAILURES).from(queue.table()).where(ours, ID.in(ids)))
        .stream()
        .collect(toMap(Record2::value1, row -> row.value2().intValue()));
  }

  /** A record's Id for each of the table's stored files, of any field. */
  public static SqlIdSet stored(SqlConnection connection, String table) {
    return new Catalog(connection).exists(STORED)
        ? SqlIdSet.ofTable(connection, STORED, ID.getName())
            .where(row -> Sql.column(row, TABLE_NAME.getName()).eq(table))
        : SqlIdSet.none(connection);
  }

  /** The table's records whose files have failed, in any field. */
  static SqlIdSet failed(SqlConnection connection, String table) {
    return SqlIdSet.ofTable(connection, QUEUE, ID.getName())
        .where(
            row ->
                Sql.column(row, TABLE_NAME.getName())
                    .eq(table)
                    .and(Sql.column(row, ERROR.getName()).isNotNull()));
  }

  /** The errors of the first of them, each after its Id. */
  static List<String> errors(SqlConnection connection, String table, int most) {
    return connection.query(
        DSL.select(ID, ERROR)
            .from(connection.sql().table(QUEUE))
            .where(TABLE_NAME.eq(table), ERROR.isNotNull())
            .orderBy(ID),
        most,
        row -> row.getString(1) + ": " + row.getString(2));
  }

  /**
   * For files that have to go and cannot be reached. They stay unchecked, so the next run tries
   * again.
   */
  public void noteUnreachable(List<String> ids, String error) {
    connection.execute(
        DSL.update(queue.table()).set(ERROR, Values.text(error)).where(ours, ID.in(ids)));
  }

  /** By Id. */
  public Map<String, StoredFile> find(List<String> ids) {
    return connection
        .fetch(DSL.select(ID, REVISION, SHA256, BYTES).from(stored.table()).where(ours, ID.in(ids)))
        .stream()
        .collect(
            toMap(
                Record4::value1, row -> new StoredFile(row.value2(), row.value3(), row.value4())));
  }

  public void store(Map<String, StoredFile> files) {
    List<Map<Field<?>, @Nullable Object>> rows = new ArrayList<>();
    files.forEach(
        (id, file) ->
            rows.add(
                Map.of(
                    TABLE_NAME,
                    target,
                    FIELD,
                    field,
                    ID,
                    id,
                    REVISION,
                    file.revision(),
                    SHA256,
                    file.sha256(),
                    BYTES,
                    file.bytes())));
    stored.replace(List.of(ours.and(ID.in(files.keySet()))), rows);
  }

  public void forget(Collection<String> ids) {
    stored.delete(ours, ID.in(ids));
  }
}
