package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.report.VerifyResult.LeftOut;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;

/**
 * sfmirror_verifications: what each {@code verify} compared, and what it found. It is kept for
 * auditors, and sfmirror never reads it.
 */
public record VerificationsTable(SqlConnection connection) {
  record Row(
      @PrimaryKey String tableName,
      @PrimaryKey String runId,
      Instant startedAt,
      String objectName,
      String orgId,
      Instant comparedAt,
      boolean deep,
      String result,
      long rowsCompared,
      String columnsCompared,
      String leftOut,
      long missing,
      long extra,
      long different,
      long duplicates,
      long versions,
      long files,
      long pending,
      String problems) {}

  public static final StateTable<Row> TABLE = new StateTable<>("sfmirror_verifications", Row.class);

  /**
   * Creates the table if it is missing, and deletes the entries of the same table that are older
   * than {@code keep}.
   */
  public void record(RunId run, VerifyResult result, Duration keep) {
    VerifyResult.Evidence evidence = requireNonNull(result.evidence());
    Outcome outcome = result.outcome();
    Row row =
        new Row(
            outcome.table(),
            run.id(),
            run.startedAt(),
            outcome.name(),
            evidence.orgId(),
            evidence.comparedAt(),
            evidence.deep(),
            result.verdict(),
            evidence.rows(),
            String.join(",", evidence.columns()),
            evidence.leftOut().stream().map(LeftOut::toString).collect(joining("\n")),
            result.missing(),
            result.extra(),
            result.different(),
            result.duplicates(),
            result.versions(),
            result.files(),
            result.pending(),
            outcome.problems().stream()
                .map(problem -> problem.kind().toString())
                .collect(joining(",")));
    StateRows<Row> stored = TABLE.on(connection);
    stored.createIfMissing();
    Field<Object> cutOff = connection.sql().timestamp(run.startedAt().minus(keep));
    Condition expired = TABLE_NAME.eq(outcome.table()).and(TABLE.time("started_at").lt(cutOff));
    connection.atomically(() -> stored.replace(List.of(expired), List.of(row)));
  }
}
