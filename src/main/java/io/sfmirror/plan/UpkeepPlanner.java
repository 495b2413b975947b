package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.DeleteContext;
import io.sfmirror.checkpoint.Slices;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Upkeep.Failed;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.checkpoint.Upkeep.Pass;
import io.sfmirror.checkpoint.Upkeep.ShortRead;
import io.sfmirror.failure.BackOff;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.rows.IdRange;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what upkeep a table needs, and when it is tried. It looks at nothing but its arguments.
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

  private static final Set<ProblemKind> AWAITED =
      Set.of(ProblemKind.SHORT_READ, ProblemKind.NEW_FILTER, ProblemKind.MASS_DELETE);

  private UpkeepPlanner() {}

  /**
   * What is pending once the plan's changes are committed.
   *
   * <p>A new need does not restart a pass that is under way, but waits for the next. Otherwise a
   * need that comes up in every run would keep a long pass from ever ending.
   */
  public static Upkeep pendingAfter(SyncPlan plan) {
    Upkeep pending =
        withBackfillOfPostponed(
            plan.object(),
            plan.had(SyncPlan.Shortfall.LEFT_TO_UPKEEP)
                ? withWholeRead(plan)
                : pendingButForShortRead(plan));
    return plan.leavesSearchToUpkeep()
        ? withSearchForWithheldRows(plan.object(), pending)
        : pending;
  }

  /** The back-fill of a field that has no column yet stays pending, whatever passes end. */
  public static Upkeep withBackfillOfPostponed(ReplicatedObject object, Upkeep upkeep) {
    return object.table().postponedFields().isEmpty() ? upkeep : upkeep.plus(Set.of(Kind.BACKFILL));
  }

  /** A pass that brings what a read of the whole object would. */
  private static Upkeep withWholeRead(SyncPlan plan) {
    Upkeep before = plan.checkpoint().upkeep();
    if (isReadingWhole(before)) {
      return before;
    }
    Set<Kind> tasks = EnumSet.of(Kind.RECONCILE, Kind.MISSING_ROWS, Kind.ALL_VALUES);
    if (!Backfills.notBegun(plan.object(), plan.checkpoint()).isEmpty()) {
      tasks.add(Kind.BACKFILL);
    }
    return before.plus(tasks);
  }

  /**
   * Whether upkeep is reading every value, or deleting the absent rows afterwards, and has not
   * failed.
   */
  public static boolean isReadingWhole(Upkeep upkeep) {
    return upkeep.failure() == null && (upkeep.has(Kind.ALL_VALUES) || upkeep.absentRows() > 0);
  }

  /**
   * Whether a reconcile can tell which rows a short read has missed. It cannot for a table that is
   * meant to lack rows, and an object that is read whole asks for them in every run anyway.
   */
  public static boolean searchesForWithheldRows(ReplicatedObject object) {
    return WatermarkRule.wantsEveryRow(object.settings())
        && object.changeFields().watermark() != null
        && !object.settings().accept().contains(ProblemKind.SHORT_READ);
  }

  /** With a reconcile of Ids and stamps alone. Any back-off stands. */
  public static Upkeep withSearchForWithheldRows(ReplicatedObject object, Upkeep upkeep) {
    return upkeep
        .plus(reconcileOf(object))
        .withShortRead(requireNonNullElse(upkeep.shortRead(), new ShortRead(Set.of(), 0)));
  }

  static Set<Kind> reconcileOf(ReplicatedObject object) {
    return WatermarkRule.wantsEveryRow(object.settings())
        ? Set.of(Kind.RECONCILE, Kind.MISSING_ROWS)
        : Set.of(Kind.RECONCILE);
  }

  /** With a reconcile that does not wait for any back-off. */
  public static Upkeep withReconcileAtOnce(ReplicatedObject object, Upkeep upkeep) {
    return withoutWait(upkeep.plus(reconcileOf(object)));
  }

  private static Upkeep withoutWait(Upkeep upkeep) {
    return upkeep.failure() == null ? upkeep : upkeep.withFailure(upkeep.failure().withoutWait());
  }

  /**
   * A backup may lack any back-fill, refresh or hashing, and no stamp tells which. So every value
   * is compared, and a pass that was under way starts over.
   */
  public static Checkpoint afterRestore(ReplicatedObject object, Checkpoint checkpoint) {
    return checkpoint
        .with(
            withReconcileAtOnce(object, startedOver(checkpoint.upkeep()))
                .plus(Set.of(Kind.ALL_VALUES))
                .withAbsentRows(checkpoint.upkeep().absentRows()))
        .with(checkpoint.tableState().withDeletes(checkpoint.deleteContext().withGapInLog()));
  }

  private static Upkeep pendingButForShortRead(SyncPlan plan) {
    Facts facts = plan.facts();
    if (plan.resumesLoad() && !facts.object().describe().hasDeleteLog()) {
      // Without a delete log, only a reconcile shows which of the loaded rows were deleted while
      // the load was interrupted.
      return Upkeep.NONE.withWaiting(Set.of(Kind.RECONCILE));
    }
    boolean readsEverything = plan.readsEveryRowOfTable() && plan.readsWholeObject();
    if (plan.find(Read.DirectLoad.class).isPresent()
        || (readsEverything && (facts.table().isEmpty() || !plan.leavesSearchToUpkeep()))) {
      return Upkeep.NONE;
    }
    Upkeep before = facts.checkpoint().upkeep();
    Set<Kind> tasks = newTasks(plan);
    // New work is not kept waiting by the failure of earlier work.
    return before.waiting().containsAll(tasks) && !facts.scopeChanged()
        ? before
        : withoutWait(before.plus(tasks));
  }

  private static Set<Kind> newTasks(SyncPlan plan) {
    Facts facts = plan.facts();
    Set<Kind> tasks = EnumSet.noneOf(Kind.class);
    if (facts.table().isEmpty()) {
      return tasks;
    }
    if (!plan.reconcileReasons().isEmpty()) {
      tasks.add(Kind.RECONCILE);
      if (plan.window().start() != null
          && facts.settings().deepReconcile() != null
          && !plan.reconcileReasons().equals(Set.of(ReconcileReason.UNLOGGED_DELETES))) {
        tasks.add(Kind.SLICE);
      }
      if (facts.wantsMissingRows()) {
        tasks.add(Kind.MISSING_ROWS);
      }
    }
    if ((facts.refreshesFormulas() || plan.had(SyncPlan.Shortfall.REFRESH_INSTEAD))
        && !facts.object().refreshedFields().isEmpty()) {
      tasks.add(Kind.FORMULA_REFRESH);
    }
    if (!Backfills.notBegun(facts.object(), facts.checkpoint()).isEmpty()) {
      tasks.add(Kind.BACKFILL);
    }
    return tasks;
  }

  /**
   * Whether the next step of upkeep is a pass, and not the withheld or the absent rows.
   *
   * <p>A pass that is under way always goes on. A new pass waits for the deletes, or one that is
   * due in every run would put them off for ever. It does not wait after a failure, as the deletes
   * may be held for days. Nor does the reconcile for a new filter, as the guard has to judge all of
   * that filter's deletes together.
   */
  public static boolean passComesNext(Upkeep upkeep, DeleteContext deletes) {
    return upkeep.pass() != null
        || (upkeep.hasPassToDo() && (upkeep.absentRows() == 0 || upkeep.failure() != null))
        || (deletes.filterChanged() && upkeep.has(Kind.RECONCILE));
  }

  /**
   * What is pending if the plan's own reads have left this many absent rows. An object that is read
   * whole finds the same ones in every run. That is no new failure, so its back-off stands.
   */
  public static Upkeep pendingWithAbsentRows(SyncPlan plan, long rows) {
    Upkeep pending = pendingAfter(plan).withAbsentRows(rows);
    return pending.failure() != null || plan.facts().scopeChanged()
        ? pending
        : pending.withFailure(plan.checkpoint().upkeep().failure());
  }

  /** Whether the next pass is one for a slice. Any other task comes first. */
  public static boolean sliceComesNext(Upkeep upkeep) {
    return upkeep.pass() == null && upkeep.waiting().equals(Set.of(Kind.SLICE));
  }

  public static Upkeep withSliceBegun(Upkeep upkeep, IdRange slice, Instant now) {
    return upkeep
        .withWaiting(Set.of())
        .withPass(new Pass(Set.of(Kind.SLICE), now, slice.after(), slice.upTo(), 0, 0));
  }

  /** The checkpoint with a pass under way: the one it has, or else one for the waiting tasks. */
  public static Checkpoint withPassBegun(
      ReplicatedObject object, Checkpoint checkpoint, Instant now) {
    Upkeep upkeep = checkpoint.upkeep();
    if (upkeep.pass() != null) {
      return checkpoint;
    }
    Checkpoint marked =
        upkeep.has(Kind.BACKFILL) ? Backfills.begun(object, checkpoint) : checkpoint;
    Set<Kind> tasks = new HashSet<>(upkeep.waiting());
    boolean sliceFollows = tasks.remove(Kind.SLICE) && !tasks.contains(Kind.ALL_VALUES);
    return marked.with(
        upkeep
            .withWaiting(sliceFollows ? Set.of(Kind.SLICE) : Set.of())
            .withPass(new Pass(tasks, now, null, null, 0, 0)));
  }

  /**
   * The checkpoint once a range is committed. {@code upTo} is null for the last range of the pass.
   */
  public static Checkpoint afterRange(
      ReplicatedObject object,
      Checkpoint checkpoint,
      @Nullable String upTo,
      long rows,
      long withheld) {
    // A range that goes through ends a series of failures. It does not end the problem that upkeep
    // waits for, so that back-off goes on growing.
    Failed failure = checkpoint.upkeep().failure();
    Upkeep upkeep =
        checkpoint
            .upkeep()
            .withFailure(failure != null && failure.awaitsProblem() ? failure.withoutWait() : null);
    Pass pass = requireNonNull(upkeep.pass()).advanced(upTo, rows, withheld);
    if (upTo != null) {
      return checkpoint.with(upkeep.withPass(pass));
    }
    Position position = requireNonNull(checkpoint.position());
    ShortRead shortRead = shortReadAfter(object, pass, upkeep.shortRead());
    Checkpoint ended =
        (shortRead == null ? Backfills.finished(object, checkpoint) : checkpoint)
            .at(
                checkpoint.orgId(),
                position.withUpkeepTimes(
                    upkeep.isUnderWay(Kind.RECONCILE) ? pass.startedAt() : position.reconciledAt(),
                    upkeep.isUnderWay(Kind.FORMULA_REFRESH)
                        ? pass.startedAt()
                        : position.refreshedAt()))
            .with(upkeep.withPass(null).withShortRead(shortRead));
    return comparesValues(upkeep) ? ended.with(slicesAfter(pass, checkpoint.slices())) : ended;
  }

  private static boolean comparesValues(Upkeep upkeep) {
    return upkeep.isUnderWay(Kind.ALL_VALUES) || upkeep.isUnderWay(Kind.SLICE);
  }

  /**
   * Whether every value of every row has been compared, once the pass that is under way has ended.
   */
  public static boolean passEndsRound(Upkeep upkeep) {
    return comparesValues(upkeep) && requireNonNull(upkeep.pass()).upToId() == null;
  }

  private static Slices slicesAfter(Pass pass, @Nullable Slices before) {
    return new Slices(
        pass.upToId() == null || before == null ? pass.startedAt() : before.roundBegan(),
        pass.upToId());
  }

  /**
   * Only a pass that asks for every row that the table should have can tell that fewer are withheld
   * than before.
   */
  private static @Nullable ShortRead shortReadAfter(
      ReplicatedObject object, Pass pass, @Nullable ShortRead before) {
    if (before == null) {
      return pass.withheld() == 0 ? null : new ShortRead(pass.tasks(), pass.withheld());
    }
    return new ShortRead(
        Stream.concat(before.unfinished().stream(), pass.tasks().stream()).collect(toSet()),
        pass.tasks().containsAll(reconcileOf(object))
            ? pass.withheld()
            : Math.max(before.rows(), pass.withheld()));
  }

  /**
   * Once the withheld rows have come, or someone has accepted that they do not. The passes that
   * lacked them now count as finished.
   */
  public static Checkpoint afterShortRead(ReplicatedObject object, Checkpoint checkpoint) {
    return Backfills.finished(object, checkpoint).with(checkpoint.upkeep().withShortRead(null));
  }

  /**
   * With a reconcile, and without a pass or absent rows: for when their list has been lost, as an
   * unlogged table is in a crash.
   */
  public static Upkeep startedOver(Upkeep upkeep) {
    Set<Kind> tasks = EnumSet.of(Kind.RECONCILE);
    Stream.of(Kind.values())
        .filter(task -> upkeep.has(task) || upkeep.isUnfinished(task))
        .forEach(tasks::add);
    return upkeep.withWaiting(tasks).withPass(null).withAbsentRows(0);
  }

  /**
   * The next try comes after an hour, and each further one after twice as long, up to a day. A
   * transient fault gets one more try, in the next run, before that.
   *
   * @param now Salesforce's clock
   * @param localNow this machine's
   */
  public static Upkeep afterFailure(
      Upkeep upkeep,
      String message,
      boolean isTransient,
      boolean awaitsProblem,
      Instant now,
      Instant localNow) {
    Failed earlier =
        upkeep.failure() != null && upkeep.failure().awaitsProblem() == awaitsProblem
            ? upkeep.failure()
            : null;
    int times = earlier == null ? 1 : earlier.times() + 1;
    Duration wait = backOff(times, isTransient);
    return upkeep.withFailure(
        new Failed(
            times,
            earlier == null ? localNow : earlier.since(),
            now,
            now.plus(wait),
            message,
            awaitsProblem));
  }

  /** The wait after this many failures in a row. */
  public static Duration backOff(int times, boolean isTransient) {
    int counted = isTransient ? times - 1 : times;
    return counted < 1 ? Duration.ZERO : BACK_OFF.after(counted);
  }

  /**
   * Whether the upkeep that is pending has to be left for a later run, because it has failed.
   * {@code problems} are those of its table.
   */
  public static boolean backsOff(
      ReplicatedObject object,
      Upkeep upkeep,
      List<Problem> problems,
      SyncRequest request,
      Instant now) {
    Failed failure = upkeep.failure();
    return failure != null
        && (!failure.awaitsProblem() || isStillWaiting(object, problems))
        && now.isBefore(failure.retryAt())
        // If the org's clock has gone back, retryAt may be days too late.
        && !now.isBefore(failure.at())
        && GO_AHEAD_AT_ONCE.stream().noneMatch(request::has);
  }

  /** Whether upkeep has problems to wait for, and none of them has been cleared to go ahead. */
  private static boolean isStillWaiting(ReplicatedObject object, List<Problem> problems) {
    List<Problem> awaited =
        problems.stream().filter(problem -> AWAITED.contains(problem.kind())).toList();
    Predicate<Problem> isCleared =
        problem ->
            object.settings().accepts(problem)
                || (problem.kind() == ProblemKind.MASS_DELETE && object.allowsMassDelete());
    // An accepted short read stays on the list for good, and leaves nothing to do.
    return awaited.stream().anyMatch(isCleared.negate())
        && awaited.stream()
            .filter(problem -> problem.kind() != ProblemKind.SHORT_READ)
            .noneMatch(isCleared);
  }
}
