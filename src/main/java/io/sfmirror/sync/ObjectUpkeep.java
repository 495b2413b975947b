package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.SyncResult;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The upkeep of one object, after {@link ObjectSync} has committed its changes. Each range of Ids
 * is a commit of its own, so whatever stops this loses one range at most.
 */
public final class ObjectUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectUpkeep.class);

  // The object's next changes wait for the range that is being read, and so for its Bulk job.
  private static final Duration LONGEST_JOB = Duration.ofMinutes(15);

  private final ReplicatedObject object;
  private final DataPolicy policy;
  private final OrgFacts org;
  private final SyncRequest request;
  private final Source source;
  private final Tally tally;

  public ObjectUpkeep(
      ReplicatedObject object,
      DataPolicy policy,
      OrgFacts org,
      SyncRequest request,
      Source source,
      Tally tally) {
    this.object = object;
    this.policy = policy;
    this.org = org;
    this.request = request;
    this.source = source;

    this.tally = tally;
  }

  /**
   * Does all that is owed, unless {@code changesAreWaiting} says between two steps that new changes
   * are waiting.
   */
  public SyncResult run(Target target, RunId run, BooleanSupplier changesAreWaiting) {
    tally.beginUpkeep();
    source.limitJobsTo(LONGEST_JOB);
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      LOG.debug("{}: began its upkeep", object.name());
      Checkpoint stored = table.checkpoint();
      if (!checkpointMatchesThisRun(table, stored)) {
        return tally.success();
      }
      // The object may have been described again since its changes were read.
      SchemaAligner aligner = new SchemaAligner(object, policy, tally::warn);
      Problems problems = tally.problemsOf(table, stored, object);
      Checkpoint aligned =
          aligner.withFieldsMarked(table, aligner.align(table, stored, problems), false);
      History history = new History(object, source, org.now());
      UpkeepCommits commits =
          new UpkeepCommits(
              new UpkeepCommits.Context(
                  object, request, org.now(), history, tally, run, changesAreWaiting),
              table,
              problems,
              restartedIfAbsentListIsLost(table, aligned));
      try {
        doWhatIsOwed(commits, new UpkeepPass(commits, source, history, org.now()));
      } catch (OpenProblem e) {
        waitFor(e, commits);
      }
      DeleteGuard.closeIfNothingIsHeld(commits.owed(), problems);
      new Masks(object, table, source, problems).note();
      aligner.finishRetyping(table, commits.checkpoint()).ifPresent(commits::save);
      return tally.success();
    }
  }

  /** The policy's tasks that the last commit has left due. */
  public List<Task> dueTasks() {
    return policy.tasksOf(object).stream().filter(task -> task.isDue(tally.checkpoint())).toList();
  }

  /**
   * They come before the rest of the upkeep, whose comparisons would otherwise meet the values that
   * they mend.
   */
  public SyncResult runTasks(Target target, BooleanSupplier changesAreWaiting) {
    tally.beginUpkeep();
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      dueTasks().forEach(task -> task.run(table, changesAreWaiting, tally::warn));
      Optional.ofNullable(table.checkpoint()).ifPresent(tally::setCheckpoint);
    }
    return tally.success();
  }

  /**
   * Takes one step whatever is waiting, so that upkeep advances however short the interval is.
   * Throws if all that is left waits for a problem.
   */
  private void doWhatIsOwed(UpkeepCommits commits, UpkeepPass passes) {
    boolean hasRestartedReconcile = false;
    boolean hasAskedForWithheld = false;
    while (commits.owed().isOwed()) {
      if (UpkeepPlanner.passComesNext(commits.owed(), commits.checkpoint().deleteMarks())) {
        passes.run();
        hasAskedForWithheld = false;
      } else if (commits.owed().shortRead() != null && !hasAskedForWithheld) {
        hasAskedForWithheld = new WithheldRows(commits, source).askAgain();
        if (hasAskedForWithheld) {
          // This does not count as the run's step, or the deletes that follow might never get a
          // turn.
          continue;
        }
      } else if (commits.owed().absentRows() > 0) {
        AbsentRows absent = new AbsentRows(commits, source);
        if (hasRestartedReconcile || !absent.moreHaveVanishedSince()) {
          absent.deleteOrReadAgain();
        } else {
          // Another reconcile finds them all, for the guard to judge. Once in a run is enough.
          commits.save(
              UpkeepPlanner.withPassBegun(
                  object,
                  commits.checkpoint().with(commits.owed().plus(Set.of(Upkeep.Task.RECONCILE))),
                  org.now()));
          hasRestartedReconcile = true;
        }
      } else {
        throw new OpenProblem(commits.problems().find(ProblemKind.SHORT_READ).orElseThrow());
      }
      if (commits.changesAreWaiting()) {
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
            new WithheldRows(commits, source).forNextTry(),
            problem.getMessage(),
            /* isTransient= */ problem.kind() == ProblemKind.SHORT_READ,
            /* awaitsProblem= */ true,
            org.now(),
            Instant.now()));
    tally.noteUpkeepWaits();
  }

  /**
   * The lock was let go after the changes. A run with another config or login may have come in
   * between.
   */
  private boolean checkpointMatchesThisRun(LockedTable table, @Nullable Checkpoint stored) {
    Checkpoint checkpoint = StoredCheckpoint.toGoBy(object, table, stored);
    Position position = checkpoint.position();
    return position != null
        && position.scope().equals(object.scope())
        && !checkpoint.isOfAnotherOrg(org.orgId());
  }

  private static Checkpoint restartedIfAbsentListIsLost(LockedTable table, Checkpoint checkpoint) {
    Upkeep upkeep = checkpoint.upkeep();
    boolean lost =
        upkeep.absentRows() > 0 && table.absentList().ids().count() < upkeep.absentRows();
    return lost ? checkpoint.with(UpkeepPlanner.startedOver(upkeep)) : checkpoint;
  }

  /** Stores that the upkeep was given up, so that later runs back off and go on reporting it. */
  public void noteFailure(Target target, String message, boolean isTransient) {
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      Checkpoint stored = table.checkpoint();
      if (stored != null && stored.upkeep().isOwed()) {
        Checkpoint failed =
            stored.with(
                UpkeepPlanner.afterFailure(
                    stored.upkeep(),
                    message,
                    isTransient,
                    /* awaitsProblem= */ false,
                    org.now(),
                    Instant.now()));
        table.save(failed);
        tally.setCheckpoint(failed);
      }
    } catch (Failure e) {
      LOG.debug(
          "{}: the failure could not be stored, so the next run tries again", object.name(), e);
    }
  }
}
