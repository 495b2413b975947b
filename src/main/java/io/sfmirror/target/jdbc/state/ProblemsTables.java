package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.target.StoredProblems;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.impl.DSL;

/**
 * sfmirror_problems, with a row for each problem that has not closed, and sfmirror_acceptances, to
 * which rows are only added. Acceptances have a table of their own, so that a run which updates a
 * problem cannot overwrite one.
 */
public final class ProblemsTables {
  public static final String PROBLEMS = "sfmirror_problems";
  public static final String ACCEPTANCES = "sfmirror_acceptances";

  private static final Field<String> KIND = StateTable.text("kind");
  private static final Field<String> PROBLEM_ID = StateTable.text("problem_id");
  private static final Field<String> MESSAGE = StateTable.text("message");
  private static final Field<String> CAUSE = StateTable.text("cause");
  private static final Field<Long> SIZE = StateTable.number("size");
  private static final Field<String> ITEMS = StateTable.text("items");
  private static final Field<Object> SINCE = Sql.column("since");
  private static final Field<String> SINCE_TEXT = Sql.asText(SINCE).as("since_text");
  private static final Field<Object> ACCEPTED_AT = Sql.column("accepted_at");
  private static final Field<String> ACCEPTED_BY = StateTable.text("accepted_by");

  private final SqlConnection connection;
  private final StateTable problems;
  private final StateTable acceptances;

  public ProblemsTables(SqlConnection connection) {
    this.connection = connection;
    this.problems = new StateTable(connection, PROBLEMS);
    this.acceptances = new StateTable(connection, ACCEPTANCES);
  }

  /** Creates sfmirror_acceptances first, as readers take it to exist if sfmirror_problems does. */
  public void createIfMissing() {
    acceptances.createIfMissing(
        3,
        acceptances.columns(
            List.of(TABLE_NAME, PROBLEM_ID), List.of(ACCEPTED_AT, KIND, ACCEPTED_BY, SIZE, ITEMS)));
    problems.createIfMissing(
        2,
        problems.columns(
            List.of(TABLE_NAME, KIND), List.of(PROBLEM_ID, SINCE, MESSAGE, CAUSE, SIZE, ITEMS)));
  }

  /** By table name. A kind that this release does not know is left out. */
  public Map<String, List<Problem>> read(Condition tables) {
    List<? extends Record> rows =
        connection.fetch(
            DSL.select(TABLE_NAME, KIND, PROBLEM_ID, SINCE_TEXT, MESSAGE, CAUSE, SIZE, ITEMS)
                .from(problems.table())
                .where(tables));
    Map<String, Extent> accepted =
        rows.isEmpty()
            ? Map.of()
            : acceptedExtents(rows.stream().map(row -> row.get(PROBLEM_ID)).toList());
    Map<String, List<Problem>> byTable = new HashMap<>();
    for (Record row : rows) {
      ProblemKind.find(row.get(KIND))
          .ifPresent(
              kind ->
                  byTable
                      .computeIfAbsent(row.get(TABLE_NAME), table -> new ArrayList<>())
                      .add(
                          new Problem(
                              row.get(PROBLEM_ID),
                              kind,
                              requireNonNullElse(row.get(MESSAGE), ""),
                              requireNonNullElse(row.get(CAUSE), ""),
                              extent(row),
                              Sql.instant(row.get(SINCE_TEXT)),
                              accepted.get(row.get(PROBLEM_ID)))));
    }
    return byTable;
  }

  /** By the problem's id. The latest acceptance counts. */
  private Map<String, Extent> acceptedExtents(List<String> ids) {
    Map<String, Extent> extents = new HashMap<>();
    connection
        .fetch(
            DSL.select(PROBLEM_ID, SIZE, ITEMS)
                .from(acceptances.table())
                .where(PROBLEM_ID.in(ids))
                .orderBy(ACCEPTED_AT))
        .forEach(row -> extents.put(row.value1(), extent(row)));
    return extents;
  }

  private static Extent extent(Record row) {
    return new Extent(row.get(SIZE), requireNonNullElse(row.get(ITEMS), "").lines().toList());
  }

  private static String itemsOf(Problem problem) {
    return Values.text(String.join("\n", problem.extent().items()));
  }

  void save(String table, Problem problem) {
    // A failure's message quotes errors, which may quote a row. Erasures reach only the errors
    // themselves, so no copy is kept.
    String message =
        problem.kind().group() == ProblemKind.Group.FAILURE ? "" : Values.text(problem.message());
    try {
      problems.put(
          Map.of(TABLE_NAME, table, KIND, problem.kind().toString()),
          Map.of(
              PROBLEM_ID,
              problem.id(),
              SINCE,
              problem.since(),
              MESSAGE,
              message,
              CAUSE,
              problem.cause(),
              SIZE,
              problem.extent().size(),
              ITEMS,
              itemsOf(problem)));
    } catch (Failure e) {
      // Another process has just saved the same problem.
      if (e.code() != Failure.Code.DUPLICATE_KEY) {
        throw e;
      }
    }
  }

  void remove(String table, ProblemKind kind) {
    problems.delete(TABLE_NAME.eq(table), KIND.eq(kind.toString()));
  }

  void accept(String table, Problem problem, StoredProblems.AcceptedBy by) {
    acceptances.insertAll(
        List.of(
            Map.of(
                TABLE_NAME,
                table,
                PROBLEM_ID,
                problem.id(),
                ACCEPTED_AT,
                Instant.now(),
                KIND,
                problem.kind().toString(),
                ACCEPTED_BY,
                by.stored(),
                SIZE,
                problem.extent().size(),
                ITEMS,
                itemsOf(problem))));
  }
}
