package io.sfmirror.schedule;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.threads.Workers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The jobs that have been started and have not finished. An object has one running at a time.
 *
 * <p>An object is busy while its changes are being synced, or are waiting to be. Upkeep does not
 * make it busy: when the object's next job arrives, the upkeep makes way for it.
 */
final class RunningJobs implements AutoCloseable {
  // Large reads have threads of their own, so that hours of first loads cannot take all of them.
  private final Lane large;
  private final Lane others;
  private final Runnable onChange;
  private final Map<String, Job> busy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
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
      busy.put(job.object(), job);
      if (!inUpkeep.containsKey(job.object())) {
        submitChanges(job);
      }
    }
  }

  private void submitChanges(Job job) {
    (job.isLarge() ? large : others).submit(() -> step(job, job::syncChanges));
  }

  /** Behind the changes that are waiting. */
  private void submitUpkeep(Job job) {
    others.submit(
        () ->
            step(
                job,
                () -> {
                  job.doUpkeep(() -> isBusy(job.object()));
                  return false;
                }));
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
      inUpkeep.put(object, job);
      submitUpkeep(job);
    }
  }

  synchronized boolean isBusy(String object) {
    return busy.containsKey(object);
  }

  synchronized boolean isUnfinished(Job job) {
    return job.equals(busy.get(job.object())) || job.equals(inUpkeep.get(job.object()));
  }

  /** The objects that have an unfinished job. */
  synchronized List<String> objects() {
    return Stream.concat(busy.keySet().stream(), inUpkeep.keySet().stream()).distinct().toList();
  }

  int queued() {
    return large.queued() + others.queued();
  }

  @Override
  public void close() {
    Workers.stop(List.of(large.threads(), others.threads()));
  }
}
