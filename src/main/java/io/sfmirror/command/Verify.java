package io.sfmirror.command;

import io.sfmirror.command.Preflight.Tables;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.sync.ObjectVerify;
import io.sfmirror.sync.ObjectVerify.Findings;
import io.sfmirror.sync.ParentChanges;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Target;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares tables with Salesforce, on request repairs them, and records what it has found. */
public final class Verify {
  private static final Logger LOG = LoggerFactory.getLogger(Verify.class);

  private final Preflight preflight;
  private final ObjectRunner runner;
  private final Target target;

  public Verify(Preflight preflight, ObjectRunner runner, Target target) {
    this.preflight = preflight;
    this.runner = runner;
    this.target = target;
  }

  /**
   * A repair is a sync with this request, which also reads the rows that differ. Without one, that
   * is left to the next sync.
   */
  public List<VerifyResult> run(
      ObjectFilter filter, ObjectVerify.Options options, @Nullable SyncRequest repair) {
    RunId id = RunId.startingNow();
    Workload described =
        preflight.run(
            new Preflight.Request(
                filter,
                Tables.MUST_EXIST,
                null,
                Due.ALWAYS,
                /* usesStoredDescribes= */ false,
                repair != null && repair.has(SyncRequest.Flag.ALLOW_MASS_DELETE)));
    Workload workload =
        repair == null
            ? described
            : preflight.withParents(described, /* usesStoredDescribes= */ false);
    if (!workload.objects().isEmpty()) {
      target.prepare();
    }
    SyncRun repairs =
        repair == null
            ? null
            : new SyncRun(
                id, workload, preflight.orgFacts(workload), new ParentChanges(), target, runner);
    ProblemReview review = new ProblemReview(workload, target);
    Function<Outcome, VerifyResult> unfinished =
        outcome -> VerifyResult.untouched(review.ofUnfinished(outcome));
    return runner.runAll(
        workload,
        workload.objects(),
        object -> {
          ObjectRunner.ObjectRun run = runner.begin(workload, object);
          try {
            Findings findings =
                run.attempt(
                    (approach, source, tally) ->
                        new ObjectVerify(
                                approach, source, tally, options, workload.orgId(), workload.now())
                            .run(target));
            List<Problem> problems =
                run.attempt((approach, source, tally) -> review.read(object.table().name()));
            VerifyResult result = findings.result().with(object.settings().openAmong(problems));
            boolean differs =
                result.differences() > 0 || Problem.find(ProblemKind.DIFFERS, problems).isPresent();
            if (repair != null && repairs != null && differs) {
              result =
                  result.afterRepair(
                      runRepair(
                          new SyncJob(
                              repairs,
                              object,
                              repair.withRepairOf(findings.toRepair()),
                              problems,
                              null)));
            }
            record(id, result);
            return result;
          } catch (Failure e) {
            return unfinished.apply(run.outcomeOf(e));
          }
        },
        unfinished);
  }

  private static Outcome runRepair(SyncJob job) {
    job.syncChanges();
    if (job.upkeepFollows()) {
      job.doUpkeep(() -> false);
    }
    return job.result().outcome();
  }

  private void record(RunId id, VerifyResult result) {
    try {
      target.recordVerification(id, result);
    } catch (Failure e) {
      LOG.warn(
          "{}: its result is not in sfmirror_verifications. {}",
          result.outcome().name(),
          e.getMessage());
    }
  }
}
