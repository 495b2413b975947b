package io.sfmirror.schedule;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.threads.Workers;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The jobs that have been started and have not finished. An object has one running at a time.
 *
 * <p>An object is busy while its changes are being synced, or are waiting to be. Upkeep does not
 * make it busy. When the object's next job arrives, running upkeep stops after its current step,
 * and queued upkeep leaves its place to that job.
 */
final class RunningJobs implements AutoCloseable {
  // Large reads and upkeep have threads of their own, so that hours of either cannot take all of
  // them.
  private final Lane large;
  private final Lane others;
  private final Runnable onChange;
  private final Map<String, Job> busy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Job> awaitingUpkeep = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  // The objects that have a place in the queue for upkeep. If the object's next job arrives
  // meanwhile, that job's upkeep takes over the place, and does not queue again at the back.
  private final Set<String> queuedForUpkeep = new HashSet<>();
  private final Map<String, Job> inUpkeep = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** {@code onChange} is called whenever a job has ended a step. */
  RunningJobs(int parallelism, Runnable onChange) {
    this.large = new Lane(parallelism);
    this.others = new Lane(parallelism);
    this.onChange = onChange;
  }

  /** None of their objects may be busy. */
  synchronized void start(List<Job> jobs) {
    for (Job job : jobs) {
      Optional.ofNullable(awaitingUpkeep.remove(job.object())).ifPresent(Job::finish);
      busy.put(job.object(), job);
      if (!inUpkeep.containsKey(job.object())) {
        submitChanges(job);
      }
    }
  }

  private void submitChanges(Job job) {
    (job.isLarge() ? large : others).submit(() -> step(job, job::syncChanges));
  }

  /** It first goes through the queue of small changes, so that those get the API calls first. */
  private void queueUpkeep(Job job) {
    String object = job.object();
    awaitingUpkeep.put(object, job);
    if (queuedForUpkeep.add(object)) {
      others.submit(() -> large.submit(() -> takeUpkeep(object).ifPresent(this::doUpkeep)));
    }
  }

  private synchronized Optional<Job> takeUpkeep(String object) {
    queuedForUpkeep.remove(object);
    Optional<Job> job = Optional.ofNullable(awaitingUpkeep.remove(object));
    job.ifPresent(taken -> inUpkeep.put(object, taken));
    return job;
  }

  private void doUpkeep(Job job) {
    step(
        job,
        () -> {
          job.doUpkeep(() -> isBusy(job.object()));
          return false;
        });
  }

  /** The work says whether upkeep follows. However it ends, the object must not stay busy. */
  private void step(Job job, BooleanSupplier work) {
    boolean upkeepFollows = false;
    try {
      upkeepFollows = work.getAsBoolean();
      if (!upkeepFollows) {
        job.finish();
      }
    } catch (Cancellation e) {
      LoggerFactory.getLogger(RunningJobs.class).debug("{} was stopped", job.object(), e);
    } finally {
      afterStep(job, upkeepFollows);
      onChange.run();
    }
  }

  private synchronized void afterStep(Job job, boolean upkeepFollows) {
    String object = job.object();
    if (inUpkeep.remove(object, job)) {
      Optional.ofNullable(busy.get(object)).ifPresent(this::submitChanges);
      return;
    }
    busy.remove(object);
    if (upkeepFollows) {
      queueUpkeep(job);
    }
  }

  synchronized boolean isBusy(String object) {
    return busy.containsKey(object);
  }

  synchronized boolean isUnfinished(Job job) {
    return Stream.of(busy, awaitingUpkeep, inUpkeep)
        .anyMatch(jobs -> job.equals(jobs.get(job.object())));
  }

  /** The objects that have an unfinished job. */
  synchronized List<String> objects() {
    return Stream.of(busy, awaitingUpkeep, inUpkeep)
        .flatMap(jobs -> jobs.keySet().stream())
        .distinct()
        .toList();
  }

  int queued() {
    return large.queued() + others.queued();
  }

  @Override
  public void close() {
    Workers.stop(List.of(large.threads(), others.threads()));
  }
}
