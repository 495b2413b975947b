package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Upkeep.Failed;
import io.sfmirror.checkpoint.Upkeep.Pass;
import io.sfmirror.checkpoint.Upkeep.Task;
import io.sfmirror.failure.BackOff;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what upkeep a table is owed, and when it is tried. It looks at nothing but its arguments.
 */
public final class UpkeepPlanner {
  private static final BackOff BACK_OFF = new BackOff(Duration.ofHours(1), Duration.ofHours(24));
  private static final Set<Flag> GO_AHEAD_AT_ONCE =
      Set.of(
          Flag.ALLOW_MASS_DELETE,
          Flag.FULL,
          Flag.RECONCILE,
          Flag.REFRESH_FORMULAS,
          Flag.OVERWRITE_NEWER);

  private UpkeepPlanner() {}

  /**
   * What is owed once the plan's changes are committed.
   *
   * <p>A new need does not restart a pass that is under way, but waits for the next. Otherwise a
   * need that comes up in every run would keep a long pass from ever ending.
   */
  public static Upkeep owedAfter(SyncPlan plan) {
    Facts facts = plan.facts();
    if (plan.resumesLoad() && !facts.object().describe().hasDeleteLog()) {
      // Without a delete log, only a reconcile shows which of the loaded rows were deleted while
      // the load was interrupted.
      return Upkeep.NONE.withWaiting(Set.of(Task.RECONCILE));
    }
    if (plan.find(Read.DirectLoad.class).isPresent()
        || (plan.readsEveryRowOfTable() && plan.window().coversEveryRowOf(facts.object()))) {
      return Upkeep.NONE;
    }
    Upkeep before = facts.checkpoint().upkeep();
    Set<Task> waiting = newTasks(plan);
    boolean hasNewWork = !before.waiting().containsAll(waiting);
    waiting.addAll(before.waiting());
    Failed failure = before.failure();
    // New work is not kept waiting by the failure of earlier work.
    return before
        .withWaiting(waiting)
        .withFailure(failure != null && hasNewWork ? failure.withoutWait() : failure);
  }

  private static Set<Task> newTasks(SyncPlan plan) {
    Facts facts = plan.facts();
    Set<Task> tasks = EnumSet.noneOf(Task.class);
    if (facts.table().isEmpty()) {
      return tasks;
    }
    if (!plan.reconcileReasons().isEmpty()) {
      tasks.add(Task.RECONCILE);
    }
    if (!plan.reconcileReasons().isEmpty() && facts.wantsMissingRows()) {
      tasks.add(Task.MISSING_ROWS);
    }
    if ((facts.refreshesFormulas() || plan.had(SyncPlan.Setback.TOO_MANY_CHILDREN))
        && !facts.object().refreshedFields().isEmpty()) {
      tasks.add(Task.FORMULA_REFRESH);
    }
    if (!FillMarks.notBegun(facts.object(), facts.checkpoint()).isEmpty()) {
      tasks.add(Task.BACKFILL);
    }
    return tasks;
  }

  /**
   * Whether the next step of upkeep is a pass; if not, it is deleting the absent rows.
   *
   * <p>A pass that is under way always goes on. A new pass waits for the deletes, or one that is
   * due in every run would put them off for ever. It does not wait after a failure, as the mass
   * delete guard may refuse those deletes for days.
   */
  public static boolean passComesNext(Upkeep upkeep) {
    return upkeep.pass() != null
        || (upkeep.hasPassToDo() && (upkeep.absentRows() == 0 || upkeep.failure() != null));
  }

  public static Upkeep withReconcile(Upkeep upkeep) {
    Set<Task> tasks = EnumSet.of(Task.RECONCILE);
    tasks.addAll(upkeep.waiting());
    return upkeep.withWaiting(tasks);
  }

  /**
   * An object that is read whole finds the same absent rows in every run. That is no new failure,
   * so its back-off stands.
   */
  public static Upkeep withAbsentRowsOfWholeRead(SyncPlan plan, long rows) {
    return owedAfter(plan).withAbsentRows(rows).withFailure(plan.checkpoint().upkeep().failure());
  }

  /** The checkpoint with a pass under way: the one it has, or else one for the waiting tasks. */
  public static Checkpoint withPassBegun(
      ReplicatedObject object, Checkpoint checkpoint, Instant now) {
    Upkeep upkeep = checkpoint.upkeep();
    if (upkeep.pass() != null) {
      return checkpoint;
    }
    Checkpoint marked =
        upkeep.owes(Task.BACKFILL) ? FillMarks.begun(object, checkpoint) : checkpoint;
    return marked.with(
        upkeep.withWaiting(Set.of()).withPass(new Pass(upkeep.waiting(), now, null, 0)));
  }

  /** The checkpoint once a range is committed. A range without an upper bound ends the pass. */
  public static Checkpoint afterRange(
      ReplicatedObject object, Checkpoint checkpoint, @Nullable String upTo, long rows) {
    // A range that goes through ends a series of failures.
    Upkeep upkeep = checkpoint.upkeep().withFailure(null);
    Pass pass = requireNonNull(upkeep.pass());
    if (upTo != null) {
      return checkpoint.with(
          upkeep.withPass(new Pass(pass.tasks(), pass.startedAt(), upTo, pass.rows() + rows)));
    }
    Position position = requireNonNull(checkpoint.position());
    return FillMarks.finished(object, checkpoint)
        .at(
            checkpoint.orgId(),
            position.withUpkeepTimes(
                upkeep.isUnderWay(Task.RECONCILE) ? pass.startedAt() : position.reconciledAt(),
                upkeep.isUnderWay(Task.FORMULA_REFRESH)
                    ? pass.startedAt()
                    : position.refreshedAt()))
        .with(upkeep.withPass(null));
  }

  /** For when the list of absent rows has been lost, as an unlogged table is in a crash. */
  public static Upkeep startedOver(Upkeep upkeep) {
    Set<Task> tasks = EnumSet.of(Task.RECONCILE);
    Stream.of(Task.values()).filter(upkeep::owes).forEach(tasks::add);
    return new Upkeep(tasks, null, 0, upkeep.failure());
  }

  /**
   * The next try comes after an hour, and each further one after twice as long, up to a day. A
   * transient fault gets one more try, in the next run, before that.
   *
   * @param now Salesforce's clock
   * @param localNow this machine's
   */
  public static Upkeep afterFailure(
      Upkeep upkeep, String message, boolean isTransient, Instant now, Instant localNow) {
    Failed earlier = upkeep.failure();
    int times = earlier == null ? 1 : earlier.times() + 1;
    Duration wait = backOff(times, isTransient);
    return upkeep.withFailure(
        new Failed(
            times, earlier == null ? localNow : earlier.since(), now, now.plus(wait), message));
  }

  /** The wait after this many failures in a row. */
  public static Duration backOff(int times, boolean isTransient) {
    int counted = isTransient ? times - 1 : times;
    return counted < 1 ? Duration.ZERO : BACK_OFF.after(counted);
  }

  /** Whether the upkeep that is owed has to be left for a later run, because it has failed. */
  public static boolean backsOff(
      ReplicatedObject object, Upkeep upkeep, SyncRequest request, Instant now) {
    Failed failure = upkeep.failure();
    return failure != null
        && !(failure.isOfGuard() && object.allowsMassDelete())
        && now.isBefore(failure.retryAt())
        // If the org's clock has gone back, retryAt may be days too late.
        && !now.isBefore(failure.at())
        && GO_AHEAD_AT_ONCE.stream().noneMatch(request::has);
  }
}
