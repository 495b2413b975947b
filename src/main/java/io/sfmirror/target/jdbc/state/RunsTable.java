package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.config.RunRetention;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.target.Inspector.PastRun;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** sfmirror_runs: what each run did to each table, for auditors and for {@code status}. */
public final class RunsTable {
  public static final String NAME = "sfmirror_runs";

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
  // A Failure.Code or a Status. Null without an error, and in the rows of earlier releases.
  private static final Field<String> ERROR_KIND = StateTable.text("error_kind");
  private static final String REMOVED =
      "The error was removed, as it may have quoted personal data.";
  private static final List<Field<Long>> COUNTS =
      Stream.of("extracted", "inserted", "updated", "deleted", "rejected", "api_calls")
          .map(StateTable::number)
          .toList();

  private final SqlConnection connection;
  private final StateTable stored;

  public RunsTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
  }

  public void createIfMissing() {
    if (upgradeIfExists()) {
      return;
    }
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
    Stream.of(WARNINGS, ERROR, ERROR_KIND)
        .forEach(field -> columns.add(stored.column(field, ValueKind.TEXT)));
    stored.createIfMissing(3, columns);
  }

  /** Adds the column that earlier releases lacked. False if there is no table yet. */
  public boolean upgradeIfExists() {
    return stored.addIfMissing(stored.column(ERROR_KIND, ValueKind.TEXT));
  }

  private boolean exists() {
    return stored.exists();
  }

  /**
   * Records results of one run, in place of any earlier ones of that run, and deletes those tables'
   * expired entries. The caller supplies the transaction.
   */
  public void record(List<RunRecord> records, RunRetention keep) {
    RunId run = records.get(0).run();
    Condition thisRun = STARTED_AT.eq(Sql.timestamp(run.startedAt())).and(RUN_ID.eq(run.id()));
    Condition tables =
        TABLE_NAME.in(records.stream().map(record -> record.result().outcome().table()).toList());
    stored.replace(
        List.of(tables.and(thisRun), tables.and(expired(run.startedAt(), keep))),
        records.stream().map(RunsTable::row).toList());
  }

  private static Condition expired(Instant now, RunRetention keep) {
    Condition old = STARTED_AT.lt(Sql.timestamp(now.minus(keep.all())));
    if (keep.idle().equals(keep.all())) {
      return old;
    }
    Condition idle =
        DSL.and(
            STATUS.eq(Status.OK.toString()),
            WARNINGS.isNull(),
            DSL.and(
                Stream.of("inserted", "updated", "deleted", "rejected")
                    .map(count -> StateTable.number(count).eq(DSL.inline(0L)))
                    .toList()));
    return STARTED_AT.lt(Sql.timestamp(now.minus(keep.idle()))).and(old.or(idle));
  }

  private static Map<Field<?>, @Nullable Object> row(RunRecord record) {
    SyncResult result = record.result();
    Outcome outcome = result.outcome();
    Counts counts = result.counts();
    Map<Field<?>, @Nullable Object> values = new HashMap<>();
    values.put(TABLE_NAME, outcome.table());
    values.put(STARTED_AT, record.run().startedAt());
    values.put(RUN_ID, record.run().id());
    values.put(FINISHED_AT, result.finishedAt());
    values.put(OBJECT, outcome.name());
    values.put(STATUS, outcome.status().toString());
    values.put(WINDOW_START, Objects.toString(result.windowStart(), null));
    values.put(WATERMARK, Objects.toString(result.watermark(), null));
    values.put(FILTER, result.filter());
    // A problem's message may quote an error, and so a row. Erasures would not reach it here.
    List<String> warnings =
        Stream.concat(
                outcome.warnings().stream(),
                outcome.problems().stream().map(problem -> "Open problem: " + problem.kind()))
            .toList();
    values.put(WARNINGS, warnings.isEmpty() ? null : Values.text(String.join("\n", warnings)));
    values.put(ERROR, outcome.error() == null ? null : Values.text(outcome.error()));
    values.put(ERROR_KIND, errorKind(result));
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
    return values;
  }

  private static @Nullable String errorKind(SyncResult result) {
    Outcome outcome = result.outcome();
    if (outcome.error() != null) {
      return outcome.code() == null ? outcome.status().name() : outcome.code().name();
    }
    // Upkeep whose failure is accepted leaves its error among the warnings.
    Upkeep.Failed upkeep = result.upkeep() == null ? null : result.upkeep().failure();
    return upkeep == null || upkeep.awaitsProblem() ? null : Code.UPKEEP_FAILED.name();
  }

  /** Whether a recorded run of the table has a warning with these words. */
  public boolean hasWarned(String table, String words) {
    return !stored.tablesWithRows(List.of(table), WARNINGS.like("%" + words + "%")).isEmpty();
  }

  /**
   * Removes the errors that may quote a row, and those of unknown kind: of one table, or with null
   * of all.
   */
  public void removeQuotedRows(@Nullable String table) {
    Condition ofTable = table == null ? DSL.noCondition() : TABLE_NAME.eq(table);
    Condition mayQuote =
        ERROR_KIND.in(Stream.of(Code.values()).filter(Code::mayQuoteRows).map(Code::name).toList());
    connection.execute(
        DSL.update(stored.table())
            .set(ERROR, REMOVED)
            .where(ofTable, ERROR.ne(REMOVED), mayQuote.or(ERROR_KIND.isNull())));
    connection.execute(
        DSL.update(stored.table())
            .set(WARNINGS, REMOVED)
            .where(ofTable, WARNINGS.ne(REMOVED), mayQuote));
    stored.refreshStatistics(List.of());
  }

  /** Idle runs are recorded too, so the time advances although no row changes. */
  public String lastSuccessQuery(String table) {
    return connection
        .sql()
        .text(
            DSL.select(DSL.max(FINISHED_AT))
                .from(stored.table())
                .where(TABLE_NAME.eq(table), STATUS.eq(Status.OK.toString())));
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
            DSL.select(Sql.asText(STARTED_AT).as("started"), STATUS, ERROR)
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
                    row.value3()))
        .orElse(null);
  }
}
