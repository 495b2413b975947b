package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.LockedTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.PartialReads;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens the problems that a run's plan and its reads of changes bring to light, and closes those
 * that they end.
 */
public record ReadProblems(ReplicatedObject object, LockedTable table, Problems problems) {
  // A short read's cause says where the withheld rows are. It is "all" if they may be anywhere, or
  // else the watermark from which changes have to be read again. It is empty if upkeep looks for
  // them.
  private static final String FROM_THE_START = "all";

  /** Call this before the commit, as the new checkpoint no longer shows a gap or a former org. */
  void notePlan(SyncPlan plan) {
    Optional<Watermark> gap = plan.gapSince().map(Watermark::of);
    // An accepted gap is forgotten, so that its acceptance covers no later one.
    problems.closeIf(
        ProblemKind.WINDOW_GAP,
        known ->
            problems.isAccepted(known.kind())
                && !gap.map(Watermark::toString).equals(Optional.of(known.cause())));
    if (gap.isPresent() && !problems.has(ProblemKind.WINDOW_GAP)) {
      problems.raise(
          Problem.of(
                  ProblemKind.WINDOW_GAP,
                  Extent.WHOLE,
                  "The window leaves a gap: changes between %s and %s may not have been read. Close it with: sfmirror sync --since %s"
                          .formatted(
                              gap.get(),
                              plan.window().start(),
                              gap.get().minus(object.settings().lookback()))
                      + "."
                      + Problems.orAccept(ProblemKind.WINDOW_GAP, object.name()))
              .causedBy(gap.get().toString()));
    }
    if (object.settings().deletes().appliesDeletes() || plan.facts().table().isEmpty()) {
      problems.close(ProblemKind.FORMER_ORG);
    } else if (plan.checkpoint().isOfAnotherOrg(plan.orgId())) {
      problems.raise(
          Problem.of(
                  ProblemKind.FORMER_ORG,
                  Extent.WHOLE,
                  "The former org's rows stay, as deletes are ignored. To be rid of them, run init"
                      + " --drop."
                      + Problems.orAccept(ProblemKind.FORMER_ORG, object.name()))
              .causedBy(plan.orgId()));
    }
  }

  /** For reads that lacked this many rows. */
  void noteShortRead(SyncPlan plan, long withheld) {
    if (withheld == 0) {
      return;
    }
    if (!plan.leavesSearchToUpkeep()) {
      Position last = plan.checkpoint().position();
      boolean slicesHadAllRows =
          PartialReads.of(plan).filter(read -> read.windowStart() == null).isPresent();
      Watermark start = plan.readsWholeObject() || slicesHadAllRows ? null : plan.window().start();
      // Whatever is stamped before the last run's settled time was read then.
      Watermark from =
          start != null && start.isTime() && last != null
              ? start.laterOf(Watermark.of(last.deletesFrom()))
              : start;
      noteShortReadFrom(from, withheld);
    } else if (!problems.has(ProblemKind.SHORT_READ)) {
      // The upkeep that follows finds out how many there are in all.
      problems.raise(
          WithheldRows.problem(object.name(), new Extent(withheld, List.of()), problems));
    }
  }

  /**
   * For a table in which upkeep cannot look for them. {@code from} is null if any row may be among
   * them.
   */
  public void noteShortReadFrom(@Nullable Watermark from, long withheld) {
    Problem known = problems.find(ProblemKind.SHORT_READ).orElse(null);
    String cause =
        known == null ? Objects.toString(from, FROM_THE_START) : earlierOf(known.cause(), from);
    String option =
        !isWatermark(cause) || object.changeFields().isCounter() ? "--full" : "--since " + cause;
    String remedy =
        object.changeFields().watermark() == null
            ? "Each run asks for them again."
            : "Runs ask for recent changes again for a day; after that, run sync " + option + ".";
    long rows =
        known == null || from == null ? withheld : Math.max(withheld, known.extent().size());
    problems.raise(
        WithheldRows.problem(object.name(), new Extent(rows, List.of()), remedy, problems)
            .causedBy(cause));
  }

  static boolean isWatermark(String cause) {
    return !cause.isEmpty() && !cause.equals(FROM_THE_START);
  }

  private static String earlierOf(String cause, @Nullable Watermark from) {
    if (!isWatermark(cause)) {
      return cause;
    }
    return from == null ? FROM_THE_START : from.earlierOf(Watermark.parse(cause)).toString();
  }

  void closeAfterCommit(SyncPlan plan, Checkpoint committed) {
    problems.close(ProblemKind.HIDDEN_OBJECT);
    DeleteGuard.closeIfNothingIsHeld(committed.upkeep(), problems);

    if (!plan.hasAllRows()) {
      return;
    }
    problems.closeIf(ProblemKind.WINDOW_GAP, gap -> reachesBack(plan, gap));
    Problem shortRead = problems.find(ProblemKind.SHORT_READ).orElse(null);
    if (shortRead == null || committed.upkeep().shortRead() != null) {
      return;
    }
    if ((plan.readsWholeObject() && plan.readsEveryRowOfTable())
        || (isWatermark(shortRead.cause())
            && (reachesBack(plan, shortRead) || problems.isAccepted(shortRead.kind())))) {
      table.withheldList().clear();
      problems.close(ProblemKind.SHORT_READ);
    }
  }

  private static boolean reachesBack(SyncPlan plan, Problem problem) {
    Watermark start = plan.window().start();
    return start == null
        || plan.readsWholeObject()
        || (!problem.cause().equals(FROM_THE_START)
            && start.compareTo(Watermark.parse(problem.cause())) <= 0);
  }
}
