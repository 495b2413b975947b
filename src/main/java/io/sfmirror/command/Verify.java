package io.sfmirror.command;

import io.sfmirror.command.Preflight.Tables;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.sync.ObjectVerify;
import io.sfmirror.sync.ObjectVerify.Findings;
import io.sfmirror.sync.ParentChanges;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares tables with Salesforce, and on request repairs them. */
public final class Verify {
  private final Preflight preflight;
  private final ObjectRunner runner;
  private final Target target;

  public Verify(Preflight preflight, ObjectRunner runner, Target target) {
    this.preflight = preflight;
    this.runner = runner;
    this.target = target;
  }

  /**
   * A repair is a sync with this request, which also reads the rows that differ. Without one,
   * differences are only reported.
   */
  public List<VerifyResult> run(ObjectFilter filter, boolean deep, @Nullable SyncRequest repair) {
    RunId run = RunId.startingNow();
    Workload described = preflight.run(new Preflight.Request(filter, Tables.MUST_EXIST));
    Workload workload =
        repair == null
            ? described
            : preflight.withFormulaInputs(described, /* usesStoredDescribes= */ false);
    if (!workload.objects().isEmpty()) {
      target.prepare();
    }
    OrgFacts org = repair == null ? null : preflight.orgFacts(workload);
    ParentChanges parents = new ParentChanges();
    return runner.runAll(
        workload,
        workload.objects(),
        object -> {
          Findings findings =
              runner.run(
                  workload,
                  object,
                  (approach, source, tally) ->
                      new ObjectVerify(approach.object(), source, tally).run(target, deep),
                  (tally, outcome) ->
                      new Findings(VerifyResult.untouched(outcome), List.of(), false));
          if (repair == null || org == null || findings.result().differences() == 0) {
            return findings.result();
          }
          SyncJob job =
              new SyncJob(
                  new SyncRun(run, workload, org, parents, target, runner),
                  object,
                  repairOf(findings, repair),
                  null);
          job.syncChanges();
          if (job.upkeepFollows()) {
            job.doUpkeep(() -> false);
          }
          return findings.result().afterRepair(job.result().outcome());
        },
        VerifyResult::untouched);
  }

  private static SyncRequest repairOf(Findings findings, SyncRequest repair) {
    VerifyResult found = findings.result();
    return repair
        .with(Flag.OVERWRITE_NEWER)
        .withIds(findings.toRead())
        .withIf(findings.hasMoreToRead(), Flag.FULL)
        .withIf(found.duplicates() > 0, Flag.REMOVE_DUPLICATES)
        .withIf(found.extra() + found.versions() > 0, Flag.RECONCILE);
  }
}
