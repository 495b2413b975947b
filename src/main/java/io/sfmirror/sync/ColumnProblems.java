package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The problems that show without a row being read, from the config, the describe and the table's
 * columns.
 */
public final class ColumnProblems {
  public static final List<ProblemKind> KINDS =
      List.of(
          ProblemKind.STALE_COLUMN,
          ProblemKind.NEW_HASH_KEY,
          ProblemKind.LIFTED_PROTECTION,
          ProblemKind.NEW_FIELD,
          ProblemKind.DERIVED_VALUES);

  private ColumnProblems() {}

  /**
   * It changes nothing. {@code known} are the table's stored problems, whose age and acceptance the
   * found ones take over.
   */
  public static List<Problem> find(
      ReplicatedObject object,
      List<Feature> features,
      ObjectTable table,
      Checkpoint checkpoint,
      List<Problem> known) {
    return Stream.concat(
            new StaleColumns(object, table).find(checkpoint, known).stream(),
            features.stream()
                .flatMap(feature -> feature.pendingHolds(object, table, checkpoint).stream()))
        .map(found -> found.continuing(Problem.find(found.kind(), known).orElse(null)))
        .toList();
  }

  /**
   * For a command that only looks: those that are not accepted, with any hold on the deleted rows
   * that the table has kept.
   */
  public static List<Problem> findOpen(
      ReplicatedObject object,
      List<Feature> features,
      ObjectTable table,
      Checkpoint checkpoint,
      List<Problem> known) {
    List<Problem> found = new ArrayList<>(find(object, features, table, checkpoint, known));
    new KeptRows(object, table).newHold().ifPresent(found::add);
    return object.settings().openAmong(found);
  }
}
