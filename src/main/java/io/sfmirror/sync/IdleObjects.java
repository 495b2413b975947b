package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.LockedTable.Applied;
import io.sfmirror.database.LockedTable.Completion;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.state.CheckpointTable.Advance;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Counts;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.extract.Probe;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which objects are idle: no read is left for them, and no work is pending. Those only
 * advance their checkpoints, in one commit that they share.
 *
 * <p>This is only a shortcut. An object that it is unsure of, or fails at, gets a {@link SyncJob},
 * which alone retries and reports errors.
 */
record IdleObjects(SyncRun run) {
  private static final Logger LOG = LoggerFactory.getLogger(IdleObjects.class);

  /** {@code warnings} are those that {@link ObjectSync} would give about the fields. */
  record Idle(SyncPlan plan, List<String> warnings) {}

  /**
   * For look-aheads whose probes have been sent. The inspector is the one that their tables came
   * from.
   */
  List<Idle> among(Collection<Lookahead> lookaheads, Inspector inspector) {
    Map<ObjectTable, Idle> idle = new LinkedHashMap<>();
    for (Lookahead lookahead : lookaheads) {
      List<String> warnings = new ArrayList<>();
      try {
        if (noReadIsLeft(lookahead)
            && checkpointHasNoWork(lookahead.plan())
            && tableHasNoWork(lookahead, warnings::add)) {
          idle.put(lookahead.table(), new Idle(lookahead.plan(), warnings));
        }
      } catch (Failure e) {
        LOG.debug(
            "{}: its table cannot be inspected; the error is reported when its turn comes",
            lookahead.plan().object().name(),
            e);
      }
    }
    try {
      Map<ObjectTable, Checkpoint> checkpoints = new LinkedHashMap<>();
      idle.forEach((table, object) -> checkpoints.put(table, object.plan.checkpoint()));
      Set<String> withWork = idle.isEmpty() ? Set.of() : inspector.withPendingWork(checkpoints);
      idle.keySet().removeIf(table -> withWork.contains(table.spec().name()));
      return List.copyOf(idle.values());
    } catch (Failure e) {
      LOG.debug("The tables cannot be looked at together, so each gets a turn of its own", e);
      return List.of();
    }
  }

  /**
   * Whether Salesforce has counted no changed row or parent, and has logged no delete and lost
   * none.
   */
  private boolean noReadIsLeft(Lookahead lookahead) {
    return Long.valueOf(0).equals(lookahead.probe().countOf(lookahead.plan().countQuery()))
        && lookahead.plan().reads().stream().allMatch(read -> findsNothing(read, lookahead));
  }

  private boolean findsNothing(Read read, Lookahead lookahead) {
    ReplicatedObject object = lookahead.plan().object();
    if (read instanceof Read.DeleteLog log) {
      Probe.Deletes deletes = lookahead.probe().deletesSince(log.since());
      return deletes != null
          && deletes.ids().isEmpty()
          && !deletes.coverage().hasGapSince(log.lastReconcile());
    }
    if (read instanceof Read.ClearedLookups cleared) {
      return run.probes().noParentIsDeleted(object, cleared.since());
    }
    if (read instanceof ColumnRead columns) {
      return columns.findsNothing(object, run.probes());
    }
    // A count of 0 rules out changed Ids and rows. Inspector.withPendingWork finds any rejects.
    return read instanceof Read.ChangedIds
        || read instanceof Read.ChangedRows
        || read instanceof Read.RetryRejects;
  }

  private boolean checkpointHasNoWork(SyncPlan plan) {
    Checkpoint checkpoint = plan.checkpoint();
    Position last = checkpoint.position();
    return checkpoint.equals(run.workload().checkpoint(plan.object()))
        && last != null
        && !run.org().isInFuture(last.runStart())
        && !checkpoint.isOfAnotherOrg(run.org().orgId())
        && !checkpoint.predatesProblems()
        && checkpoint.partialRead() == null
        && checkpoint.pendingRetypes().isEmpty()
        && !checkpoint.upkeep().isPending()
        && !UpkeepPlanner.pendingAfter(plan).isPending()
        && plan.gapSince().isEmpty()
        && !plan.object().settings().stillIgnoresDeletes();
  }

  private boolean tableHasNoWork(Lookahead lookahead, Consumer<String> warnings) {
    SyncPlan plan = lookahead.plan();
    ObjectTable table = lookahead.table();
    ReplicatedObject object = plan.object();
    SchemaAligner aligner = new SchemaAligner(object, run.features(), warnings);
    boolean hasNoWork =
        run.features().stream().allMatch(feature -> feature.isUpToDate(plan, table))
            && problemsStayAsTheyAre(object, table, plan.checkpoint())
            && aligner.isAligned(table, plan.checkpoint(), plan.readsEveryRowOfTable());
    aligner.warnOfUnknownFields(table, plan.checkpoint());
    return hasNoWork;
  }

  /** True if every problem is accepted, and this run would change none. */
  private boolean problemsStayAsTheyAre(
      ReplicatedObject object, ObjectTable table, Checkpoint stored) {
    List<Problem> problems = run.workload().problems(object);
    Predicate<Problem> isLasting =
        problem ->
            switch (problem.kind()) {
              case STALE_COLUMN, MASKED_FIELD, FORMER_ORG -> true;
              case SHORT_READ -> !ReadProblems.isWatermark(problem.cause());
              default -> false;
            };
    return problems.stream().allMatch(isLasting.and(object.settings()::accepts))
        && ColumnProblems.find(object, run.features(), table, stored, problems)
            .equals(Problem.find(ProblemKind.STALE_COLUMN, problems).stream().toList());
  }

  /**
   * Returns the results by object name. An object that another run has locked or written meanwhile
   * has none.
   */
  Map<String, SyncResult> commit(List<Idle> idle) {
    List<Advance> advances = new ArrayList<>();
    Map<String, RunRecord> runs = new HashMap<>();
    Map<String, RunReport> reports = new HashMap<>();
    for (Idle object : idle) {
      SyncPlan plan = object.plan;
      String table = plan.object().table().name();
      RunReport report = run.runner().begin(run.workload(), plan.object()).report();
      object.warnings.forEach(report::warn);
      report.planned(plan);
      run.features().forEach(feature -> feature.reportIdle(plan.object(), report));
      Applied nothing = new Applied(Counts.NONE, List.of(), 0, null, plan.facts().table().max());
      Completion completion =
          ObjectSync.completion(plan, plan.checkpoint(), nothing, report, run.id());
      advances.add(new Advance(table, plan.checkpoint(), completion.checkpoint()));
      runs.put(table, requireNonNull(completion.run()));
      reports.put(table, report);
    }
    Set<String> committed = idle.isEmpty() ? Set.of() : run.target().commitIdle(advances, runs);
    Map<String, SyncResult> results = new HashMap<>();
    for (Advance advance : advances) {
      if (committed.contains(advance.table())) {
        SyncResult result = requireNonNull(runs.get(advance.table())).result();
        LOG.debug("{}: committed, with nothing to read", result.outcome().name());
        requireNonNull(reports.get(advance.table())).setCheckpoint(advance.to());
        results.put(result.outcome().name(), result);
      }
    }
    return results;
  }
}
