package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.failure.Failure;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_problems, with a row for each problem that has not closed, and sfmirror_acceptances, to
 * which rows are only added. Acceptances have a table of their own, so that a run which updates a
 * problem cannot overwrite one.
 */
public record ProblemsTables(SqlConnection connection) {
  /** {@code items} has a line for each. */
  record Row(
      @PrimaryKey String tableName,
      @PrimaryKey String kind,
      String problemId,
      Instant since,
      @Nullable String message,
      @Nullable String cause,
      long size,
      @Nullable String items) {}

  record Acceptance(
      @PrimaryKey String tableName,
      @PrimaryKey String problemId,
      @PrimaryKey Instant acceptedAt,
      String kind,
      String acceptedBy,
      long size,
      @Nullable String items) {}

  public static final StateTable<Row> PROBLEMS = new StateTable<>("sfmirror_problems", Row.class);
  public static final StateTable<Acceptance> ACCEPTANCES =
      new StateTable<>("sfmirror_acceptances", Acceptance.class);

  /** By table name. A kind that this release does not know is left out. */
  public Map<String, List<Problem>> read(Condition tables) {
    List<Row> rows = PROBLEMS.on(connection).read(tables);
    Map<String, Extent> accepted =
        rows.isEmpty() ? Map.of() : acceptedExtents(rows.stream().map(Row::problemId).toList());
    Map<String, List<Problem>> byTable = new HashMap<>();
    for (Row row : rows) {
      ProblemKind kind = ProblemKind.find(row.kind).orElse(null);
      if (kind != null) {
        Problem problem =
            new Problem(
                row.problemId,
                kind,
                requireNonNullElse(row.message, ""),
                requireNonNullElse(row.cause, ""),
                extent(row.size, row.items),
                row.since,
                accepted.get(row.problemId));
        byTable.computeIfAbsent(row.tableName, table -> new ArrayList<>()).add(problem);
      }
    }
    return byTable;
  }

  /** By the problem's id. The latest acceptance counts. */
  private Map<String, Extent> acceptedExtents(List<String> ids) {
    Map<String, Extent> extents = new HashMap<>();
    ACCEPTANCES
        .on(connection)
        .read(List.of(ACCEPTANCES.time("accepted_at")), ACCEPTANCES.text("problem_id").in(ids))
        .forEach(row -> extents.put(row.problemId, extent(row.size, row.items)));
    return extents;
  }

  private static Extent extent(long size, @Nullable String items) {
    return new Extent(size, requireNonNullElse(items, "").lines().toList());
  }

  private static String itemsOf(Problem problem) {
    return Values.text(String.join("\n", problem.extent().items()));
  }

  public void save(String table, Problem problem) {
    // A failure's message quotes errors, which may quote a row. Erasures reach only the errors
    // themselves, so no copy is kept.
    String message =
        problem.kind().group() == ProblemKind.Group.FAILURE ? "" : Values.text(problem.message());
    try {
      PROBLEMS
          .on(connection)
          .put(
              new Row(
                  table,
                  problem.kind().toString(),
                  problem.id(),
                  problem.since(),
                  message,
                  problem.cause(),
                  problem.extent().size(),
                  itemsOf(problem)));
    } catch (Failure e) {
      // Another process has just saved the same problem.
      if (e.code() != Failure.Code.DUPLICATE_KEY) {
        throw e;
      }
    }
  }

  public void remove(String table, ProblemKind kind) {
    PROBLEMS.on(connection).delete(TABLE_NAME.eq(table), PROBLEMS.text("kind").eq(kind.toString()));
  }

  public void accept(String table, Problem problem, String acceptedBy) {
    ACCEPTANCES
        .on(connection)
        .insertAll(
            List.of(
                new Acceptance(
                    table,
                    problem.id(),
                    Instant.now(),
                    problem.kind().toString(),
                    acceptedBy,
                    problem.extent().size(),
                    itemsOf(problem))));
  }
}
