package io.sfmirror.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Api;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.SyncResult;
import io.sfmirror.sync.DifferingRows;
import io.sfmirror.sync.Lookahead;
import io.sfmirror.sync.ObjectFiles;
import io.sfmirror.sync.ObjectSync;
import io.sfmirror.sync.ObjectUpkeep;
import io.sfmirror.sync.Problems;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One object's part in a sync: first its changes, and then any upkeep, its files and its
 * compaction. The changes are a call of their own, so that every object's changes can come before
 * anyone's upkeep. No call throws, unless it is cancelled.
 */
public final class SyncJob {
  private static final Logger LOG = LoggerFactory.getLogger(SyncJob.class);

  private final SyncRun run;
  private final ReplicatedObject object;
  private final SyncRequest request;
  private final SyncRequest requestWithRepair;
  private final List<Problem> problemsBefore;
  private final @Nullable Lookahead lookahead;
  private ReplicatedObject asLastAttempted;
  // Both are set by syncChanges. The object's elapsed time counts from when its ObjectRun is
  // created, so the constructor does not create it.
  private ObjectRunner.@Nullable ObjectRun objectRun;
  private @Nullable SyncResult result;
  // The first thing that went wrong. The files are still fetched if upkeep fails.
  private @Nullable Failure failure;
  // Whether the upkeep that is owed is left to a later run.
  private boolean upkeepWaits;

  /** The job also repairs the rows that {@code problemsBefore} names as differing. */
  SyncJob(
      SyncRun run,
      ReplicatedObject object,
      SyncRequest request,
      List<Problem> problemsBefore,
      @Nullable Lookahead lookahead) {
    this.problemsBefore = problemsBefore;
    this.requestWithRepair = DifferingRows.withRepair(request, problemsBefore);
    this.run = run;
    this.object = object;
    this.asLastAttempted = object;
    this.request = request;
    this.lookahead = lookahead;
  }

  public String object() {
    return object.name();
  }

  /** The object as its changes were read. An attempt may have described it again. */
  public ReplicatedObject asLastAttempted() {
    return asLastAttempted;
  }

  /** How many rows have changed, as far as is known in advance. */
  long size() {
    return lookahead == null ? 0 : lookahead.probe().size();
  }

  /** Whether it has many rows to read, or will have to wait for a Bulk job all the same. */
  public boolean isLarge() {
    return size() >= (object.settings().api() == Api.BULK ? 1 : object.settings().largeExtract());
  }

  public void syncChanges() {
    ObjectRunner.ObjectRun begun = run.runner().begin(run.workload(), object);
    objectRun = begun;
    try {
      result =
          begun.attempt(
              (approach, source, tally) -> {
                asLastAttempted = approach.object();
                return new ObjectSync(approach, run.org(), source.with(lookahead), tally)
                    .run(run.target(), requestWithRepair, run.id(), run.parents());
              });
      backOffIfDue();
    } catch (Failure e) {
      fail(e);
    }
    if (!upkeepFollows()) {
      reviewProblems();
    }
  }

  private void backOffIfDue() {
    Upkeep owed = requireNonNull(result().upkeep());
    Upkeep.Failed failed = owed.failure();
    if (failed == null) {
      return;
    }
    List<Problem> problems = currentProblems();
    upkeepWaits = UpkeepPlanner.backsOff(object, owed, problems, request, run.org().now());
    if (upkeepWaits && !failed.awaitsProblem() && !acceptsFailedUpkeep(problems)) {
      fail(upkeepFailure(Code.UPKEEP_FAILED, owed, failed.message()));
    }
  }

  private List<Problem> currentProblems() {
    return problemsAfter(unchanged -> {});
  }

  private List<Problem> problemsAfter(Consumer<Problems> update) {
    return requireNonNull(objectRun)
        .attempt((approach, source, tally) -> run.problems().after(object.table().name(), update));
  }

  private boolean acceptsFailedUpkeep(List<Problem> problems) {
    return Problem.find(ProblemKind.FAILED_UPKEEP, problems)
        .filter(object.settings()::accepts)
        .isPresent();
  }

  /** Adds the open problems to the result. If they cannot be read, the job fails. */
  private void reviewProblems() {
    // A repair is not done until the files of its rows have been checked too.
    boolean hasRepaired =
        result().committedChanges()
            && (object.table().files().isEmpty() || result().files() != null);
    if (failure != null && !hasRepaired) {
      return;
    }
    Set<String> skipped = requireNonNull(objectRun).tally().skippedAsOlder();
    Upkeep owed = requireNonNull(result().upkeep());
    try {
      List<Problem> open =
          object
              .settings()
              .openAmong(
                  problemsAfter(
                      problems ->
                          DifferingRows.afterSync(problems, problemsBefore, owed, skipped)));
      result = result().with(open);
      if (!open.isEmpty() && failure == null) {
        run.recordAgain(result);
      }
    } catch (Failure e) {
      fail(e);
    }
  }

  /** Whether {@link #doUpkeep} has anything to do. */
  public boolean upkeepFollows() {
    return hasTasksDue() || owesUpkeep() || mayOweFiles() || owesCompaction();
  }

  boolean hasLostDatabase() {
    return run.workload().outage().isOfDatabase();
  }

  private boolean hasTasksDue() {
    return result().committedChanges() && !upkeepOf(asLastAttempted).dueTasks().isEmpty();
  }

