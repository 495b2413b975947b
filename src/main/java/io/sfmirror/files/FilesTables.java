package io.sfmirror.files;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.schema.StateTable.SalesforceId;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.report.FileCounts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record3;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_file_queue and sfmirror_files: the rows whose files need work, and the files that are
 * stored. Both tables are created when the first object has {@code blobs}.
 */
final class FilesTables {

  /**
   * {@code checked} says that the file is known to need a download. Until then, the row has only
   * been changed.
   */
  record Queued(
      @PrimaryKey String tableName,
      @PrimaryKey String fieldName,
      @PrimaryKey @SalesforceId String id,
      boolean checked,
      long failures,
      @Nullable Instant retryAt,
      @Nullable String error) {}

  /**
   * A record's latest file. {@code path} is null in the rows of earlier releases, whose files all
   * have the usual one.
   */
  record Stored(
      @PrimaryKey String tableName,
      @PrimaryKey String fieldName,
      @PrimaryKey @SalesforceId String id,
      String revision,
      String sha256,
      long bytes,
      @Nullable String path) {}

  /** Says that a table's run has made sure of both. */
  private record Created() {}

  static final StateTable<Queued> QUEUE = new StateTable<>("sfmirror_file_queue", Queued.class);
  static final StateTable<Stored> STORED = new StateTable<>("sfmirror_files", Stored.class);
  static final Field<String> FIELD = QUEUE.text("field_name");
  static final Field<String> ID = QUEUE.text("id");
  static final Field<Boolean> CHECKED = QUEUE.flag("checked");
  static final Field<Long> FAILURES = QUEUE.number("failures");
  static final Field<Object> RETRY_AT = QUEUE.time("retry_at");
  static final Field<String> ERROR = QUEUE.text("error");

  static void createOnceFor(ObjectTable table) {
    table.once(
        Created.class,
        () -> {
          StateRows<Stored> stored = STORED.on(table.connection());
          if (!stored.addIfMissing(STORED.text("path"))) {
            stored.createIfMissing();
          }
          QUEUE.on(table.connection()).createIfMissing();
          return new Created();
        });
  }

  /** By table name, for those whose queue is not empty. */
  static Map<String, FileCounts> counts(Catalog catalog, List<String> tables) {
    return !tables.isEmpty() && catalog.exists(QUEUE.name())
        ? counts(catalog.connection(), TABLE_NAME.in(tables))
        : Map.of();
  }

  static Map<String, FileCounts> counts(SqlConnection connection, Condition which) {
    return connection
        .fetch(
            DSL.select(TABLE_NAME, DSL.count(), DSL.count(ERROR))
                .from(QUEUE.on(connection).table())
                .where(which)
                .groupBy(TABLE_NAME))
        .stream()
        .collect(toMap(Record3::value1, row -> new FileCounts(0, row.value2(), row.value3())));
  }

  /** A record's Id for each of the table's stored files, of any field. */
  static IdSet stored(SqlConnection connection, String table) {
    return STORED.on(connection).exists()
        ? STORED.on(connection).idsOf(table)
        : IdSet.none(connection);
  }

  /** The table's records whose files have failed, in any field. */
  static IdSet failed(SqlConnection connection, String table) {
    return QUEUE
        .on(connection)
        .idsOf(table)
        .where(row -> Sql.column(row, ERROR.getName()).isNotNull());
  }

  /** The errors of the first of them, each after its Id. */
  static List<String> errors(SqlConnection connection, String table, int most) {
    return connection.query(
        DSL.select(ID, ERROR)
            .from(QUEUE.on(connection).table())
            .where(TABLE_NAME.eq(table), ERROR.isNotNull())
            .orderBy(ID),
        most,
        row -> row.getString(1) + ": " + row.getString(2));
  }
}
