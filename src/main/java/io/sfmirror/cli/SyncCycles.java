package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.command.Sync;
import io.sfmirror.command.SyncJob;
import io.sfmirror.events.EventFollower;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.Report;
import io.sfmirror.report.SyncResult;
import io.sfmirror.schedule.Job;
import io.sfmirror.schedule.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What the cycles of {@code run} do: each starts a sync, and reports what has finished since the
 * last.
 */
final class SyncCycles implements Scheduler.Work {
  private final Wiring wiring;
  private final ObjectFilter filter;
  private final SyncRequest request;
  private final Health health;
  private final @Nullable Metrics metrics;
  private final Consumer<Cycle> report;
  private final SkippedObjects skipped;
  private final EventFollower events;

  // Filled by the objects' threads. An object that finishes twice between two reports has one
  // result.
  private final Map<String, SyncResult> finished = new LinkedHashMap<>();
  private List<String> order = List.of();
  private @Nullable Failure failure;
  private @Nullable Cycle last;
  private long startedNanos;
  private long reportedCalls;

  SyncCycles(
      Wiring wiring,
      ObjectFilter filter,
      SyncRequest request,
      Health health,
      @Nullable Metrics metrics,
      EventFollower events,
      Consumer<Cycle> report) {
    this.wiring =
        metrics == null ? wiring : wiring.with(new Monitored(wiring.progress(), health, metrics));
    this.filter = filter;
    this.request = request;
    this.health = health;
    this.metrics = metrics;
    this.report = report;
    this.events = events;
    this.skipped = new SkippedObjects(wiring.config());
  }

  ExitCode lastCode() {
    return requireNonNull(last).code();
  }

  @Override
  public List<Job> beginCycle(Due due) {
    startedNanos = System.nanoTime();
    failure = null;
    Map<String, Health.Expected> all = new LinkedHashMap<>();
    Instant began = Instant.now();
    Sync.Prepared sync;
    try {
      sync =
          wiring
              .sync()
              .prepare(
                  filter,
                  request,
                  (object, every, lastStart, now) -> {
                    boolean isDue =
                        skipped.isDue(due, object, every, lastStart, now)
                            || events.needsFirstPoll(object);
                    if (isDue) {
                      events.pollBegins(object);
                    }
                    // A skipped object is not expected to make progress.
                    if (isDue || !skipped.contains(object)) {
                      all.put(object, new Health.Expected(skipped.interval(object, every)));
                    }
                    return isDue;
                  });
    } catch (RuntimeException e) {
      noteFailure(e);
      return List.of();
    }
    order = List.copyOf(all.keySet());
    health.cycleBegan(all);
    health.problemsAre(sync.problems(), began);
    events.cycleBegan(all.keySet(), sync.objects(), sync.org());
    Map<String, ReplicatedObject> byName =
        sync.objects().stream().collect(toMap(ReplicatedObject::name, object -> object));
    for (SyncResult result : sync.finished()) {
      noteChanges(result, byName.get(result.outcome().name()));
      finish(result);
    }
    return sync.jobs().stream().<Job>map(Reported::new).toList();
  }

  private void noteFailure(RuntimeException thrown) {
    if (Thread.currentThread().isInterrupted()) {
      throw Cancellation.ofThisThread();
    }
    LoggerFactory.getLogger(SyncCycles.class).debug("The cycle failed", thrown);
    Failure why = Failure.of(thrown);
    ExitCode code = ExitCode.ofCommand(why.code());
    // A mistake in the options or the config is better said now than at every cycle.
    if (last == null && code == ExitCode.USAGE) {
      throw why;
    }
    failure = why;
    health.cycleFailed(code);
    events.cycleFailed(why);
  }

  /**
   * Tells the events and the metrics how a poll ended. {@code object} is null if it was ruled out.
   */
  private void noteChanges(SyncResult result, @Nullable ReplicatedObject object) {
    if (object == null || !result.committedChanges()) {
      events.pollFailed(result);
      return;
    }
    events.pollSucceeded(object);
    if (metrics != null) {
      metrics.resetLag(object.name());
    }
  }

  private void finish(SyncResult result) {
    health.finished(result.outcome());
    skipped.note(result.outcome());
    if (metrics != null) {
      metrics.record(result);
    }
    synchronized (finished) {
      finished.merge(result.outcome().name(), result, SyncResult::followedBy);
    }
  }

  @Override
  public void endCycle(List<String> unfinished) {
    List<SyncResult> results;
    synchronized (finished) {
      results = Report.inOrder(order, List.copyOf(finished.values()));
      finished.clear();
    }
    long calls = wiring.apiCalls();
    Cycle cycle =
        new Cycle(
            results,
            unfinished,
            failure,
            Duration.ofNanos(System.nanoTime() - startedNanos),
            calls - reportedCalls);
    reportedCalls = calls;
    last = cycle;
    if (metrics != null) {
      metrics.record(cycle);
    }
    report.accept(cycle);
  }

  @Override
  public void idle() {
    events.releaseTargetIfUnused();
  }

  /** An object's part in the sync, as the scheduler sees it. */
  private final class Reported implements Job {
    private final SyncJob job;

    Reported(SyncJob job) {
      this.job = job;
    }

    @Override
    public String object() {
      return job.object();
    }

    @Override
    public boolean isLarge() {
      return job.isLarge();
    }

    @Override
    public boolean syncChanges() {
      events.inTurn(
          object(),
          () -> {
            job.syncChanges();
            noteChanges(job.result(), job.asLastAttempted());
          });
      return job.upkeepFollows();
    }

    @Override
    public void doUpkeep(BooleanSupplier changesAreWaiting) {
      events.upkeepBetweenReads(object(), job::doUpkeep, changesAreWaiting);
    }

    @Override
    public void finish() {
      SyncCycles.this.finish(job.result());
    }
  }
}
