package io.sfmirror.command;

import io.sfmirror.failure.Failure;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.sync.ParentChanges;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Target;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the objects of one sync share, once the preflight is done. */
record SyncRun(
    RunId id,
    Workload workload,
    OrgFacts org,
    ParentChanges parents,
    Target target,
    ObjectRunner runner) {
  private static final Logger LOG = LoggerFactory.getLogger(SyncRun.class);

  ProblemReview problems() {
    return new ProblemReview(workload, target);
  }

  /**
   * A success is recorded in its own commit. An object that is skipped is recorded only if it has a
   * table that goes stale against the user's will.
   */
  void recordFailures(List<SyncResult> results) {
    List<RunRecord> failures =
        results.stream()
            .filter(result -> result.outcome().status() != Status.OK)
            .filter(
                result ->
                    result.outcome().status() != Status.SKIPPED
                        || ProblemReview.hiddenObject(workload, result.outcome()).isPresent())
            .map(result -> new RunRecord(id, result))
            .toList();
    record(failures);
  }

  /**
   * For work after the last commit, whose calls, warnings and problems belong in the run's entry.
   */
  void recordAgain(SyncResult result) {
    record(List.of(new RunRecord(id, result)));
  }

  private void record(List<RunRecord> runs) {
    try {
      if (!runs.isEmpty() && !workload.outage().isOfDatabase()) {
        target.recordRuns(runs);
      }
    } catch (Failure e) {
      workload.outage().note(e);
      LOG.warn("Some results are not in the run history. {}", e.getMessage());
    }
  }
}
