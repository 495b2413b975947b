package io.sfmirror.verify;

import io.sfmirror.database.Target;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Preflight.Tables;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.sync.ProblemReview;
import io.sfmirror.sync.SyncJob;
import io.sfmirror.sync.SyncRun;
import io.sfmirror.verify.ObjectVerify.Findings;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares tables with Salesforce, on request repairs them, and records what it has found. */
public record Verify(ObjectRunner runner) {
  private static final Logger LOG = LoggerFactory.getLogger(Verify.class);

  /**
   * A repair is a sync with this request, which also reads the rows that differ. Without one, that
   * is left to the next sync.
   */
  public List<VerifyResult> run(
      ObjectFilter filter, ObjectVerify.Options options, @Nullable SyncRequest repair) {
    RunId id = RunId.startingNow();
    Target target = runner.target();
    Workload workload =
        runner
            .preflight()
            .run(
                new Preflight.Request(
                    filter,
                    Tables.MUST_EXIST,
                    null,
                    Due.ALWAYS,
                    /* usesStoredDescribes= */ false,
                    repair != null && repair.has(SyncRequest.Flag.ALLOW_MASS_DELETE),
                    /* withParents= */ repair != null));
    if (!workload.objects().isEmpty()) {
      target.prepare();
    }
    SyncRun repairs = repair == null ? null : SyncRun.begin(id, workload, runner);
    ProblemReview review = new ProblemReview(workload, target);
    Function<Outcome, VerifyResult> unfinished =
        outcome -> VerifyResult.untouched(review.ofUnfinished(outcome));
    return runner.runAll(
        workload,
        object -> {
          ObjectRunner.ObjectRun run = runner.begin(workload, object);
          try {
            Findings findings =
                run.attempt(
                    attempt ->
                        new ObjectVerify(attempt, options, workload.orgId(), workload.now()).run());
            List<Problem> problems = run.attempt(attempt -> review.read(object.table().name()));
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
    job.readChanges();
    if (job.hasTasksDue()) {
      job.runTasks(() -> false);
    }
    return job.result().outcome();
  }

  private void record(RunId id, VerifyResult result) {
    try {
      runner.target().recordVerification(id, result);
    } catch (Failure e) {
      LOG.warn(
          "{}: its result is not in sfmirror_verifications. {}",
          result.outcome().name(),
          e.getMessage());
    }
  }
}
