package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.LockedTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * When one object's upkeep gets a turn, and what follows if it fails. {@link ObjectUpkeep} does the
 * work.
 */
final class UpkeepTask implements Task {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepTask.class);

  private final SyncRun run;
  private final ObjectRunner.ObjectRun objectRun;
  private final ReplicatedObject object;
  private final List<Problem> problemsBefore;
  // Whether what is pending is left to a later run.
  private boolean waits;

  UpkeepTask(
      SyncRun run,
      ObjectRunner.ObjectRun objectRun,
      ReplicatedObject object,
      List<Problem> problemsBefore) {
    this.run = run;
    this.objectRun = objectRun;
    this.object = object;
    this.problemsBefore = problemsBefore;
  }

  private Upkeep upkeep() {
    return objectRun.report().checkpoint().upkeep();
  }

  /**
   * If it has failed a short while ago, it waits. That is the object's failure in this run too,
   * unless it is accepted.
   */
  Optional<Failure> backOffIfDue(SyncRequest request) {
    Upkeep.Failed failed = upkeep().failure();
    if (failed == null) {
      return Optional.empty();
    }
    // It also waits if the problems cannot be read.
    waits = true;
    List<Problem> problems = currentProblems();
    waits = UpkeepPlanner.backsOff(object, upkeep(), problems, request, run.org().now());
    return waits && !failed.awaitsProblem() && !acceptsFailure(problems)
        ? Optional.of(failure(Code.UPKEEP_FAILED, failed.message()))
        : Optional.empty();
  }

  @Override
  public boolean isDue(Checkpoint committed) {
    return !waits && committed.upkeep().isPending();
  }

  @Override
  public void run(Attempt attempt, SyncRequest request, BooleanSupplier shouldYield) {
    waits = new ObjectUpkeep(attempt, run.org(), request).run(run.id(), shouldYield);
  }

  @Override
  public Optional<Failure> giveUp(Failure why) {
    waits = true;
    // The API reserve, another run's lock or an outage is no reason for this upkeep to back off.
    boolean isOwnFault =
        why.code() == Code.BUG || (why.scope() != Failure.Scope.RUN && !why.code().postpones());
    if (isOwnFault) {
      storeFailure(why);
      if (failsAsAccepted()) {
        objectRun.report().warn(upkeep().notDone(why.getMessage()));
        return Optional.empty();
      }
    }
    // The object itself can be replicated, as its changes have just shown.
    return Optional.of(
        failure(
            why.code() == Code.NOT_REPLICABLE ? Code.UPKEEP_FAILED : why.code(), why.getMessage()));
  }

  /** So that later runs back off, and go on reporting it. */
  private void storeFailure(Failure why) {
    try (LockedTable table = run.target().lock(object.table(), objectRun.report()::warn)) {
      Checkpoint stored = table.checkpoint();
      if (stored != null && stored.upkeep().isPending()) {
        Checkpoint failed =
            stored.with(
                UpkeepPlanner.afterFailure(
                    stored.upkeep(),
                    run.runner().secrets().redact(why.getMessage()),
                    why.isTransient(),
                    /* awaitsProblem= */ false,
                    run.org().now(),
                    Instant.now()));
        table.save(failed);
        objectRun.report().setCheckpoint(failed);
      }
    } catch (Failure e) {
      LOG.debug(
          "{}: the failure could not be stored, so the next run tries again", object.name(), e);
    }
  }

  private boolean failsAsAccepted() {
    try {
      return acceptsFailure(problemsBefore) && acceptsFailure(currentProblems());
    } catch (Failure e) {
      return false;
    }
  }

  private List<Problem> currentProblems() {
    return objectRun.attempt(attempt -> run.problems().read(object.table().name()));
  }

  private boolean acceptsFailure(List<Problem> problems) {
    return Problem.find(ProblemKind.FAILED_UPKEEP, problems)
        .filter(object.settings()::accepts)
        .isPresent();
  }

  private Failure failure(Code code, String why) {
    Upkeep.Failed failed = upkeep().failure();
    return new Failure(
        code,
        upkeep().notDone(why),
        failed != null && failed.retryAt().isAfter(run.org().now())
            ? "It is tried again from " + Watermark.of(failed.retryAt()) + "."
            : "");
  }
}
