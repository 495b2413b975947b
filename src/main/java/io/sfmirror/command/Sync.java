package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.command.Preflight.Tables;
import io.sfmirror.config.Config;
import io.sfmirror.config.NewObjects;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.Report;
import io.sfmirror.report.SyncResult;
import io.sfmirror.report.Wait;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.sync.DataPolicy;
import io.sfmirror.sync.DifferingRows;
import io.sfmirror.sync.DryRun;
import io.sfmirror.sync.Lookahead;
import io.sfmirror.sync.ObjectSync;
import io.sfmirror.sync.ObjectUpkeep;
import io.sfmirror.sync.ParentChanges;
import io.sfmirror.sync.Tally;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of {@code sync} over all chosen objects. What it does to each is in {@link ObjectSync}
 * and {@link ObjectUpkeep}.
 */
public final class Sync {
  private static final Logger LOG = LoggerFactory.getLogger(Sync.class);

  private final Config config;
  private final Preflight preflight;
  private final ObjectRunner runner;

  private final Target target;
  private final DataPolicy policy;

  public Sync(
      Config config, Preflight preflight, ObjectRunner runner, Target target, DataPolicy policy) {
    this.policy = policy;
    this.config = config;
    this.preflight = preflight;
    this.runner = runner;

    this.target = target;
  }

  /**
   * A sync whose objects are ready to be worked on.
   *
   * @param jobs the largest first, so that it is not left running alone at the end
   * @param finished the results of the objects that need no job, being idle or ruled out
   * @param order the names of all of them, as the config lists them
   * @param objects those that have a job, or are idle
   * @param problems by the name of each selected object, due or not, those that were open when the
   *     sync began
   */
  public record Prepared(
      List<SyncJob> jobs,
      List<SyncResult> finished,
      List<String> order,
      List<ReplicatedObject> objects,
      Map<String, List<Problem>> problems,
      OrgFacts org) {}

  /** Throws only for what stops the whole run. An object's failure is in its result. */
  public List<SyncResult> run(ObjectFilter filter, SyncRequest request) {
    Prepared sync = begin(filter, request, Due.ALWAYS);
    List<SyncJob> jobs = sync.jobs();
    // All changes come first, so that upkeep takes neither their API calls nor their threads.
    runner.forEach(jobs, SyncJob::syncChanges);
    runner.forEach(
        jobs.stream().filter(SyncJob::upkeepFollows).toList(), job -> job.doUpkeep(() -> false));
    if (jobs.stream().noneMatch(SyncJob::hasLostDatabase)) {
      policy.afterSync();
    }
    return Report.inOrder(
        sync.order(),
        Stream.concat(jobs.stream().map(SyncJob::result), sync.finished().stream()).toList());
  }

  /**
   * For a cycle of {@code run}, whose jobs have no common end. So the work that follows the earlier
   * cycles' changes is done here.
   */
  public Prepared prepare(ObjectFilter filter, SyncRequest request, Due due) {
    Prepared sync = begin(filter, request, due);
    policy.afterSync();
    return sync;
  }

  /** Does what all objects share. Throws only for what stops the whole run. */
  private Prepared begin(ObjectFilter filter, SyncRequest request, Due due) {
    RunId id = RunId.startingNow();
    try {
      return prepare(id, filter, withNewObjects(request), due);
    } catch (Failure e) {
      if (e.code() == Code.SALESFORCE_ACCESS || e.code() == Code.SALESFORCE_REQUEST) {
        new FailedStart(config, target, id)
            .record(
                e,
                runner.redact(e.getMessage()),
                filter,
                /* isScheduled= */ !due.equals(Due.ALWAYS));
      }
      throw e;
    }
  }

  private SyncRequest withNewObjects(SyncRequest request) {
    return request.withIf(config.newObjects() == NewObjects.CREATE, Flag.CREATE_MISSING);
  }

