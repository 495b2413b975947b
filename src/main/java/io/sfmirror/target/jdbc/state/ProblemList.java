package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.problem.ProblemKind.Group;
import io.sfmirror.report.FileCounts;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.StoredProblems;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One table's list of problems. Rejects, failed files and failed upkeep are stored facts already,
 * so their problems are worked out from those on each reading, and cannot disagree with them.
 */
public record ProblemList(SqlConnection connection, String table) implements StoredProblems {
  private static final int MOST_ERRORS_SHOWN = 3;

  /** By table name. It writes nothing. */
  public static Map<String, List<Problem>> readAll(
      SqlConnection connection, Catalog catalog, Checkpoints checkpoints) {
    Map<String, List<Problem>> saved =
        catalog.exists(ProblemsTables.PROBLEMS)
            ? new ProblemsTables(connection).read(DSL.noCondition())
            : Map.of();
    Map<String, Long> rejects = RejectsTable.counts(connection, catalog);
    Map<String, FileCounts> queues = FilesTables.counts(connection, catalog);
    Map<String, List<Problem>> all = new HashMap<>();
    checkpoints
        .readable()
        .forEach(
            (table, checkpoint) -> {
              ProblemList list = new ProblemList(connection, table);
              all.put(
                  table,
                  combined(
                      saved.getOrDefault(table, List.of()),
                      list.failures(
                          rejects.getOrDefault(table, 0L),
                          queues.getOrDefault(table, FileCounts.NONE).failed(),
                          checkpoint)));
            });
    // A table without a checkpoint keeps its holds on privacy, so that they can be seen and
    // accepted.
    saved.forEach(
        (table, problems) ->
            all.putIfAbsent(
                table,
                problems.stream()
                    .filter(
                        problem ->
                            problem.kind() == ProblemKind.NEW_HASH_KEY
                                || problem.kind() == ProblemKind.NEW_FIELD
                                || problem.kind() == ProblemKind.LIFTED_PROTECTION)
                    .toList()));
    // Of a dropped table, only its versions and its files are left to hold changes for.
    checkpoints
        .ofDroppedTables()
        .keySet()
        .forEach(
            table ->
                all.put(
                    table,
                    saved.getOrDefault(table, List.of()).stream()
                        .filter(problem -> problem.kind().group() == Group.HOLD)
                        .toList()));
    return all;
  }

  @Override
  public List<Problem> saved() {
    return new ProblemsTables(connection).read(TABLE_NAME.eq(table)).getOrDefault(table, List.of());
  }

  @Override
  public List<Problem> review() {
    List<Problem> saved = saved();
    Checkpoint checkpoint = new CheckpointTable(connection).findAll(List.of(table)).get(table);
    long failedFiles =
        checkpoint == null || checkpoint.tableState().files() == null
            ? 0
            : FilesTables.failed(connection, table).count();
    List<Problem> all =
        combined(
            saved,
            failures(new RejectsTable(connection, table).all().count(), failedFiles, checkpoint));
    for (ProblemKind kind : ProblemKind.values()) {
      Optional<Problem> before = Problem.find(kind, saved);
      Optional<Problem> now = Problem.find(kind, all);
      if (!before.map(Problem::extent).equals(now.map(Problem::extent))) {
        now.ifPresentOrElse(this::save, () -> remove(kind));
      }
    }
    return all;
  }

  private static List<Problem> combined(List<Problem> saved, List<Problem> failures) {
    return Stream.concat(
            saved.stream().filter(problem -> problem.kind().group() != Group.FAILURE),
            failures.stream()
                .map(
                    problem ->
                        problem.continuing(Problem.find(problem.kind(), saved).orElse(null))))
        .sorted(Comparator.comparing(Problem::kind))
        .toList();
  }

  private List<Problem> failures(long rejects, long failedFiles, @Nullable Checkpoint checkpoint) {
    List<Problem> problems = new ArrayList<>();
    if (rejects > 0) {
      problems.add(
          Problem.of(
              ProblemKind.REJECTED_ROWS,
              new Extent(
                  rejects, new RejectsTable(connection, table).all().next(null, Extent.MOST_ITEMS)),
              Plural.of(rejects, "row")
                  + " cannot be stored. sfmirror_rejects has the values and the reasons. Correct"
                  + " them in Salesforce; each run tries again."));
    }
    if (failedFiles > 0) {
      problems.add(
          Problem.of(
              ProblemKind.FAILED_FILES,
              new Extent(
                  failedFiles, FilesTables.failed(connection, table).next(null, Extent.MOST_ITEMS)),
              Plural.of(failedFiles, "file")
                  + " could not be downloaded or removed. sfmirror_file_queue has the errors, and"
                  + " later runs try again. "
                  + String.join(" ", FilesTables.errors(connection, table, MOST_ERRORS_SHOWN))));
    }
    Upkeep upkeep = checkpoint == null ? Upkeep.NONE : checkpoint.upkeep();
    Upkeep.Failed failed = upkeep.failure();
    if (failed != null && !failed.awaitsProblem()) {
      problems.add(
          Problem.of(
              ProblemKind.FAILED_UPKEEP,
              Extent.of(upkeep.owedNames()),
              upkeep.notDone(failed.message())));
    }
    return problems;
  }

  @Override
  public void save(Problem problem) {
    new ProblemsTables(connection).save(table, problem);
  }

  @Override
  public void remove(ProblemKind kind) {
    new ProblemsTables(connection).remove(table, kind);
  }

  @Override
  public void accept(Problem problem, AcceptedBy by) {
    new ProblemsTables(connection).accept(table, problem, by);
  }
}