  private ObjectUpkeep upkeepOf(ReplicatedObject attempted) {
    ObjectRunner.ObjectRun begun = requireNonNull(objectRun);
    return new ObjectUpkeep(
        attempted,
        run.workload().policy(),
        run.org(),
        requestWithRepair,
        begun.source(),
        begun.tally());
  }

  private boolean owesUpkeep() {
    return failure == null && !upkeepWaits && requireNonNull(result().upkeep()).isOwed();
  }

  private boolean owesCompaction() {
    return result().committedChanges() && run.target().isDueForCompaction(object.table().name());
  }

  /** Files that were stored before 'blobs' was turned off may have to be erased. */
  private boolean mayOweFiles() {
    Checkpoint checkpoint = run.workload().checkpoint(object);
    return result().committedChanges()
        && (!object.table().files().isEmpty()
            || (checkpoint != null && checkpoint.tableState().files() != null));
  }

  /**
   * {@code changesAreWaiting} is asked between two ranges or files whether to leave the rest to the
   * object's next run, or to another call of this method.
   */
  public void doUpkeep(BooleanSupplier changesAreWaiting) {
    ObjectRunner.ObjectRun begun = requireNonNull(objectRun);
    Optional<Failure> ofTasks =
        hasTasksDue() ? doTasks(begun, changesAreWaiting) : Optional.empty();
    if (owesUpkeep()) {
      doOwedUpkeep(begun, changesAreWaiting);
    }
    // Only now, so that a failing task does not keep the upkeep from its turn.
    ofTasks.ifPresent(this::fail);
    if (mayOweFiles()) {
      doFiles(begun, changesAreWaiting);
    }
    if (owesCompaction()) {
      LogContext.log(
          List.of(object.name()),
          () ->
              run.target()
                  .compact(object.table(), warning -> LOG.warn("{}: {}", object.name(), warning)));
    }
    reviewProblems();
  }

  private Optional<Failure> doTasks(
      ObjectRunner.ObjectRun begun, BooleanSupplier changesAreWaiting) {
    try {
      SyncResult done =
          begun.attempt(
              (approach, source, tally) ->
                  upkeepOf(approach.object()).runTasks(run.target(), changesAreWaiting));
      if (failure == null) {
        result = done;
      }
      return Optional.empty();
    } catch (Failure e) {
      return Optional.of(
          new Failure(
              e.code(),
              "Its changes are committed, but its protected columns are not all checked. "
                  + e.getMessage(),
              "",
              e));
    }
  }

  private void doFiles(ObjectRunner.ObjectRun begun, BooleanSupplier changesAreWaiting) {
    try {
      SyncResult done =
          begun.attempt(
              (approach, source, tally) ->
                  new ObjectFiles(approach.object(), run.target(), source, tally)
                      .run(requestWithRepair, run.org().now(), changesAreWaiting));
      if (failure == null) {
        result = done;
        run.recordAgain(done);
      } else {
        fail(failure);
      }
    } catch (Failure e) {
      String message =
          "Its rows are committed, but not all of their files are in. " + e.getMessage();
      if (failure != null) {
        // The result has room for one error, and the upkeep's came first.
        begun.tally().warn(message);
      }
      fail(new Failure(e.code(), message, "", e));
    }
  }

  private void doOwedUpkeep(ObjectRunner.ObjectRun begun, BooleanSupplier changesAreWaiting) {
    try {
      result =
          begun.attempt(
              (approach, source, tally) ->
                  upkeepOf(approach.object()).run(run.target(), run.id(), changesAreWaiting));
      upkeepWaits = begun.tally().upkeepWaits();
    } catch (Failure e) {
      giveUpUpkeep(begun, e);
    }
  }

  private void giveUpUpkeep(ObjectRunner.ObjectRun begun, Failure why) {
    // The API reserve, another run's lock or an outage is no reason for this upkeep to back off.
    boolean ownFault =
        why.code() == Code.BUG || (why.scope() != Failure.Scope.RUN && !why.code().postpones());
    if (ownFault) {
      upkeepOf(object)
          .noteFailure(run.target(), run.runner().redact(why.getMessage()), why.isTransient());
      if (failsAsAccepted()) {
        begun
            .tally()
            .warn(requireNonNull(begun.tally().success().upkeep()).notDone(why.getMessage()));
        result = begun.tally().success();
        upkeepWaits = true;
        return;
      }
    }
    // The object itself can be replicated, as its changes have just shown.
    Code code = why.code() == Code.NOT_REPLICABLE ? Code.UPKEEP_FAILED : why.code();
    fail(upkeepFailure(code, requireNonNull(begun.tally().success().upkeep()), why.getMessage()));
  }

  private boolean failsAsAccepted() {
    try {
      return acceptsFailedUpkeep(problemsBefore) && acceptsFailedUpkeep(currentProblems());
    } catch (Failure e) {
      return false;
    }
  }

  private Failure upkeepFailure(Code code, Upkeep owed, String why) {
    Upkeep.Failed failed = owed.failure();
    return new Failure(
        code,
        owed.notDone(why),
        failed != null && failed.retryAt().isAfter(run.org().now())
            ? "It is tried again from " + Watermark.of(failed.retryAt()) + "."
            : "");
  }

  private void fail(Failure why) {
    failure = requireNonNullElse(failure, why);
    ObjectRunner.ObjectRun begun = requireNonNull(objectRun);
    result = begun.tally().failure(run.problems().ofUnfinished(begun.outcomeOf(failure)));
    run.recordFailures(List.of(result));
  }

  /** How the object has fared so far. There is none before {@link #syncChanges}. */
  public SyncResult result() {
    return requireNonNull(result);
  }
}
