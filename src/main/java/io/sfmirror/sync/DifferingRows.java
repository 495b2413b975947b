package io.sfmirror.sync;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.text.Plural;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The problem {@code differs}: rows that are known to differ from Salesforce, until a sync has read
 * them again.
 */
public final class DifferingRows {
  // Marks a problem whose named rows are repaired. It closes when the reconcile ends.
  private static final Extent READ_AGAIN = new Extent(0, List.of());

  private DifferingRows() {}

  /**
   * Records that these rows differ. With {@code replaces}, any rows recorded earlier are forgotten;
   * otherwise these are added to them.
   */
  public static void raise(Problems problems, Extent rows, boolean replaces, String what) {
    Extent all =
        problems
            .find(ProblemKind.DIFFERS)
            .filter(known -> !replaces)
            .map(known -> union(known.extent(), rows))
            .orElse(rows);
    problems.raise(
        Problem.of(
            ProblemKind.DIFFERS,
            all,
            what + " The next sync reads them again, and so does verify --repair."));
  }

  private static Extent union(Extent one, Extent other) {
    Set<String> ids = new HashSet<>(one.items());
    ids.addAll(other.items());
    long unnamed = Math.max(one.size() - one.items().size(), other.size() - other.items().size());
    return new Extent(ids.size() + unnamed, List.copyOf(ids));
  }

  /** The request for a sync of a table that has these problems. */
  static SyncRequest withRepair(SyncRequest request, List<Problem> problems) {
    return Problem.find(ProblemKind.DIFFERS, problems)
        .map(Problem::extent)
        .filter(rows -> !rows.equals(READ_AGAIN))
        .map(request::withRepairOf)
        .orElse(request);
  }

  /**
   * For the end of a sync that has committed its changes.
   *
   * @param before the problems with which it began
   * @param pending the upkeep that it leaves
   * @param skipped the rows that it has left alone, as the table has a newer stamp than Salesforce
   *     sent
   */
  public static void afterSync(
      Problems problems, List<Problem> before, Upkeep pending, Set<String> skipped) {
    Optional<Extent> repaired = Problem.find(ProblemKind.DIFFERS, before).map(Problem::extent);
    // A verify may have found more in the meantime.
    Problem known =
        problems
            .find(ProblemKind.DIFFERS)
            .filter(
                problem ->
                    problem.extent().equals(READ_AGAIN)
                        || repaired.equals(Optional.of(problem.extent())))
            .orElse(null);
    if (known != null && pending.has(Upkeep.Kind.RECONCILE)) {
      problems.raise(Problem.of(ProblemKind.DIFFERS, READ_AGAIN, known.message()));
    } else if (known != null) {
      problems.close(ProblemKind.DIFFERS);
    }
    raiseForSkipped(problems, skipped);
  }

  static void raiseForSkipped(Problems problems, Set<String> skipped) {
    if (!skipped.isEmpty()) {
      raise(
          problems,
          Extent.of(skipped),
          /* replaces= */ false,
          Plural.of(skipped.size(), "row was", "rows were")
              + " left alone, as the table has a newer stamp than Salesforce sent.");
    }
  }
}
