package io.sfmirror.daemon;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.config.Times;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * What {@code /health} answers from. An object is unhealthy if it has an open problem, if its last
 * run failed, if it has made no progress for three of its intervals, or if its pending upkeep has
 * not advanced through three runs. Progress is a commit, or rows arriving.
 */
public final class Health {
  private static final int INTERVALS_UNTIL_STALLED = 3;
  // With a very short interval, an ordinary run would otherwise count as a stall.
  private static final Duration SHORTEST_STALL = Duration.ofSeconds(10);

  private static final class State {
    private volatile Duration ownInterval = Duration.ZERO;
    private volatile Instant progressAt;
    private volatile Instant committedAt;
    private volatile ExitCode failure = ExitCode.OK;
    private volatile Upkeep upkeep = Upkeep.NONE;
    private final AtomicInteger runsWithoutUpkeep = new AtomicInteger();

    State(Instant since) {
      progressAt = since;
      committedAt = since;
    }
  }

  /**
   * An object's open problems, which were read from the database no earlier than {@code readAt}.
   */
  private record Seen(Instant readAt, List<Problem> open) {}

  private final Schedule schedule;
  private final Supplier<Instant> clock;
  private final Map<String, State> objects =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Seen> problems =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  private volatile Instant cycleBeganAt;
  private volatile ExitCode cycleFailure = ExitCode.OK;

  public Health(Schedule schedule, Supplier<Instant> clock) {
    this.schedule = schedule;
    this.clock = clock;
    this.cycleBeganAt = clock.get();
  }

  /**
   * A cycle has got as far as its objects. The map has all that there are, due or not, each with
   * its own interval, or zero if it has none.
   */
  void cycleBegan(Map<String, Duration> intervals) {
    objects.keySet().retainAll(intervals.keySet());
    intervals.forEach((object, every) -> state(object).ownInterval = every);
    cycleBeganAt = clock.get();
    cycleFailure = ExitCode.OK;
  }

  /**
   * Takes the open problems of all objects, by name, as read at {@code readAt}. If an object's own
   * run has reported later than that, its report is kept.
   */
  void problemsAre(Map<String, List<Problem>> open, Instant readAt) {
    problems.keySet().retainAll(open.keySet());
    open.forEach(
        (object, list) ->
            problems.merge(
                object,
                new Seen(readAt, list),
                (known, read) -> known.readAt.isAfter(readAt) ? known : read));
  }

  void problemsAre(String object, List<Problem> open) {
    problems.put(object, new Seen(clock.get(), open));
  }

  /** By object name. */
  Map<String, List<Problem>> openProblems() {
    Map<String, List<Problem>> open = new TreeMap<>();
    problems.forEach((object, seen) -> open.put(object, seen.open));
    return open;
  }

  void cycleFailed(ExitCode code) {
    cycleFailure = code;
  }

  private State state(String object) {
    return objects.computeIfAbsent(object, name -> new State(clock.get()));
  }

  /** To be run whenever rows of the object arrive. */
  Runnable progressOf(String object) {
    State state = state(object);
    return () -> state.progressAt = clock.get();
  }

  void committed(String object, Upkeep pending) {
    State state = state(object);
    Upkeep before = state.upkeep;
    if (!pending.isPending()
        || !Objects.equals(pending.pass(), before.pass())
        || pending.absentRows() != before.absentRows()) {
      state.runsWithoutUpkeep.set(0);
    }
    state.upkeep = pending;
    Instant now = clock.get();
    state.committedAt = now;
    state.progressAt = now;
  }

  /** A load that failed and is now going on for hours is healthy again. */
  void loaded(String object) {
    committed(object, Upkeep.NONE);
    state(object).failure = ExitCode.OK;
  }

  void finished(Outcome outcome) {
    State state = state(outcome.name());
    problemsAre(outcome.name(), outcome.problems());
    if (outcome.status() == Status.SKIPPED) {
      // A skipped object makes no progress. If it has a table, the problem hidden-object reports
      // that.
      objects.remove(outcome.name());
    }
    state.failure = outcome.code() == null ? ExitCode.OK : ExitCode.ofObject(outcome.code());
    // Rows that were read and then given up are no progress. Otherwise an object that meets the API
    // reserve in every run would look healthy.
    state.progressAt = state.committedAt;
    // Failed or held upkeep is reported as a problem. Counting it here would outlast an acceptance.
    if (state.upkeep.isPending() && state.upkeep.failure() == null) {
      state.runsWithoutUpkeep.incrementAndGet();
    }
  }

  /** By object, the time since its last progress. */
  Map<String, Duration> timeWithoutProgress() {
    Map<String, Duration> times = new TreeMap<>();
    objects.forEach(
        (object, state) -> times.put(object, Duration.between(state.progressAt, clock.get())));
    return times;
  }

  /** By object, the time that it is now left alone between its runs; zero for every cycle. */
  Map<String, Duration> ownIntervals() {
    Map<String, Duration> intervals = new TreeMap<>();
    objects.forEach((object, state) -> intervals.put(object, state.ownInterval));
    return intervals;
  }

  /** A line for each; none if all is well. */
  List<String> complaints() {
    List<String> lines = new ArrayList<>();
    openProblems()
        .forEach(
            (object, open) ->
                open.forEach(
                    problem -> lines.add(object + ": it has the open problem " + problem.kind())));
    if (isFailure(cycleFailure)) {
      lines.add("the last cycle ended with exit code " + cycleFailure.number());
    }
    if (objects.isEmpty() && isStalled(cycleBeganAt, Duration.ZERO)) {
      lines.add("no cycle has reached its objects for " + since(cycleBeganAt));
    }
    objects.forEach(
        (object, state) -> {
          if (isFailure(state.failure)) {
            lines.add(object + ": its last run ended with exit code " + state.failure.number());
          }
          // The run in which it last advanced is counted too.
          if (state.runsWithoutUpkeep.get() > INTERVALS_UNTIL_STALLED) {
            lines.add(
                object + ": its upkeep has not advanced for " + INTERVALS_UNTIL_STALLED + " runs");
          }
          if (isStalled(state.progressAt, state.ownInterval)) {
            lines.add(object + ": no progress for " + since(state.progressAt));
          }
        });
    return lines;
  }

  private static boolean isFailure(ExitCode code) {
    return code != ExitCode.OK && code != ExitCode.POSTPONED;
  }

  /** It counts starts of the schedule, so a cron schedule's nights and weekends are no stall. */
  private boolean isStalled(Instant progressAt, Duration every) {
    Instant limit = progressAt;
    for (int i = 0; i < INTERVALS_UNTIL_STALLED; i++) {
      limit = Collections.max(List.of(schedule.next(limit, limit), limit.plus(every)));
    }
    Instant now = clock.get();
    return now.isAfter(limit) && now.isAfter(progressAt.plus(SHORTEST_STALL));
  }

  private String since(Instant time) {
    return Times.format(Duration.between(time, clock.get()));
  }
}
