package io.sfmirror.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Report;
import io.sfmirror.report.SyncResult;
import io.sfmirror.sync.Job;
import io.sfmirror.sync.OrgSync;
import io.sfmirror.sync.SyncJob;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What the cycles of {@code run} do: each starts a sync, and reports what has finished since the
 * last.
 */
public final class SyncCycles implements Scheduler.Work, SyncJob.Observer {
  private final OrgSync orgSync;
  private final ObjectFilter filter;
  private final SyncRequest request;
  private final Health health;
  private final List<CycleListener> listeners;
  private final SkippedObjects skipped;

  // Filled by the objects' threads. An object that finishes twice between two reports has one
  // result.
  private final Map<String, SyncResult> finished = new LinkedHashMap<>();
  private List<String> order = List.of();
  private @Nullable Failure failure;
  private @Nullable Cycle last;
  private long startedNanos;
  private long reportedCalls;

  public SyncCycles(
      OrgSync orgSync,
      ObjectFilter filter,
      SyncRequest request,
      Health health,
      List<CycleListener> listeners) {
    this.orgSync = orgSync;
    this.filter = filter;
    this.request = request;
    this.health = health;
    this.listeners = listeners;
    this.skipped = new SkippedObjects(orgSync.runner().config());
  }

  public ExitCode lastCode() {
    return requireNonNull(last).code();
  }

  @Override
  public List<Job> beginCycle(Due due) {
    startedNanos = System.nanoTime();
    failure = null;
    Map<String, Duration> all = new LinkedHashMap<>();
    Instant began = Instant.now();
    OrgSync.Prepared sync;
    try {
      sync =
          orgSync.prepare(
              filter,
              request,
              (object, every, lastStart, now) -> {
                boolean isDue =
                    skipped.isDue(due, object, every, lastStart, now)
                        || listeners.stream().anyMatch(listener -> listener.needsPoll(object));
                if (isDue) {
                  listeners.forEach(listener -> listener.pollBegins(object));
                }
                // A skipped object is not expected to make progress.
                if (isDue || !skipped.contains(object)) {
                  all.put(
                      object, requireNonNullElse(skipped.interval(object, every), Duration.ZERO));
                }
                return isDue;
              });
      // The jobs have no common end, so the work that follows the earlier cycles' changes is done
      // here.
      orgSync.afterSync();
    } catch (RuntimeException e) {
      noteFailure(e);
      return List.of();
    }
    order = List.copyOf(all.keySet());
    health.cycleBegan(all);
    health.problemsAre(sync.problems(), began);
    listeners.forEach(listener -> listener.cycleBegan(all.keySet(), sync.objects(), sync.org()));
    Map<String, ReplicatedObject> byName =
        sync.objects().stream().collect(toMap(ReplicatedObject::name, object -> object));
    for (SyncResult result : sync.finished()) {
      changesEnded(result, byName.get(result.outcome().name()));
      finished(result);
    }
    sync.jobs().forEach(job -> job.reportTo(this));
    return List.copyOf(sync.jobs());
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
    listeners.forEach(listener -> listener.cycleFailed(why));
  }

  /** {@code object} is null if it was ruled out. */
  @Override
  public void changesEnded(SyncResult result, @Nullable ReplicatedObject object) {
    if (object == null || !result.committedChanges()) {
      listeners.forEach(listener -> listener.pollFailed(result));
    } else {
      listeners.forEach(listener -> listener.pollSucceeded(object));
    }
  }

  @Override
  public void finished(SyncResult result) {
    health.finished(result.outcome());
    skipped.note(result.outcome());
    listeners.forEach(listener -> listener.finished(result));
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
    long calls = orgSync.runner().salesforce().apiCalls();
    Cycle cycle =
        new Cycle(
            results,
            unfinished,
            failure,
            Duration.ofNanos(System.nanoTime() - startedNanos),
            calls - reportedCalls);
    reportedCalls = calls;
    last = cycle;
    listeners.forEach(listener -> listener.cycleEnded(cycle));
  }

  @Override
  public void idle() {
    orgSync.runner().target().release();
  }
}
