package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.ProblemKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The upkeep of one object, after {@link ObjectSync} has committed its changes. Each range of Ids
 * is a commit of its own, so whatever stops this loses one range at most.
 */
record ObjectUpkeep(Attempt attempt, OrgFacts org, SyncRequest request) {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectUpkeep.class);

  // The object's next changes wait for the range that is being read, and so for its Bulk job.
  private static final Duration LONGEST_JOB = Duration.ofMinutes(15);

  /**
   * Does all that is pending, unless {@code shouldYield} says so between two steps. Returns whether
   * what is left waits for a problem, or for a column.
   */
  boolean run(RunId run, BooleanSupplier shouldYield) {
    attempt.source().extractor().limitJobsTo(LONGEST_JOB);
    try (LockedObject locked = attempt.lock()) {
      LOG.debug("{}: began its upkeep", object().name());
      LockedTable table = locked.table();
      if (!checkpointMatchesThisRun(table, locked.stored())) {
        return false;
      }
      // The object may have been described again since its changes were read.
      SchemaAligner aligner = new SchemaAligner(attempt);
      Checkpoint aligned =
          aligner.withFilledFieldsRecorded(table, aligner.align(locked, locked.stored()), false);
      UpkeepCommits commits =
          new UpkeepCommits(
              locked, request, run, shouldYield, restartedIfAbsentListIsLost(table, aligned));
      boolean waits = false;
      try {
        doWhatIsPending(commits, new UpkeepPass(commits));
      } catch (OpenProblem e) {
        waitFor(e, commits);
        waits = true;
      }
      if (!object().table().postponedFields().isEmpty()) {
        waits = waits || !commits.pending().isPending();
        commits.save(UpkeepPlanner.withBackfillOfPostponed(object(), commits.pending()));
      }
      DeleteGuard.closeIfNothingIsHeld(commits.pending(), locked.problems());
      Masks.of(locked).note();
      aligner.finishRetyping(table, commits.checkpoint()).ifPresent(commits::save);
      return waits;
    }
  }

  private ReplicatedObject object() {
    return attempt.object();
  }

  /**
   * Takes one step whatever is waiting, so that upkeep advances however short the interval is.
   * Throws if all that is left waits for a problem.
   */
  private void doWhatIsPending(UpkeepCommits commits, UpkeepPass passes) {
    boolean hasRestartedReconcile = false;
    boolean hasAskedForWithheld = false;
    while (commits.pending().isPending()) {
      if (UpkeepPlanner.passComesNext(commits.pending(), commits.checkpoint().deleteContext())) {
        passes.run();
        hasAskedForWithheld = false;
      } else if (commits.pending().shortRead() != null && !hasAskedForWithheld) {
        hasAskedForWithheld = new WithheldRows(commits).askAgain();
        if (hasAskedForWithheld) {
          // This does not count as the run's step, or the deletes that follow might never get a
          // turn.
          continue;
        }
      } else if (commits.pending().absentRows() > 0) {
        AbsentRows absent = new AbsentRows(commits);
        if (hasRestartedReconcile || !absent.moreHaveVanishedSince()) {
          absent.deleteOrReadAgain();
        } else {
          // Another reconcile finds them all, for the guard to judge. Once in a run is enough.
          commits.save(
              UpkeepPlanner.withPassBegun(
                  object(),
                  commits.checkpoint().with(commits.pending().plus(Set.of(Upkeep.Kind.RECONCILE))),
                  org.now()));
          hasRestartedReconcile = true;
        }
      } else {
        throw new OpenProblem(commits.problems().find(ProblemKind.SHORT_READ).orElseThrow());
      }
      if (commits.shouldYield()) {
        return;
      }
    }
  }

  /**
   * Nothing has failed, but asking again in every run would waste calls. A short read may be over
   * by the next run, so that one does ask.
   */
  private void waitFor(OpenProblem problem, UpkeepCommits commits) {
    commits.save(
        UpkeepPlanner.afterFailure(
            new WithheldRows(commits).forNextTry(),
            problem.getMessage(),
            /* isTransient= */ problem.kind() == ProblemKind.SHORT_READ,
            /* awaitsProblem= */ true,
            org.now(),
            Instant.now()));
  }

  /**
   * The lock was let go after the changes. A run with another config or login may have come in
   * between.
   */
  private boolean checkpointMatchesThisRun(LockedTable table, @Nullable Checkpoint stored) {
    Checkpoint checkpoint = StoredCheckpoint.effective(object(), table, stored);
    Position position = checkpoint.position();
    return position != null
        && position.scope().equals(object().scope())
        && !checkpoint.isOfAnotherOrg(org.orgId());
  }

  private static Checkpoint restartedIfAbsentListIsLost(LockedTable table, Checkpoint checkpoint) {
    Upkeep upkeep = checkpoint.upkeep();
    boolean lost =
        upkeep.absentRows() > 0 && table.absentList().ids().count() < upkeep.absentRows();
    return lost ? checkpoint.with(UpkeepPlanner.startedOver(upkeep)) : checkpoint;
  }
}
