package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records a run that Salesforce stopped before it reached its objects, so that status shows why.
 */
record FailedStart(Config config, Target target, RunId run) {
  private static final Logger LOG = LoggerFactory.getLogger(FailedStart.class);

  /**
   * Adds an entry for each table that the run was for. A scheduled one is for those that are due.
   */
  void record(Failure failure, String message, ObjectFilter filter, boolean isScheduled) {
    try {
      List<RunRecord> entries = new ArrayList<>();
      for (ConfiguredObject object : tables(filter, isScheduled)) {
        Outcome outcome =
            new Outcome(
                object.name(), object.table(), Status.FAILED, failure.code(), List.of(), message);
        entries.add(new RunRecord(run, SyncResult.untouched(outcome)));
      }
      if (!entries.isEmpty()) {
        target.recordRuns(entries);
      }
    } catch (Failure e) {
      LOG.debug("The failure is not in the run log", e);
    }
  }

  private List<ConfiguredObject> tables(ObjectFilter filter, boolean isScheduled) {
    try (Inspector inspector = target.inspect()) {
      Checkpoints checkpoints = inspector.checkpoints();
      return ObjectList.withTables(config, checkpoints.objectsByTable(), target.names()).stream()
          .filter(object -> filter.has(object.name()) && object.settings().enabled())
          .filter(object -> !isScheduled || isDue(object, checkpoints))
          .toList();
    }
  }

  /** By this machine's clock, as Salesforce's cannot be read. */
  private boolean isDue(ConfiguredObject object, Checkpoints checkpoints) {
    Duration every = checkpoints.interval(object);
    Position last = checkpoints.position(object.table());
    return every == null || last == null || !last.syncedAt().plus(every).isAfter(run.startedAt());
  }
}
