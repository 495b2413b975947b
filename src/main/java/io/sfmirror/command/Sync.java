package io.sfmirror.command;

import io.sfmirror.command.Preflight.Tables;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.DryRun;
import io.sfmirror.sync.Lookahead;
import io.sfmirror.sync.ObjectSync;
import io.sfmirror.sync.Source;
import io.sfmirror.sync.Tally;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of {@code sync} over all chosen objects. What it does to each is in {@link ObjectSync}.
 */
public final class Sync {
  private static final Logger LOG = LoggerFactory.getLogger(Sync.class);

  private final Preflight preflight;
  private final ObjectRunner runner;
  private final Salesforce salesforce;
  private final Target target;

  public Sync(Preflight preflight, ObjectRunner runner, Salesforce salesforce, Target target) {
    this.preflight = preflight;
    this.runner = runner;
    this.salesforce = salesforce;
    this.target = target;
  }

  /** Throws only for what stops the whole run. An object's failure is in its result. */
  public List<SyncResult> run(ObjectFilter filter, SyncRequest request, Due due, boolean dryRun) {
    RunId run = RunId.startingNow();
    Tables tables = request.has(Flag.CREATE_MISSING) ? Tables.CREATE_MISSING : Tables.MUST_EXIST;
    Workload workload =
        preflight.run(new Preflight.Request(filter, tables, request.acceptOrg(), due));
    if (!dryRun && !workload.objects().isEmpty()) {
      target.prepare();
    }
    OrgFacts org = preflight.orgFacts(workload);
    Map<String, Lookahead> lookaheads = lookAhead(workload, org, request);

    // The largest first, so that it is not left running alone at the end.
    List<ReplicatedObject> objects = new ArrayList<>(workload.objects());
    objects.sort(Comparator.comparingLong(object -> -rowsOf(lookaheads.get(object.name()))));
    ObjectRunner.Work<SyncResult> work =
        (approach, plainSource, tally) -> {
          Source source = plainSource.with(lookaheads.get(approach.object().name()));
          return dryRun
              ? new DryRun(approach, org, source, tally)
                  .run(target, workload.checkpoint(approach.object()), request)
              : new ObjectSync(approach, org, source, tally).run(target, request, run);
        };
    List<SyncResult> results =
        runner.runAll(
            workload,
            objects,
            object -> runner.run(workload, object, work, Tally::failure),
            SyncResult::untouched);
    if (!dryRun) {
      recordFailures(workload, run, results);
    }
    return results;
  }

  private static long rowsOf(@Nullable Lookahead lookahead) {
    return lookahead == null ? 0 : lookahead.probe().size();
  }

  /**
   * By object name. An object that gets no answer here asks for its count and delete log itself.
   */
  private Map<String, Lookahead> lookAhead(Workload workload, OrgFacts org, SyncRequest request) {
    Map<String, Lookahead> lookaheads = new LinkedHashMap<>();
    try (Inspector inspector = target.inspect()) {
      for (ReplicatedObject object : workload.objects()) {
        try {
          ReadOnlyTable table = inspector.table(object.table());
          lookaheads.put(
              object.name(),
              Lookahead.of(object, table, workload.checkpoint(object), org, request));
        } catch (Failure e) {
          LOG.debug(
              "{}: its table cannot be inspected; the error is reported when its turn comes",
              object.name(),
              e);
        }
      }
    }
    try {
      salesforce.probe(lookaheads.values().stream().map(Lookahead::probe).toList(), workload.now());
    } catch (Failure e) {
      // At the API reserve, the objects already found to be idle can still finish.
      if (e.code() != Code.API_LIMIT) {
        throw e;
      }
    }
    return lookaheads;
  }

  /**
   * A success is recorded in its own commit. An object that is always skipped is not recorded at
   * all.
   */
  private void recordFailures(Workload workload, RunId run, List<SyncResult> results) {
    List<RunRecord> failures =
        results.stream()
            .filter(result -> result.outcome().status() != Status.OK)
            .filter(
                result ->
                    result.outcome().status() != Status.SKIPPED
                        || workload.checkpoints().hasSynced(result.outcome().table()))
            .map(result -> new RunRecord(run, result))
            .toList();
    try {
      if (!failures.isEmpty()) {
        target.recordFailures(failures);
      }
    } catch (Failure e) {
      LOG.warn("The failures are not in the run history. {}", e.getMessage());
    }
  }
}
