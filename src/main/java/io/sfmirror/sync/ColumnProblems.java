package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.target.ReadOnlyTable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The problems that show without a row being read, from the config, the describe and the table's
 * columns.
 */
public final class ColumnProblems {
  static final List<ProblemKind> KINDS =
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
  static List<Problem> find(
      ReplicatedObject object,
      DataPolicy policy,
      ReadOnlyTable table,
      Checkpoint checkpoint,
      List<Problem> known) {
    return Stream.concat(
            new StaleColumns(object, table).find(checkpoint, known).stream(),
            policy.pendingHolds(object, table, checkpoint).stream())
        .map(found -> found.continuing(Problem.find(found.kind(), known).orElse(null)))
        .toList();
  }

  /**
   * The same for a command that only looks, with any hold on the deleted rows that the table has
   * kept.
   */
  public static List<Problem> findWithKeptRows(
      ReplicatedObject object,
      DataPolicy policy,
      ReadOnlyTable table,
      Checkpoint checkpoint,
      List<Problem> known) {
    return Stream.concat(
            find(object, policy, table, checkpoint, known).stream(),
            new KeptRows(object, table).newHold().stream())
        .toList();
  }
}
