package io.sfmirror.database;

import static io.sfmirror.database.OwnTables.FORMAT_VERSION;
import static io.sfmirror.database.OwnTables.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.SyncResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/** What each run pulled for each table, for auditors and for {@code status}. */
public final class RunHistory {
  private static final String TABLE = "sfmirror_runs";
  private static final Field<String> STARTED_AT = OwnTables.text("started_at");
  private static final Field<String> RUN_ID = OwnTables.text("run_id");
  private static final Field<String> FINISHED_AT = OwnTables.text("finished_at");
  private static final Field<String> OBJECT = OwnTables.text("object_name");
  private static final Field<String> STATUS = OwnTables.text("status");
  private static final Field<String> WINDOW_START = OwnTables.text("window_start");
  private static final Field<String> WATERMARK = OwnTables.text("watermark");
  private static final Field<String> FILTER = OwnTables.text("soql_filter");
  private static final Field<String> WARNINGS = OwnTables.text("warnings");
  private static final Field<String> ERROR = OwnTables.text("error");
  private static final List<Field<Long>> COUNTS =
      Stream.of("extracted", "inserted", "updated", "deleted", "rejected", "api_calls")
          .map(OwnTables::number)
          .toList();

  /** The latest run of a table. */
  public record Last(Instant startedAt, String status, long rejected, @Nullable String error) {}

  private final DatabaseSession session;
  private final org.jooq.Table<org.jooq.Record> table;

  public RunHistory(DatabaseSession session) {
    this.session = session;
    this.table = session.sql().jooqTable(TABLE);
  }

  static void create(DatabaseSession session) {
    Sql sql = session.sql();
    List<Column> columns = new ArrayList<>();
    columns.add(OwnTables.name(sql, TABLE_NAME.getName()));
    columns.add(OwnTables.column(sql, STARTED_AT, ValueKind.DATETIME));
    columns.add(OwnTables.name(sql, RUN_ID.getName()));
    columns.add(OwnTables.column(sql, FORMAT_VERSION, ValueKind.INTEGER));
    columns.add(OwnTables.column(sql, FINISHED_AT, ValueKind.DATETIME));
    Stream.of(OBJECT, STATUS, WINDOW_START, WATERMARK, FILTER)
        .forEach(field -> columns.add(OwnTables.column(sql, field, ValueKind.TEXT)));
    COUNTS.forEach(field -> columns.add(OwnTables.column(sql, field, ValueKind.INTEGER)));
    Stream.of(WARNINGS, ERROR)
        .forEach(field -> columns.add(OwnTables.column(sql, field, ValueKind.TEXT)));
    OwnTables.create(session, TABLE, 3, columns);
  }

  /**
   * Records the result, in place of an earlier one of the same run, and prunes the table's old
   * entries.
   */
  public void record(String runId, Instant startedAt, SyncResult result, Duration keep) {
    Outcome outcome = result.outcome();
    Counts counts = result.counts();
    Map<Field<?>, @Nullable Object> values = new HashMap<>();

    values.put(FINISHED_AT, OwnTables.time(result.finishedAt()));
    values.put(OBJECT, outcome.name());
    values.put(STATUS, outcome.status().toString());
    values.put(WINDOW_START, Objects.toString(result.windowStart(), null));
    values.put(WATERMARK, Objects.toString(result.watermark(), null));
    values.put(FILTER, result.filter());
    values.put(
        WARNINGS,
        outcome.warnings().isEmpty() ? null : Values.text(String.join("\n", outcome.warnings())));
    values.put(ERROR, outcome.error() == null ? null : Values.text(outcome.error()));
    long[] numbers = {
      counts.extracted(),
      counts.inserted(),
      counts.updated(),
      counts.deleted(),
      counts.rejected(),
      result.apiCalls()
    };
    for (int i = 0; i < numbers.length; i++) {
      values.put(COUNTS.get(i), numbers[i]);
    }
    session.jooq(
        jooq ->
            jooq.deleteFrom(table)
                .where(
                    TABLE_NAME.eq(outcome.table()),
                    STARTED_AT.lt(OwnTables.time(startedAt.minus(keep))))
                .execute());
    OwnTables.upsert(
        session,
        TABLE,
        Map.of(TABLE_NAME, outcome.table(), STARTED_AT, OwnTables.time(startedAt), RUN_ID, runId),
        values);
  }

  public boolean exists() {
    return new Catalog(session).exists(TABLE);
  }

  /** The objects that have been run since then, by table name. */
  public Map<String, String> objects(Instant since) {
    Map<String, String> objects = new HashMap<>();
    if (exists()) {
      session
          .jooq(
              jooq ->
                  jooq.selectDistinct(TABLE_NAME, OBJECT)
                      .from(table)
                      .where(STARTED_AT.ge(OwnTables.time(since)))
                      .fetch())
          .forEach(row -> objects.put(row.value1(), row.value2()));
    }
    return objects;
  }

  public @Nullable Last last(String tableName) {
    if (!exists()) {
      return null;
    }
    return session
        .jooq(
            jooq ->
                jooq.select(
                        STARTED_AT.cast(SQLDataType.VARCHAR(100)).as("started"),
                        STATUS,
                        OwnTables.number("rejected"),
                        ERROR)
                    .from(table)
                    .where(TABLE_NAME.eq(tableName))
                    .orderBy(FINISHED_AT.desc(), STARTED_AT.desc())
                    .limit(DSL.inline(1))
                    .fetchOptional())
        .map(row -> new Last(Sql.instant(row.value1()), row.value2(), row.value3(), row.value4()))
        .orElse(null);
  }
}
