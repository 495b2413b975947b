package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.target.Inspector.PastRun;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** sfmirror_runs: what each run did to each table, for auditors and for {@code status}. */
public final class RunsTable {
  private static final Field<Object> STARTED_AT = Sql.column("started_at");
  private static final Field<Object> FINISHED_AT = Sql.column("finished_at");
  private static final Field<String> RUN_ID = StateTable.text("run_id");
  private static final Field<String> OBJECT = StateTable.text("object_name");
  private static final Field<String> STATUS = StateTable.text("status");
  private static final Field<String> WINDOW_START = StateTable.text("window_start");
  private static final Field<String> WATERMARK = StateTable.text("watermark");
  private static final Field<String> FILTER = StateTable.text("soql_filter");
  private static final Field<String> WARNINGS = StateTable.text("warnings");
  private static final Field<String> ERROR = StateTable.text("error");
  private static final List<Field<Long>> COUNTS =
      Stream.of("extracted", "inserted", "updated", "deleted", "rejected", "api_calls")
          .map(StateTable::number)
          .toList();

  private final SqlConnection connection;
  private final StateTable stored;

  public RunsTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, "sfmirror_runs");
  }

  public void createIfMissing() {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                stored.nameColumn(TABLE_NAME),
                stored.column(STARTED_AT, ValueKind.DATETIME),
                stored.nameColumn(RUN_ID),
                stored.column(FORMAT_VERSION, ValueKind.INTEGER),
                stored.column(FINISHED_AT, ValueKind.DATETIME)));
    Stream.of(OBJECT, STATUS, WINDOW_START, WATERMARK, FILTER)
        .forEach(field -> columns.add(stored.column(field, ValueKind.TEXT)));
    COUNTS.forEach(field -> columns.add(stored.column(field, ValueKind.INTEGER)));
    Stream.of(WARNINGS, ERROR).forEach(field -> columns.add(stored.column(field, ValueKind.TEXT)));
    stored.createIfMissing(3, columns);
  }

  public boolean exists() {
    return stored.exists();
  }

  /**
   * Records the result, in place of an earlier one of the same run, and deletes the table's entries
   * that are older than {@code keep}.
   */
  public void record(RunRecord record, Duration keep) {
    SyncResult result = record.result();
    Outcome outcome = result.outcome();
    Counts counts = result.counts();
    Map<Field<?>, @Nullable Object> values = new HashMap<>();
    values.put(FINISHED_AT, Sql.timestamp(result.finishedAt()));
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
    Instant startedAt = record.run().startedAt();
    stored.delete(
        TABLE_NAME.eq(outcome.table()), STARTED_AT.lt(Sql.timestamp(startedAt.minus(keep))));
    stored.put(
        Map.of(
            TABLE_NAME,
            outcome.table(),
            STARTED_AT,
            Sql.timestamp(startedAt),
            RUN_ID,
            record.run().id()),
        values);
  }

  /** By table name, the objects that have had a run since then. */
  public Map<String, String> objectsSince(Instant since) {
    Map<String, String> objects = new HashMap<>();
    if (exists()) {
      connection
          .fetch(
              DSL.selectDistinct(TABLE_NAME, OBJECT)
                  .from(stored.table())
                  .where(STARTED_AT.ge(Sql.timestamp(since))))
          .forEach(row -> objects.put(row.value1(), row.value2()));
    }
    return objects;
  }

  /**
   * The run that ended last. One that starts during a long run, and is postponed by it, must not
   * hide that run's success.
   */
  public @Nullable PastRun last(String table) {
    if (!exists()) {
      return null;
    }
    return connection
        .fetch(
            DSL.select(
                    Sql.asText(STARTED_AT).as("started"),
                    STATUS,
                    StateTable.number("rejected"),
                    ERROR)
                .from(stored.table())
                .where(TABLE_NAME.eq(table))
                .orderBy(FINISHED_AT.desc(), STARTED_AT.desc())
                .limit(DSL.inline(1)))
        .stream()
        .findFirst()
        .map(
            row ->
                new PastRun(
                    Sql.instant(row.value1()),
                    Status.valueOf(row.value2().toUpperCase(Locale.ROOT)),
                    row.value3(),
                    row.value4()))
        .orElse(null);
  }
}