  private Prepared prepare(RunId id, ObjectFilter filter, SyncRequest request, Due due) {
    // --full and --reconcile are run when the tables are in doubt, so they fetch every describe.
    boolean describesAll = request.has(Flag.FULL) || request.has(Flag.RECONCILE);
    Workload first = preflight(filter, request, due, !describesAll);
    if (first.mayHaveObjects()) {
      target.prepare();
    }
    OrgFacts org = preflight.orgFacts(first);
    ParentChanges parents = new ParentChanges();
    Map<String, Lookahead> lookaheads = lookAhead(first.objects(), first, org, request, parents);

    // The probes have also said which describes are outdated. Those objects get a second look.
    Workload described =
        preflight.withParents(
            preflight.withCurrentDescribes(first, tables(request)),
            /* usesStoredDescribes= */ false);
    Workload workload = withPolicyAppliedToUnsynced(described);
    Set<ReplicatedObject> lookedAt = Set.copyOf(first.objects());
    List<ReplicatedObject> describedAgain =
        workload.objects().stream().filter(object -> !lookedAt.contains(object)).toList();
    describedAgain.forEach(object -> lookaheads.remove(object.name()));
    lookaheads.putAll(lookAhead(describedAgain, workload, org, request, parents));

    warnOfUndescribedParents(workload);

    announceNewObjects(workload);
    if (!workload.objects().isEmpty()) {
      saveDescribes(workload);
    }
    SyncRun run = new SyncRun(id, workload, org, parents, target, runner);
    Map<String, SyncResult> idle = IdleObjects.commit(run, lookaheads);
    List<SyncJob> jobs =
        workload.objects().stream()
            .filter(object -> !idle.containsKey(object.name()))
            .map(
                object ->
                    new SyncJob(
                        run,
                        object,
                        request,
                        workload.problems(object),
                        lookaheads.get(object.name())))
            .sorted(Comparator.comparingLong(job -> -job.size()))
            .toList();
    List<SyncResult> ruledOut =
        runner.ruledOut(workload).stream()
            .map(run.problems()::ofUnfinished)
            .map(SyncResult::untouched)
            .toList();
    run.recordFailures(ruledOut);
    return new Prepared(
        jobs,
        Stream.concat(idle.values().stream(), ruledOut.stream()).toList(),
        workload.order(),
        workload.objects(),
        workload.selected().stream()
            .collect(
                Collectors.toMap(ConfiguredObject::name, workload.checkpoints()::openProblemsOf)),
        org);
  }

  /**
   * The tables of objects that are paused, not due yet, or no longer to be had from Salesforce. One
   * that cannot be protected fails.
   */
  private Workload withPolicyAppliedToUnsynced(Workload workload) {
    Set<String> synced =
        workload.objects().stream()
            .map(object -> object.table().name())
            .collect(Collectors.toSet());
    List<ConfiguredObject> others =
        workload.selected().stream().filter(object -> !synced.contains(object.table())).toList();
    Map<String, Failure> failures =
        policy.applyToUnsynced(others, workload.protections().context());
    List<Workload.RuledOut> failed =
        others.stream()
            .filter(object -> failures.containsKey(object.table()))
            .map(
                object ->
                    new Workload.RuledOut(
                        object.name(),
                        object.table(),
                        /* named= */ true,
                        requireNonNull(failures.get(object.table()))))
            .toList();
    return workload.replacing(
        failed.stream().map(Workload.RuledOut::name).collect(Collectors.toSet()),
        List.of(),
        failed);
  }

  /** Logs each table that {@code newObjects: create} is about to add. */
  private void announceNewObjects(Workload workload) {
    for (ReplicatedObject object : workload.objects()) {
      if (config.newObjects() == NewObjects.CREATE && workload.checkpoint(object) == null) {
        LogContext.log(
            List.of(object.name()),
            () ->
                LOG.info("{}: it is new, and goes into {}", object.name(), object.table().name()));
      }
    }
  }

  /**
   * Once such a parent has a describe again, the formulas' hash changes, and they are refreshed.
   */
  private static void warnOfUndescribedParents(Workload workload) {
    for (ReplicatedObject object : workload.objects()) {
      for (String parent : object.formulaInputs().undescribedParents()) {
        Failure why = workload.describer().refusalOf(parent);
        if (why != null) {
          LogContext.log(
              List.of(object.name()),
              () ->
                  LOG.warn(
                      "{}: its formulas do not follow {} while that has no describe. {}",
                      object.name(),
                      parent,
                      why.getMessage()));
        }
      }
    }
  }

  private void saveDescribes(Workload workload) {
    Map<String, StoredDescribe> fetched = workload.describer().toStore(workload.chosen());
    try {
      if (!fetched.isEmpty()) {
        target.saveDescribes(fetched);
      }
    } catch (Failure e) {
      LOG.warn(
          "The describes could not be stored, so the next run fetches them again. {}",
          e.getMessage());
    }
  }

