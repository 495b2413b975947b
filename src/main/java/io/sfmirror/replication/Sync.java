package io.sfmirror.replication;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseException;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.OwnTables;
import io.sfmirror.database.RunHistory;
import io.sfmirror.database.TargetTable;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.threads.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of {@code sync} over all chosen objects. */
public final class Sync {
  private static final Logger LOG = LoggerFactory.getLogger(Sync.class);

  private record Job(Mapping mapping, @Nullable Probe probe) {
    long size() {
      return probe == null ? 0 : probe.size();
    }
  }

  private final Run run;
  private final Mirror mirror;
  private final SyncOptions options;
  private final List<SyncResult> results = new ArrayList<>();

  private Sync(Run run, SyncOptions options) {
    this.run = run;
    this.mirror = run.mirror();
    this.options = options;
  }

  /** Throws only for what stops the whole run; an object's failure is in its result. */
  public static List<SyncResult> run(Mirror mirror, Choice choice, SyncOptions options) {
    Run run = new Run(mirror);
    run.requireSameOrg(options.acceptOrg());
    run.choose(choice, item -> !options.scheduled() || isDue(run, item));
    return new Sync(run, options).run();
  }

  /** Cycles start at slightly varying moments, so an object is due a little before its time. */
  private static boolean isDue(Run run, Selection.Item item) {
    Duration every = item.settings().every();
    Checkpoint checkpoint = run.checkpoint(item.table(run.names()));
    Checkpoint.Position last = checkpoint == null ? null : checkpoint.position();
    return every == null
        || last == null
        || !last.runStart().plus(every.minus(every.dividedBy(20))).isAfter(run.now());
  }

  private List<SyncResult> run() {
    List<Job> jobs = survey();
    if (options.has(SyncOptions.Flag.DRY_RUN)) {
      jobs.forEach(job -> results.add(DryRun.of(run, job.mapping, options)));
      return run.complete(results, SyncResult::untouched);
    }
    if (!jobs.isEmpty()) {
      Database database = mirror.writableDatabase();
      mirror
          .config()
          .retries()
          .run(
              "Preparing the schema",
              Failure::isTransient,
              () -> {
                try (DatabaseSession session = database.session()) {
                  OwnTables.ensure(session);
                  return true;
                }
              });
      run.readCommitWatermark();
      probe(jobs);
      // The largest first, so that it is not left running alone at the end.
      jobs.sort(Comparator.comparingLong(Job::size).reversed());
      results.addAll(
          Workers.map(
              mirror.config().parallelism(),
              jobs,
              job -> new ObjectSync(run, job.mapping, options, job.probe, List.of()).sync()));
    }
    List<SyncResult> all = run.complete(results, SyncResult::untouched);
    recordFailures(all);
    return all;
  }

  /** Looks at each table without its lock, to learn what to ask Salesforce in one go. */
  private List<Job> survey() {
    List<Job> jobs = new ArrayList<>();
    List<Mapping> missing = new ArrayList<>();
    List<TargetTable> untried = new ArrayList<>();
    Map<String, Probe> probes = new HashMap<>();
    try (DatabaseSession session = mirror.database().session()) {
      for (Mapping mapping : run.mappings()) {
        try {
          TargetTable table = new TargetTable(session, mapping.table());
          if (!table.exists()) {
            missing.add(mapping);
            untried.add(table);
          }
          Plan plan =
              Plan.of(
                  mapping,
                  Drift.checkpointOf(mapping, table, run.checkpoint(mapping.table().name())),
                  table,
                  run.now(),
                  options);
          probes.put(mapping.name(), Probe.changes(plan.probe(), plan.deletedSince()));
        } catch (Failure e) {
          LOG.debug("{}: left for its own attempt to report", mapping.name(), e);
        }
      }
      if (options.has(SyncOptions.Flag.CREATE_MISSING)) {
        untried.forEach(TargetTable::requireFreeWorkName);
      }
    }
    run.sample(missing);
    run.requireNoProblems();
    for (Mapping mapping : run.mappings()) {
      if (!missing.contains(mapping) || options.has(SyncOptions.Flag.CREATE_MISSING)) {
        jobs.add(new Job(mapping, probes.get(mapping.name())));
      } else {
        results.add(
            SyncResult.untouched(run.failure(mapping, List.of(), Attempt.missingTable(mapping))));
      }
    }
    return jobs;
  }

  private void probe(List<Job> jobs) {
    try {
      mirror
          .salesforce()
          .probe(jobs.stream().flatMap(job -> Stream.ofNullable(job.probe)).toList(), run.now());
    } catch (Failure e) {
      // At the API reserve, objects already found idle can still finish.
      if (e.code() != ExitCode.POSTPONED || Thread.currentThread().isInterrupted()) {
        throw e;
      }
    }
  }

  private void recordFailures(List<SyncResult> all) {
    List<SyncResult> unrecorded =
        all.stream()
            .filter(
                result ->
                    result.outcome().status() == Status.FAILED
                        || result.outcome().status() == Status.POSTPONED
                        || (result.outcome().status() == Status.SKIPPED
                            && run.hasSynced(result.outcome().table())))
            .toList();
    if (unrecorded.isEmpty()) {
      return;
    }
    try (DatabaseSession session = mirror.database().session()) {
      RunHistory history = new RunHistory(session);
      if (history.exists()) {
        unrecorded.forEach(
            result ->
                history.record(run.id(), run.startedAt(), result, mirror.config().keepRuns()));
      }
    } catch (DatabaseException e) {
      LOG.warn("The failures are not in the run history. {}", e.getMessage());
    }
  }
}
