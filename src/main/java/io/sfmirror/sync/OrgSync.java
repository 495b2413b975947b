package io.sfmirror.sync;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.config.Config.NewObjects;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Preflight.Tables;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.Report;
import io.sfmirror.report.SyncResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of {@code sync} over all chosen objects. Its seven steps are numbered below. What a job
 * does to its object is in {@link ObjectSync}.
 */
public record OrgSync(ObjectRunner runner) {
  private static final Logger LOG = LoggerFactory.getLogger(OrgSync.class);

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

  /** The steps that all objects share. */
  private Prepared prepare(RunId id, ObjectFilter filter, SyncRequest request, Due due) {
    // 1. Log in, read the checkpoints, and describe the objects. The describes that earlier runs
    // stored will do, except with --full and --reconcile, which are run when the tables are in
    // doubt.
    Workload described =
        describe(filter, request, due, !request.has(Flag.FULL) && !request.has(Flag.RECONCILE));
    if (described.mayHaveObjects()) {
      runner.target().prepare();
    }

    // 2. Ask up to what time the org's transactions have ended. That has to come before any query
    // for rows.
    SyncRun run = SyncRun.begin(id, described, runner);

    // 3. Plan each object's reads, and probe for all of them together: has anything changed?
    Lookaheads lookaheads = new Lookaheads(runner.config().retries(), request);
    List<IdleObjects.Idle> idle;
    try (lookaheads) {
      lookaheads.add(described.objects(), run);

      // 4. The probes have also said which stored describes are outdated. Fetch those, and plan
      // their objects again.
      run = run.with(runner.preflight().withCurrentDescribes(described, tables(request)));
      lookaheads.add(run.workload().objects(), run);
      run = run.with(lookaheads.withoutUnprobed(run.workload()));
      idle = lookaheads.idle(run);
    }
    run = run.with(afterFeaturesHaveBegun(run.workload()));
    announceNewObjects(run.workload());
    saveDescribes(run.workload());

    // 5. Commit the idle objects together. Each of the others gets a job.
    return withJobs(run, request, lookaheads, new IdleObjects(run).commit(idle));
  }

  /** Throws only for what stops the whole run. An object's failure is in its result. */
  public List<SyncResult> run(ObjectFilter filter, SyncRequest request) {
    // Steps 1 to 5.
    Prepared sync = prepare(filter, request, Due.ALWAYS);
    List<SyncJob> jobs = sync.jobs();

    // 6. Sync the changes of the objects that are not idle, several at once.
    runner.forEach(jobs, SyncJob::readChanges);

    // 7. Only then run their tasks, such as upkeep and downloads, so that those take neither API
    // calls nor threads from anyone's changes.
    runner.forEach(
        jobs.stream().filter(SyncJob::hasTasksDue).toList(), job -> job.runTasks(() -> false));
    if (jobs.stream().noneMatch(SyncJob::hasLostDatabase)) {
      afterSync();
    }
    return Report.inOrder(
        sync.order(),
        Stream.concat(jobs.stream().map(SyncJob::result), sync.finished().stream()).toList());
  }

  /**
   * For a cycle of {@code run}, which starts the jobs itself. Throws only for what stops the whole
   * run.
   */
  public Prepared prepare(ObjectFilter filter, SyncRequest request, Due due) {
    RunId id = RunId.startingNow();
    try {
      return prepare(id, filter, withNewObjects(request), due);
    } catch (Failure e) {
      if (e.code() == Code.SALESFORCE_ACCESS || e.code() == Code.SALESFORCE_REQUEST) {
        new FailedStart(runner.config(), runner.target(), id)
            .record(
                e,
                runner.secrets().redact(e.getMessage()),
                filter,
                /* isScheduled= */ !due.equals(Due.ALWAYS));
      }
      throw e;
    }
  }

  /** The features' work that spans tables. */
  public void afterSync() {
    runner.features().forEach(feature -> feature.afterSync(runner.target()));
  }

  public List<SyncResult> dryRun(ObjectFilter filter, SyncRequest asked) {
    SyncRequest request = withNewObjects(asked);
    Workload workload = describe(filter, request, Due.ALWAYS, /* usesStoredDescribes= */ false);
    SyncRun run = SyncRun.begin(RunId.startingNow(), workload, runner);
    Lookaheads lookaheads = new Lookaheads(runner.config().retries(), request);
    try (lookaheads) {
      lookaheads.add(workload.objects(), run);
    }
    return runner.runAll(
        workload,
        object ->
            runner.run(
                workload,
                object,
                attempt ->
                    new DryRun(attempt.with(lookaheads.of(object)), run.org())
                        .run(workload.checkpoint(object), workload.problems(object), request),
                RunReport::failure),
        SyncResult::untouched);
  }

  private SyncRequest withNewObjects(SyncRequest request) {
    return request.withIf(runner.config().newObjects() == NewObjects.CREATE, Flag.CREATE_MISSING);
  }

  private static Tables tables(SyncRequest request) {
    return request.has(Flag.CREATE_MISSING) ? Tables.CREATE_MISSING : Tables.MUST_EXIST;
  }

  private Workload describe(
      ObjectFilter filter, SyncRequest request, Due due, boolean usesStoredDescribes) {
    return runner
        .preflight()
        .run(
            new Preflight.Request(
                filter,
                tables(request),
                request.acceptOrg(),
                due,
                usesStoredDescribes,
                request.has(Flag.ALLOW_MASS_DELETE),
                /* withParents= */ true));
  }

  /** An object for which a feature fails here is ruled out. */
  private Workload afterFeaturesHaveBegun(Workload workload) {
    Map<String, Failure> failures = new HashMap<>();
    for (Feature feature : runner.features()) {
      failures.putAll(feature.beforeSync(workload, runner.target()));
    }
    List<Workload.RuledOut> failed = new ArrayList<>();
    for (ConfiguredObject object : workload.selected()) {
      Failure why = failures.get(object.table());
      if (why != null) {
        failed.add(new Workload.RuledOut(object.name(), object.table(), /* named= */ true, why));
      }
    }
    return workload.replacing(
        failed.stream().map(Workload.RuledOut::name).collect(toSet()), List.of(), failed);
  }

  /** Logs each table that {@code newObjects: create} is about to add. */
  private void announceNewObjects(Workload workload) {
    for (ReplicatedObject object : workload.objects()) {
      if (runner.config().newObjects() == NewObjects.CREATE
          && workload.checkpoint(object) == null) {
        LogContext.log(
            List.of(object.name()),
            () ->
                LOG.info("{}: it is new, and goes into {}", object.name(), object.table().name()));
      }
    }
  }

  private void saveDescribes(Workload workload) {
    Map<String, StoredDescribe> fetched = workload.describer().toStore(workload.chosen());
    try {
      if (!fetched.isEmpty() && !workload.objects().isEmpty()) {
        runner.target().saveDescribes(fetched);
      }
    } catch (Failure e) {
      LOG.warn(
          "The describes could not be stored, so the next run fetches them again. {}",
          e.getMessage());
    }
  }

  private Prepared withJobs(
      SyncRun run, SyncRequest request, Lookaheads lookaheads, Map<String, SyncResult> idle) {
    Workload workload = run.workload();
    List<SyncJob> jobs =
        workload.objects().stream()
            .filter(object -> !idle.containsKey(object.name()))
            .map(
                object ->
                    new SyncJob(
                        run, object, request, workload.problems(object), lookaheads.of(object)))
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
            .collect(toMap(ConfiguredObject::name, workload.checkpoints()::openProblemsOf)),
        run.org());
  }
}