  public List<SyncResult> dryRun(ObjectFilter filter, SyncRequest asked) {
    SyncRequest request = withNewObjects(asked);
    Workload workload = preflight(filter, request, Due.ALWAYS, false);
    OrgFacts org = preflight.orgFacts(workload);
    Map<String, Lookahead> lookaheads =
        lookAhead(workload.objects(), workload, org, request, new ParentChanges());
    return runner.runAll(
        workload,
        workload.objects(),
        object ->
            runner.run(
                workload,
                object,
                (approach, source, tally) ->
                    new DryRun(approach, org, source.with(lookaheads.get(object.name())), tally)
                        .run(
                            target,
                            workload.checkpoint(object),
                            workload.problems(object),
                            DifferingRows.withRepair(request, workload.problems(object))),
                Tally::failure),
        SyncResult::untouched);
  }

  private Workload preflight(
      ObjectFilter filter, SyncRequest request, Due due, boolean usesStoredDescribes) {
    Workload workload =
        preflight.run(
            new Preflight.Request(
                filter,
                tables(request),
                request.acceptOrg(),
                due,
                usesStoredDescribes,
                request.has(Flag.ALLOW_MASS_DELETE)));
    return preflight.withParents(workload, usesStoredDescribes);
  }

  private static Tables tables(SyncRequest request) {
    return request.has(Flag.CREATE_MISSING) ? Tables.CREATE_MISSING : Tables.MUST_EXIST;
  }

  /**
   * By object name. An object that gets no answer here asks for its count and delete log itself.
   */
  private Map<String, Lookahead> lookAhead(
      List<ReplicatedObject> objects,
      Workload workload,
      OrgFacts org,
      SyncRequest request,
      ParentChanges parents) {
    Map<String, Lookahead> lookaheads = new LinkedHashMap<>();
    if (objects.isEmpty()) {
      return lookaheads;
    }
    lookaheads.putAll(
        Wait.during(
            "a first look at the tables, of which some may be locked",
            () -> lookAtTables(objects, workload, org, request)));
    List<Probe> probes =
        new ArrayList<>(lookaheads.values().stream().map(Lookahead::probe).toList());
    probes.addAll(parents.probesFor(lookaheads.values()));
    Set<String> neededByPolicy =
        objects.stream()
            .flatMap(object -> object.protection().otherObjects().stream())
            .collect(Collectors.toSet());
    probes.addAll(workload.describer().toCheckDescribesOf(neededByPolicy, probes));
    try {
      workload.describer().probe(probes);
    } catch (Failure e) {
      // At the API reserve, the objects already found to be idle can still finish.
      if (e.code() != Code.API_LIMIT) {
        throw e;
      }
    }
    return lookaheads;
  }

  private Map<String, Lookahead> lookAtTables(
      List<ReplicatedObject> objects, Workload workload, OrgFacts org, SyncRequest request) {
    Map<String, Lookahead> lookaheads = new LinkedHashMap<>();
    try (Inspector inspector =
        config.retries().run("Looking at the tables", Failure::isTransient, target::inspect)) {
      inspector.readCatalog(objects.stream().map(ReplicatedObject::table).toList());
      for (ReplicatedObject object : objects) {
        try {
          ReadOnlyTable table = inspector.table(object.table());
          List<Problem> problems = workload.problems(object);
          lookaheads.put(
              object.name(),
              Lookahead.of(
                  object,
                  policy,
                  table,
                  workload.checkpoint(object),
                  problems,
                  org,
                  DifferingRows.withRepair(request, problems)));
        } catch (Failure e) {
          LOG.debug(
              "{}: its table cannot be inspected; the error is reported when its turn comes",
              object.name(),
              e);
        }
      }
      Set<String> restored = restoredAmongIdle(lookaheads.values(), inspector);
      lookaheads.replaceAll(
          (name, lookahead) ->
              restored.contains(lookahead.plan().facts().object().table().name())
                  ? lookahead.notIdle()
                  : lookahead);
    }
    return lookaheads;
  }

  /** By table name. A restored table needs work, although Salesforce has no change for it. */
  private static Set<String> restoredAmongIdle(
      Collection<Lookahead> lookaheads, Inspector inspector) {
    Map<TableSpec, LastWrites> idle = new LinkedHashMap<>();
    lookaheads.stream()
        .filter(lookahead -> lookahead.ifUnchanged() != null)
        .map(Lookahead::plan)
        .forEach(plan -> idle.put(plan.facts().object().table(), plan.checkpoint().lastWrites()));
    try {
      return inspector.restoredAmong(idle);
    } catch (Failure e) {
      LOG.debug("The tables cannot be looked at together, so each gets a turn of its own", e);
      return idle.keySet().stream().map(TableSpec::name).collect(Collectors.toSet());
    }
  }
}
