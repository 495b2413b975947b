package io.sfmirror.daemon;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.sync.Job;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The jobs that have been started and have not finished. Each object has one queue, on which its
 * jobs take turns.
 *
 * <p>An object is busy while its changes are being synced, or are waiting to be. Its tasks, such as
 * upkeep, do not make it busy. When the object's next sync arrives, running tasks stop after their
 * current step, and queued ones leave their place to that sync. For a read between two syncs they
 * only pause.
 */
final class ObjectQueues implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectQueues.class);

  // Large reads and tasks have threads of their own, so that hours of either cannot take all of
  // them.
  private final Lane large;
  private final Lane others;
  // An object has at most one read between syncs at a time, so these need no bound.
  private final ExecutorService betweenSyncs =
      Executors.newCachedThreadPool(task -> Threads.daemon("between-syncs", task));
  // Within this process, an object's jobs wait for each other in order. At the table's own lock,
  // one would be postponed instead.
  private final Map<String, ReentrantLock> turns =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  private final int parallelism;
  // Bounds the work that uses the database outside the cycles.
  private final Semaphore outsideCycles;
  private final Runnable onChange;
  private final Map<String, Job> busy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Job> awaitingTasks = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  // The objects that have a place in the lane for tasks. If the object's next job arrives
  // meanwhile, its tasks take over the place, and do not queue again at the back.
  private final Set<String> queuedForTasks = new HashSet<>();
  private final Map<String, Job> inTasks = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** {@code onChange} is called whenever a job has ended a step. */
  ObjectQueues(int parallelism, Runnable onChange) {
    this.large = new Lane(parallelism);
    this.others = new Lane(parallelism);
    this.parallelism = parallelism;
    this.outsideCycles = new Semaphore(parallelism, /* fair= */ true);
    this.onChange = onChange;
  }

  /** None of their objects may be busy. */
  synchronized void start(List<Job> jobs) {
    for (Job job : jobs) {
      Optional.ofNullable(awaitingTasks.remove(job.object())).ifPresent(Job::finish);
      busy.put(job.object(), job);
      if (!inTasks.containsKey(job.object())) {
        submitChanges(job);
      }
    }
  }

  private void submitChanges(Job job) {
    (job.isLarge() ? large : others)
        .submit(
            () ->
                step(
                    job,
                    () -> {
                      inTurn(job, job::readChanges);
                      return job.hasTasksDue();
                    }));
  }

  /** For a job between two syncs. It does not make its object busy. */
  void addBetweenSyncs(Job job) {
    try {
      betweenSyncs.execute(
          () -> {
            try {
              inTurn(job, () -> useDatabase(job::readChanges));
              job.finish();
            } catch (Cancellation e) {
              LOG.debug("{} was stopped", job.object(), e);
            }
          });
    } catch (RejectedExecutionException e) {
      LOG.debug("{}: the job came after the end", job.object(), e);
    }
  }

  private ReentrantLock turnOf(Job job) {
    return turns.computeIfAbsent(job.object(), object -> new ReentrantLock(/* fair= */ true));
  }

  private void inTurn(Job job, Runnable work) {
    ReentrantLock turn = turnOf(job);
    try {
      turn.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
    try {
      work.run();
    } finally {
      turn.unlock();
    }
  }

  /** For work outside the cycles, during which {@link #ifIdle} runs nothing. */
  void useDatabase(Runnable work) {
    try {
      outsideCycles.acquire();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
    try {
      work.run();
    } finally {
      outsideCycles.release();
      onChange.run();
    }
  }

  /**
   * Runs the action unless something is using the database. Only the thread that starts jobs may
   * call this.
   */
  void ifIdle(Runnable action) {
    if (objects().isEmpty() && outsideCycles.tryAcquire(parallelism)) {
      try {
        action.run();
      } finally {
        outsideCycles.release(parallelism);
      }
    }
  }

  /** Tasks wait behind the small syncs that are queued, so that those get the API calls first. */
  private void queueTasks(Job job) {
    String object = job.object();
    awaitingTasks.put(object, job);
    if (queuedForTasks.add(object)) {
      others.submit(() -> large.submit(() -> takeTasks(object).ifPresent(this::runTasks)));
    }
  }

  private synchronized Optional<Job> takeTasks(String object) {
    queuedForTasks.remove(object);
    Optional<Job> job = Optional.ofNullable(awaitingTasks.remove(object));
    job.ifPresent(taken -> inTasks.put(object, taken));
    return job;
  }

  /**
   * They pause whenever another job waits for its turn, and go on after it, unless the object's
   * next sync has arrived.
   */
  private void runTasks(Job job) {
    AtomicBoolean paused = new AtomicBoolean();
    BooleanSupplier shouldYield =
        () -> {
          if (turnOf(job).hasQueuedThreads()) {
            paused.set(true);
          }
          return paused.get() || isBusy(job.object());
        };
    step(
        job,
        () -> {
          do {
            paused.set(false);
            inTurn(job, () -> job.runTasks(shouldYield));
          } while (paused.get() && !isBusy(job.object()));
          return false;
        });
  }

  /** The work says whether tasks follow. However it ends, the object must not stay busy. */
  private void step(Job job, BooleanSupplier work) {
    boolean tasksFollow = false;
    try {
      tasksFollow = work.getAsBoolean();
      if (!tasksFollow) {
        job.finish();
      }
    } catch (Cancellation e) {
      LOG.debug("{} was stopped", job.object(), e);
    } finally {
      afterStep(job, tasksFollow);
      onChange.run();
    }
  }

  private synchronized void afterStep(Job job, boolean tasksFollow) {
    String object = job.object();
    if (inTasks.remove(object, job)) {
      Optional.ofNullable(busy.get(object)).ifPresent(this::submitChanges);
      return;
    }
    busy.remove(object);
    if (tasksFollow) {
      queueTasks(job);
    }
  }

  synchronized boolean isBusy(String object) {
    return busy.containsKey(object);
  }

  synchronized boolean isUnfinished(Job job) {
    return Stream.of(busy, awaitingTasks, inTasks)
        .anyMatch(jobs -> job.equals(jobs.get(job.object())));
  }

  /** The objects that have an unfinished job. */
  synchronized List<String> objects() {
    return Stream.of(busy, awaitingTasks, inTasks)
        .flatMap(jobs -> jobs.keySet().stream())
        .distinct()
        .toList();
  }

  int queued() {
    return large.queued() + others.queued();
  }

  @Override
  public void close() {
    Workers.stop(List.of(large.threads(), others.threads(), betweenSyncs));
  }
}
