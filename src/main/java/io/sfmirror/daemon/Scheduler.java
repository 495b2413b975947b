package io.sfmirror.daemon;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.objects.Due;
import io.sfmirror.report.Wait;
import io.sfmirror.sync.Job;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts cycles at the times of a schedule, and whenever an object is made due. It does not know
 * how an object is synced.
 *
 * <p>A cycle ends when its jobs have. If the next one is due before that, it ends without them:
 * they go on, and their objects are left out of the following cycles.
 */
public final class Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
  // Short sleeps, so that a suspended machine or a corrected clock does not delay a cycle for long.
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(10);

  /** What a cycle does. Its methods are called on the scheduler's own thread. */
  public interface Work {
    /** Asks about every object that there is, and returns jobs for those that are due. */
    List<Job> beginCycle(Due due);

    /** {@code unfinished} are the objects whose jobs go on. */
    void endCycle(List<String> unfinished);

    /** Nothing is using the database, and nothing starts to until this has returned. */
    void idle();
  }

  private final Schedule schedule;
  private final Set<String> madeDue = new ConcurrentSkipListSet<>(String.CASE_INSENSITIVE_ORDER);
  // Released by other threads, whenever what the scheduler waits for may have happened.
  private final Semaphore wakeUps = new Semaphore(0);
  private final ObjectQueues queues;
  private volatile boolean startsEarly;

  public Scheduler(Schedule schedule, int parallelism) {
    this.schedule = schedule;
    this.queues = new ObjectQueues(parallelism, wakeUps::release);
  }

  /**
   * Has the object synced soon, in a cycle of its own if none is due, and whatever its interval
   * says. If it is busy, that happens once it has finished. If that cycle fails, the schedule
   * brings the object's next turn. Any thread may call this.
   */
  public void makeDue(String object) {
    madeDue.add(object);
    wakeUps.release();
  }

  /** Has a cycle start at once, in which the schedule makes no object due. */
  public void startEarly() {
    startsEarly = true;
    wakeUps.release();
  }

  /** Puts a job between two syncs on its object's queue. Any thread may call this. */
  public void add(Job job) {
    queues.addBetweenSyncs(job);
  }

  /**
   * Does other work that needs the database, on the caller's thread. {@link Work#idle} is not
   * called meanwhile.
   */
  public void useDatabase(Runnable work) {
    queues.useDatabase(work);
  }

  /**
   * The last cycle waits for all jobs. Throws {@link Cancellation} if the thread is interrupted.
   */
  public void run(long cycles, Work work) {
    try (queues) {
      Wait.whileQueued(
          queues::queued,
          () -> {
            Instant nextStart = schedule.next(null, Instant.now());
            for (long left = cycles; left > 0; left--) {
              awaitStart(nextStart, work);
              nextStart = cycle(nextStart, left == 1, work);
            }
          });
    }
  }

  /**
   * Returns the schedule's next start. That is still {@code start} if the cycle came early, for an
   * object that was made due.
   */
  private Instant cycle(Instant start, boolean isLast, Work work) {
    boolean scheduled = !Instant.now().isBefore(start);
    Set<String> known = new HashSet<>();
    Due due = dueInThisCycle(scheduled);
    List<Job> jobs =
        work.beginCycle(
            (object, every, lastStart, now) -> {
              known.add(object);
              return due.test(object, every, lastStart, now);
            });
    queues.start(jobs);

    Instant following = scheduled ? schedule.next(start, Instant.now()) : start;
    if (isLast) {
      await(Instant.MAX, now -> queues.objects().isEmpty());
    } else if (awaitEnd(jobs, following, known) && scheduled) {
      // A start that passed while the jobs ran is left out.
      following = schedule.next(start, Instant.now());
    }
    work.endCycle(queues.objects());
    return following;
  }

  private void awaitStart(Instant start, Work work) {
    queues.ifIdle(work::idle);
    if (!isCycleDue(start, Instant.now().plusSeconds(1))) {
      LOG.info("The next cycle starts at {}", start.truncatedTo(ChronoUnit.SECONDS));
    }
    await(
        start,
        now -> {
          queues.ifIdle(work::idle);
          return isCycleDue(start, now);
        });
  }

  private boolean isCycleDue(Instant start, Instant now) {
    return !now.isBefore(start)
        || startsEarly
        || madeDue.stream().anyMatch(object -> !queues.isBusy(object));
  }

  private Due dueInThisCycle(boolean scheduled) {
    startsEarly = false;
    Set<String> asked = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    madeDue.stream().filter(object -> !queues.isBusy(object)).forEach(asked::add);
    asked.forEach(madeDue::remove);
    return (object, every, lastStart, now) ->
        asked.contains(object)
            || (scheduled && !queues.isBusy(object) && intervalHasPassed(every, lastStart, now));
  }

  /**
   * Returns whether the jobs have finished. If not, another cycle is due, and has an object to work
   * on. Jobs get a few seconds first, or a short interval would cut every cycle short.
   */
  private boolean awaitEnd(List<Job> jobs, Instant nextStart, Set<String> known) {
    BooleanSupplier finished = () -> jobs.stream().noneMatch(queues::isUnfinished);
    Instant slowFrom = Instant.now().plus(Lane.SLOW_AFTER);
    await(slowFrom, now -> finished.getAsBoolean() || !now.isBefore(slowFrom));
    await(
        nextStart,
        now ->
            finished.getAsBoolean()
                || (isCycleDue(nextStart, now) && !known.stream().allMatch(queues::isBusy)));
    return finished.getAsBoolean();
  }

  /** Tests the condition, with the present time, after each wake-up and at {@code lookAgainAt}. */
  private void await(Instant lookAgainAt, Predicate<Instant> condition) {
    try {
      for (Instant now = Instant.now(); !condition.test(now); now = Instant.now()) {
        boolean soon = lookAgainAt.isAfter(now) && lookAgainAt.isBefore(now.plus(LONGEST_SLEEP));
        if (wakeUps.tryAcquire(
            (soon ? Duration.between(now, lookAgainAt) : LONGEST_SLEEP).toNanos(),
            TimeUnit.NANOSECONDS)) {
          wakeUps.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
    if (Thread.currentThread().isInterrupted()) {
      throw Cancellation.ofThisThread();
    }
  }

  /**
   * Whether an object with an interval of its own takes part in this cycle.
   *
   * <p>It is due a twentieth early. With hourly cycles and {@code every: 1h}, a cycle that starts a
   * second sooner than the last would otherwise skip it. It is also due if the org's clock has gone
   * back.
   */
  static boolean intervalHasPassed(
      @Nullable Duration every, @Nullable Instant lastStart, Instant now) {
    return every == null
        || lastStart == null
        || lastStart.isAfter(now)
        || !lastStart.plus(every.minus(every.dividedBy(20))).isAfter(now);
  }
}
