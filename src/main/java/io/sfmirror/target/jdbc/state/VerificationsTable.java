package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.report.VerifyResult;
import io.sfmirror.report.VerifyResult.LeftOut;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_verifications: what each {@code verify} compared, and what it found. It is kept for
 * auditors, and sfmirror never reads it.
 */
public record VerificationsTable(SqlConnection connection) {
  public static final String NAME = "sfmirror_verifications";

  private static final Field<String> RUN_ID = StateTable.text("run_id");
  private static final Field<Object> STARTED_AT = Sql.column("started_at");

  /**
   * Creates the table if it is missing, and deletes the entries of the same table that are older
   * than {@code keep}.
   */
  public void record(RunId run, VerifyResult result, Duration keep) {
    VerifyResult.Evidence evidence = requireNonNull(result.evidence());
    Map<Field<?>, @Nullable Object> row = new LinkedHashMap<>();
    row.put(STARTED_AT, run.startedAt());
    row.put(StateTable.text("object_name"), result.outcome().name());
    row.put(StateTable.text("org_id"), evidence.orgId());
    row.put(Sql.column("compared_at"), evidence.comparedAt());
    row.put(DSL.field(DSL.quotedName("deep"), Boolean.class), evidence.deep());
    row.put(StateTable.text("result"), result.verdict());
    row.put(StateTable.number("rows_compared"), evidence.rows());
    row.put(StateTable.text("columns_compared"), String.join(",", evidence.columns()));
    row.put(
        StateTable.text("left_out"),
        evidence.leftOut().stream().map(LeftOut::toString).collect(joining("\n")));
    row.put(StateTable.number("missing"), result.missing());
    row.put(StateTable.number("extra"), result.extra());
    row.put(StateTable.number("different"), result.different());
    row.put(StateTable.number("duplicates"), result.duplicates());
    row.put(StateTable.number("versions"), result.versions());
    row.put(StateTable.number("files"), result.files());
    row.put(StateTable.number("pending"), result.pending());
    row.put(
        StateTable.text("problems"),
        result.outcome().problems().stream()
            .map(problem -> problem.kind().toString())
            .collect(joining(",")));

    StateTable stored = new StateTable(connection, NAME);
    stored.createIfMissing(
        2, stored.columns(List.of(TABLE_NAME, RUN_ID), List.copyOf(row.keySet())));
    row.put(TABLE_NAME, result.outcome().table());
    row.put(RUN_ID, run.id());
    Condition expired =
        TABLE_NAME
            .eq(result.outcome().table())
            .and(STARTED_AT.lt(Sql.timestamp(run.startedAt().minus(keep))));
    connection.atomically(() -> stored.replace(List.of(expired), List.of(row)));
  }
}
