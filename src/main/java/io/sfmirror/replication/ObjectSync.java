package io.sfmirror.replication;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.database.DatabaseException;
import io.sfmirror.database.Rejects;
import io.sfmirror.database.RunHistory;
import io.sfmirror.database.Staging;
import io.sfmirror.database.TargetTable;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Syncs one object, and rides out the faults that another try can cure. */
final class ObjectSync {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectSync.class);
  private static final int MOST_ADAPTATIONS = 5;
  private static final int MOST_INCOMPLETE = 2;

  private final Run run;
  private @Nullable Probe probe;
  private final List<String> wanted;
  private final Set<String> warnings = Collections.synchronizedSet(new LinkedHashSet<>());
  private final Extractor extractor;
  private final long startNanos = System.nanoTime();
  private Mapping mapping;
  private SyncOptions options;
  private @Nullable Plan firstPlan;
  private @Nullable Watermark watermark;
  private Counts counts = Counts.NONE;
  private boolean loadDirectly = true;
  private int incomplete;

  /** {@code wanted} are Ids to read whatever the window. */
  ObjectSync(
      Run run, Mapping mapping, SyncOptions options, @Nullable Probe probe, List<String> wanted) {
    this.run = run;
    this.mapping = mapping;
    this.options = options;
    this.probe = probe;
    this.wanted = wanted;
    this.extractor =
        run.mirror().salesforce().extractor(mapping.settings(), run.now(), warnings::add);
  }

  /** A success is already in the run history; a failure is left for the caller to record. */
  SyncResult sync() {
    try {
      return run.mirror()
          .config()
          .retries()
          .run(mapping.name(), this::isWorthRetrying, this::adapting);
    } catch (RuntimeException | OutOfMemoryError e) {
      return result(run.failure(mapping, warnings, e), counts);
    }
  }

  private boolean isWorthRetrying(Failure failure) {
    if (failure instanceof IncompleteRead) {
      return ++incomplete < MOST_INCOMPLETE;
    }
    return failure instanceof DatabaseException && failure.isTransient();
  }

  /** Tries again at once where the failure shows a better way. */
  private SyncResult adapting() {
    for (int adaptations = 0; ; adaptations++) {
      try (Attempt attempt = Attempt.locking(run, mapping, extractor, warnings::add)) {
        LOG.debug("{}: took the lock", mapping.name());
        return steps(attempt);
      } catch (SalesforceFailure | DatabaseException | IncompleteRead e) {
        if (adaptations == MOST_ADAPTATIONS || !adapt(e)) {
          throw e;
        }
      }
    }
  }

  private boolean adapt(Failure failure) {
    if (!(failure instanceof SalesforceFailure refusal)) {
      // An Id came twice, or a load cannot go on from its cursor. A work table sorts that out.
      boolean restage =
          loadDirectly
              && (!(failure instanceof DatabaseException refused) || refused.isDuplicate());
      loadDirectly &= !restage;
      return restage;
    }
    if (refusal.isUnknownField()) {
      ObjectDescription now =
          run.mirror()
              .salesforce()
              .describe(List.of(mapping.name()), (name, why) -> {})
              .get(mapping.name());
      if (now == null || now.equals(mapping.object())) {
        return false;
      }
      mapping = Mapping.of(now, mapping.settings(), mapping.named(), run.names());
      return true;
    }
    if (refusal.isFilterRefused()
        && mapping.tracking().filter() != null
        && firstPlan != null
        && firstPlan.start() != null) {
      warnings.add(
          "Read whole, as Salesforce refuses a query for its changes. " + refusal.getMessage());
      mapping = mapping.readWhole();
      firstPlan = null;
      return true;
    }
    return false;
  }

  private SyncResult steps(Attempt attempt) {
    TargetTable table = attempt.table();
    if (!table.exists() && !options.has(SyncOptions.Flag.CREATE_MISSING)) {
      throw Attempt.missingTable(mapping);
    }
    Drift drift = new Drift(attempt.session(), mapping, table, warnings::add);
    Checkpoint checkpoint = drift.align(attempt.checkpoints().find(mapping.table().name()));
    Checkpoint probed = run.checkpoint(mapping.table().name());
    if (!Objects.equals(checkpoint.position(), probed == null ? null : probed.position())
        || !Objects.equals(checkpoint.loading(), probed == null ? null : probed.loading())) {
      // Another run has written since the probe. A count of 0 from before then would delete its
      // rows.
      probe = null;
    }
    if (run.isOtherOrg(checkpoint)) {
      acceptOrg();
    }
    Plan plan = plan(attempt, checkpoint);
    long expected = count(plan);
    FirstLoad load = new FirstLoad(attempt, plan);
    Checkpoint.Loading interrupted = checkpoint.loading();
    boolean resumes = loadDirectly && interrupted != null && load.canResume(interrupted);
    if (interrupted != null && resumes) {
      checkpoint = load(attempt, load, checkpoint, interrupted, expected);
      // Catches up with what happened during the pause. Without a log, only Ids show deletes.
      options =
          mapping.object().hasDeleteLog() ? options : options.with(SyncOptions.Flag.RECONCILE);
      plan = plan(attempt, checkpoint);
      expected = count(plan);
    } else if (loadDirectly && load.canStart(expected)) {
      checkpoint = load(attempt, load, drift.filled(checkpoint), load.begin(), expected);
      LOG.debug("{}: committed", mapping.name());
      drift.finishRetyping(checkpoint);
      return record(attempt, Counts.NONE);
    }
    return merge(attempt, drift, checkpoint, plan, expected);
  }

  private void acceptOrg() {
    if (options.acceptOrg() == null) {
      throw new Failure(
          ExitCode.SALESFORCE,
          "Another run has filled "
              + mapping.table().name()
              + " from another org. Check which credentials each uses.");
    }
    if (mapping.settings().deletes() == DeleteMode.IGNORE) {
      warnings.add(
          "The former org's rows stay, as deletes are ignored. To be rid of them, run init"
              + " --drop.");
    }
    // A full sandbox keeps production's Ids, with stamps that may be older than the table's.
    options =
        options.with(
            SyncOptions.Flag.FULL,
            SyncOptions.Flag.OVERWRITE_NEWER,
            SyncOptions.Flag.ALLOW_MASS_DELETE);
  }

  private Plan plan(Attempt attempt, Checkpoint checkpoint) {
    Plan plan = Plan.of(mapping, checkpoint, attempt.table(), run.now(), options);
    firstPlan = requireNonNullElse(firstPlan, plan);
    Stream.ofNullable(plan.gap()).forEach(warnings::add);
    return plan;
  }

  /** The batched probe counts only if it asked what the plan, made under the lock, asks. */
  private long count(Plan plan) {
    Long probed = probe == null ? null : probe.countOf(plan.probe());
    return probed != null ? probed : extractor.count(plan.probe());
  }

  private Checkpoint load(
      Attempt attempt,
      FirstLoad load,
      Checkpoint checkpoint,
      Checkpoint.Loading from,
      long expected) {
    long delivered = -1;
    try {
      delivered = load.run(checkpoint, from, expected);
    } finally {
      counts =
          counts.then(new Counts(Math.max(delivered, load.committed()), load.committed(), 0, 0, 0));
    }
    Checkpoint loaded = requireNonNull(attempt.checkpoints().find(mapping.table().name()));
    watermark = Positions.shown(requireNonNull(loaded.position()));
    return loaded;
  }

  private SyncResult merge(
      Attempt attempt, Drift drift, Checkpoint checkpoint, Plan plan, long expected) {
    try (Staging staging =
        Staging.open(
            attempt.session(), attempt.intake(), options.has(SyncOptions.Flag.KEEP_WORK_TABLES))) {
      StagedPass pass = new StagedPass(attempt, plan, options, staging);
      Probe.Deletes probed =
          probe == null || plan.deletedSince() == null
              ? null
              : probe.deletesSince(plan.deletedSince());
      pass.stage(expected, probed, drift.unfilled(checkpoint.fields()), wanted);
      SyncResult merged =
          attempt
              .session()
              .transaction(
                  () -> {
                    Watermark processed = pass.highestProcessed();
                    Counts applied = pass.apply();
                    Checkpoint.Position position =
                        Positions.withMaxima(
                            Positions.after(plan, run, pass.compared()),
                            plan,
                            attempt.table(),
                            processed);
                    attempt.save(drift.filled(checkpoint).at(run.orgId(), position));
                    watermark = Positions.shown(position);
                    return record(attempt, applied);
                  });
      counts = merged.counts();
      LOG.debug("{}: committed", mapping.name());
    }
    if (!checkpoint.retyping().isEmpty()) {
      drift.finishRetyping(requireNonNull(attempt.checkpoints().find(mapping.table().name())));
    }
    return success(counts);
  }

  private SyncResult record(Attempt attempt, Counts applied) {
    Counts total =
        counts.then(applied).then(new Counts(0, 0, 0, 0, attempt.rejects().ids().count()));
    SyncResult result = success(total);
    new RunHistory(attempt.session())
        .record(run.id(), run.startedAt(), result, run.mirror().config().keepRuns());
    return result;
  }

  private SyncResult success(Counts total) {
    List<String> all = new ArrayList<>(warnings);
    if (total.rejected() > 0) {
      all.add(
          total.rejected()
              + " rows cannot be stored. "
              + Rejects.TABLE
              + " has their values and the reasons; each run tries them again.");
    }
    return result(
        run.success(mapping, total.rejected() > 0 ? ExitCode.PARTIAL : ExitCode.OK, all), total);
  }

  private SyncResult result(Outcome outcome, Counts total) {
    return new SyncResult(
        outcome,
        total,
        firstPlan == null ? null : firstPlan.start(),
        outcome.status() == Status.OK ? watermark : null,
        firstPlan == null ? null : firstPlan.rows().filter(),
        extractor.apiCalls(),
        Duration.ofNanos(System.nanoTime() - startNanos),
        Instant.now(),
        List.of());
  }
}
