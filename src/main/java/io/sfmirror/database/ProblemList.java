package io.sfmirror.database;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.database.state.ProblemsTables;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.problem.ProblemKind.Group;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One table's problems. They need no lock, so that they can be accepted while a run holds the
 * table. Each change is durable at once.
 *
 * <p>Rejects, failed upkeep and a feature's failures are stored facts already. So their problems
 * are worked out from those on each reading, and cannot disagree with them.
 */
public record ProblemList(Target target, SqlConnection connection, String table) {

  /** Who accepted a problem. The names are stored, in lower case. */
  public enum AcceptedBy {
    COMMAND,
    UPGRADE
  }

  /** By table name. It writes nothing. */
  static Map<String, List<Problem>> readAll(
      Target target, Catalog catalog, Checkpoints checkpoints) {
    SqlConnection connection = catalog.connection();
    Map<String, List<Problem>> saved =
        catalog.exists(ProblemsTables.PROBLEMS.name())
            ? new ProblemsTables(connection).read(DSL.noCondition())
            : Map.of();
    Map<String, Long> rejects = RejectsTable.counts(catalog);
    Map<String, List<Problem>> ofFeatures =
        failuresOfFeatures(target, checkpoints.readable(), catalog);
    Map<String, List<Problem>> all = new HashMap<>();
    for (Map.Entry<String, Checkpoint> entry : checkpoints.readable().entrySet()) {
      String table = entry.getKey();
      List<Problem> failures =
          new ProblemList(target, connection, table)
              .failures(
                  rejects.getOrDefault(table, 0L),
                  ofFeatures.getOrDefault(table, List.of()),
                  entry.getValue());
      all.put(table, combined(saved.getOrDefault(table, List.of()), failures));
    }
    // A table without a checkpoint keeps its holds on privacy, so that they can be seen and
    // accepted.
    saved.forEach(
        (table, problems) ->
            all.putIfAbsent(table, problems.stream().filter(ProblemList::isPrivacyHold).toList()));
    // Of a dropped table, only its versions and its files are left to hold changes for.
    for (String table : checkpoints.ofDroppedTables().keySet()) {
      all.put(
          table,
          saved.getOrDefault(table, List.of()).stream()
              .filter(problem -> problem.kind().group() == Group.HOLD)
              .toList());
    }
    return all;
  }

  private static boolean isPrivacyHold(Problem problem) {
    return problem.kind() == ProblemKind.NEW_HASH_KEY
        || problem.kind() == ProblemKind.NEW_FIELD
        || problem.kind() == ProblemKind.LIFTED_PROTECTION;
  }

  public List<Problem> saved() {
    return new ProblemsTables(connection).read(TABLE_NAME.eq(table)).getOrDefault(table, List.of());
  }

  /**
   * The list that every check reads: the saved problems, and those that follow from the table's
   * rejects, failed files and failed upkeep. It saves the latter, so that they keep their age.
   */
  public List<Problem> review() {
    return review(() -> {});
  }

  /** The same, after an update of the saved problems. */
  public List<Problem> review(Runnable update) {
    CheckpointTable checkpoints = new CheckpointTable(connection, target.codec());
    IdSet rejects = new RejectsTable(connection, table).all();
    connection.readAhead(
        List.of(this::saved, () -> checkpoints.findAll(List.of(table)), rejects::count));
    update.run();

    List<Problem> saved = saved();
    Map<String, Checkpoint> stored = checkpoints.findAll(List.of(table));
    List<Problem> ofFeatures =
        failuresOfFeatures(target, stored, new Catalog(connection)).getOrDefault(table, List.of());
    List<Problem> all = combined(saved, failures(rejects.count(), ofFeatures, stored.get(table)));
    for (ProblemKind kind : ProblemKind.values()) {
      Optional<Problem> before = Problem.find(kind, saved);
      Optional<Problem> now = Problem.find(kind, all);
      if (!before.map(Problem::extent).equals(now.map(Problem::extent))) {
        now.ifPresentOrElse(this::save, () -> remove(kind));
      }
    }
    return all;
  }

  private static Map<String, List<Problem>> failuresOfFeatures(
      Target target, Map<String, Checkpoint> checkpoints, Catalog catalog) {
    Map<String, List<Problem>> byTable = new HashMap<>();
    for (FeatureStorage feature : target.features()) {
      feature
          .failures(checkpoints, catalog)
          .forEach(
              (table, problems) ->
                  byTable.computeIfAbsent(table, absent -> new ArrayList<>()).addAll(problems));
    }
    return byTable;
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

  private List<Problem> failures(
      long rejects, List<Problem> ofFeatures, @Nullable Checkpoint checkpoint) {
    List<Problem> problems = new ArrayList<>(ofFeatures);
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
    Upkeep upkeep = checkpoint == null ? Upkeep.NONE : checkpoint.upkeep();
    Upkeep.Failed failed = upkeep.failure();
    if (failed != null && !failed.awaitsProblem()) {
      problems.add(
          Problem.of(
              ProblemKind.FAILED_UPKEEP,
              Extent.of(upkeep.pendingNames()),
              upkeep.notDone(failed.message())));
    }
    return problems;
  }

  /** In place of any other of its kind. */
  public void save(Problem problem) {
    new ProblemsTables(connection).save(table, problem);
  }

  public void remove(ProblemKind kind) {
    new ProblemsTables(connection).remove(table, kind);
  }

  /** Records that it is accepted at the extent that it has here. */
  public void accept(Problem problem, AcceptedBy by) {
    new ProblemsTables(connection).accept(table, problem, by.name().toLowerCase(Locale.ROOT));
  }
}
