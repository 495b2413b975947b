package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.config.Config.RunRetention;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_runs, the run log: what each run did to each table, for auditors and for {@code status}.
 */
public record RunsTable(SqlConnection connection) {
  /**
   * {@code errorKind} is a Failure.Code or a Status. It is null without an error, and in the rows
   * of earlier releases.
   */
  record Row(
      @PrimaryKey String tableName,
      @PrimaryKey Instant startedAt,
      @PrimaryKey String runId,
      Instant finishedAt,
      String objectName,
      String status,
      @Nullable String windowStart,
      @Nullable String watermark,
      @Nullable String soqlFilter,
      long extracted,
      long inserted,
      long updated,
      long deleted,
      long rejected,
      long apiCalls,
      @Nullable String warnings,
      @Nullable String error,
      @Nullable String errorKind) {}

  /** An entry of the run log. */
  public record PastRun(Instant startedAt, Status status, @Nullable String error) {}

  public static final StateTable<Row> TABLE = new StateTable<>("sfmirror_runs", Row.class);

  private static final Field<Object> STARTED_AT = TABLE.time("started_at");
  private static final Field<Object> FINISHED_AT = TABLE.time("finished_at");
  private static final Field<String> STATUS = TABLE.text("status");
  private static final Field<String> WARNINGS = TABLE.text("warnings");
  private static final Field<String> ERROR = TABLE.text("error");
  private static final Field<String> ERROR_KIND = TABLE.text("error_kind");

  private static final String REMOVED =
      "The error was removed, as it may have quoted personal data.";

  private StateRows<Row> stored() {
    return TABLE.on(connection);
  }

  /** Adds the column that earlier releases lacked. False if there is no table yet. */
  public boolean upgradeIfExists() {
    return stored().addIfMissing(ERROR_KIND);
  }

  /**
   * Records results of one run, in place of any earlier ones of that run, and deletes those tables'
   * expired entries. The caller supplies the transaction.
   */
  public void record(List<RunRecord> records, RunRetention keep) {
    RunId run = records.get(0).run();
    Condition thisRun =
        STARTED_AT
            .eq(connection.sql().timestamp(run.startedAt()))
            .and(TABLE.text("run_id").eq(run.id()));
    Condition tables =
        TABLE_NAME.in(records.stream().map(record -> record.result().outcome().table()).toList());
    stored()
        .replace(
            List.of(tables.and(thisRun), tables.and(expired(run.startedAt(), keep))),
            records.stream().map(RunsTable::row).toList());
  }

  private Condition expired(Instant now, RunRetention keep) {
    Condition old = STARTED_AT.lt(connection.sql().timestamp(now.minus(keep.all())));
    if (keep.idle().equals(keep.all())) {
      return old;
    }
    Condition idle =
        DSL.and(
            STATUS.eq(Status.OK.toString()),
            WARNINGS.isNull(),
            DSL.and(
                Stream.of("inserted", "updated", "deleted", "rejected")
                    .map(count -> TABLE.number(count).eq(DSL.inline(0L)))
                    .toList()));
    return STARTED_AT.lt(connection.sql().timestamp(now.minus(keep.idle()))).and(old.or(idle));
  }

  private static Row row(RunRecord record) {
    SyncResult result = record.result();
    Outcome outcome = result.outcome();
    Counts counts = result.counts();
    // A problem's message may quote an error, and so a row. Erasures would not reach it here.
    List<String> warnings =
        Stream.concat(
                outcome.warnings().stream(),
                outcome.problems().stream().map(problem -> "Open problem: " + problem.kind()))
            .toList();
    return new Row(
        outcome.table(),
        record.run().startedAt(),
        record.run().id(),
        result.finishedAt(),
        outcome.name(),
        outcome.status().toString(),
        Objects.toString(result.windowStart(), null),
        Objects.toString(result.watermark(), null),
        result.filter(),
        counts.extracted(),
        counts.inserted(),
        counts.updated(),
        counts.deleted(),
        counts.rejected(),
        result.apiCalls(),
        warnings.isEmpty() ? null : Values.text(String.join("\n", warnings)),
        outcome.error() == null ? null : Values.text(outcome.error()),
        errorKind(result));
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
    return !stored().tablesWithRows(List.of(table), WARNINGS.like("%" + words + "%")).isEmpty();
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
        DSL.update(stored().table())
            .set(ERROR, REMOVED)
            .where(ofTable, ERROR.ne(REMOVED), mayQuote.or(ERROR_KIND.isNull())));
    connection.execute(
        DSL.update(stored().table())
            .set(WARNINGS, REMOVED)
            .where(ofTable, WARNINGS.ne(REMOVED), mayQuote));
    stored().refreshStatistics(List.of());
  }

  /** Idle runs are recorded too, so the time advances although no row changes. */
  public String lastSuccessQuery(String table) {
    return connection
        .sql()
        .text(
            DSL.select(DSL.max(FINISHED_AT))
                .from(stored().table())
                .where(TABLE_NAME.eq(table), STATUS.eq(Status.OK.toString())));
  }

  /** By table name, the objects that have had a run since then. */
  public Map<String, String> objectsSince(Instant since) {
    return stored().exists()
        ? stored()
            .pairs(
                TABLE_NAME,
                TABLE.text("object_name"),
                STARTED_AT.ge(connection.sql().timestamp(since)))
        : Map.of();
  }

  /**
   * The run that ended last. One that starts during a long run, and is postponed by it, must not
   * hide that run's success.
   */
  public @Nullable PastRun last(String table) {
    if (!stored().exists()) {
      return null;
    }
    Sql sql = connection.sql();
    Select<?> latestFirst =
        DSL.select(sql.asText(STARTED_AT).as("started"), STATUS, ERROR)
            .from(stored().table())
            .where(TABLE_NAME.eq(table))
            .orderBy(FINISHED_AT.desc(), STARTED_AT.desc());
    return connection
        .query(
            sql.text(sql.limit(latestFirst, 1)),
            1,
            row ->
                new PastRun(
                    Sql.instant(row.getString(1)),
                    Status.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                    row.getString(3)))
        .stream()
        .findFirst()
        .orElse(null);
  }
}
