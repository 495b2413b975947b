package io.sfmirror.sync;

import io.sfmirror.database.Target;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.failure.Failure;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.preflight.Workload;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the objects of one sync share, once the preflight is done. */
public record SyncRun(
    RunId id, Workload workload, OrgFacts org, RunProbes probes, ObjectRunner runner) {
  private static final Logger LOG = LoggerFactory.getLogger(SyncRun.class);

  /** Asks Salesforce what the plans of all objects share. */
  public static SyncRun begin(RunId id, Workload workload, ObjectRunner runner) {
    return new SyncRun(
        id,
        workload,
        new OrgFactsReader(runner.salesforce(), workload, runner.features()).read(),
        new RunProbes(),
        runner);
  }

  SyncRun with(Workload other) {
    return new SyncRun(id, other, org, probes, runner);
  }

  Target target() {
    return runner.target();
  }

  List<Feature> features() {
    return runner.features();
  }

  ProblemReview problems() {
    return new ProblemReview(workload, target());
  }

  void recordFailures(List<SyncResult> results) {
    record(results.stream().filter(result -> isRecordedAsFailure(result.outcome())).toList());
  }

  /**
   * A success is recorded in its own commit. An object that is skipped is recorded only if it has a
   * table that goes stale against the user's will.
   */
  private boolean isRecordedAsFailure(Outcome outcome) {
    return outcome.status() == Status.SKIPPED
        ? ProblemReview.hiddenObject(workload, outcome).isPresent()
        : outcome.status() != Status.OK;
  }

  /**
   * For work after the last commit, whose calls, warnings and problems belong in the run's entry.
   */
  void recordAgain(SyncResult result) {
    record(List.of(result));
  }

  private void record(List<SyncResult> results) {
    try {
      if (!results.isEmpty() && !workload.outage().isOfDatabase()) {
        target().recordRuns(results.stream().map(result -> new RunRecord(id, result)).toList());
      }
    } catch (Failure e) {
      workload.outage().note(e);
      LOG.warn("Some results are not in the run log. {}", e.getMessage());
    }
  }
}
