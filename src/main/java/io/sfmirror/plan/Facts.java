package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Strategy;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that a plan is made from, and what follows from it. */
public record Facts(
    ReplicatedObject object,
    Checkpoint checkpoint,
    TableFacts table,
    OrgFacts org,
    SyncRequest request,
    List<? extends PlanRule> rules) {
  private static final Duration SHORTEST_REWIND = Duration.ofDays(1);
  private static final Duration USUAL_DRIFT = Duration.ofMinutes(5);

  ObjectSettings settings() {
    return object.settings();
  }

  /**
   * Where the last successful run left off, if there was one.
   *
   * <p>If the org's clock was three days ahead then, its true time is unknown. It is taken to be
   * three days ago, and at least one, or earlier still if this machine's clock says so.
   */
  public @Nullable Position last() {
    Position stored = checkpoint.position();
    if (stored == null || !clockWentBack()) {
      return stored;
    }
    Duration ahead = Duration.between(org.now(), stored.runStart());
    Duration ago = Collections.max(List.of(ahead, SHORTEST_REWIND, localTimeSince(stored)));
    return stored.rewoundTo(org.now().minus(ago));
  }

  /**
   * Whether Salesforce's clock has gone back since the last run. Say that run began at 10:00. It
   * has gone back if Salesforce now says 09:00, or if it says 10:05 although two hours have passed
   * on this machine.
   */
  public boolean clockWentBack() {
    Position stored = checkpoint.position();
    if (stored == null) {
      return false;
    }
    Duration orgTime = Duration.between(stored.runStart(), org.now());
    return org.isInFuture(stored.runStart())
        || (!orgTime.isNegative()
            && localTimeSince(stored).minus(orgTime).compareTo(USUAL_DRIFT) > 0);
  }

  private Duration localTimeSince(Position stored) {
    return stored.localStart() == null
        ? Duration.ZERO
        : Duration.between(stored.localStart(), org.localNow());
  }

  /**
   * Whether rows may be wanted now that were not before: {@code where} has changed, or {@code
   * startDate} has moved back.
   */
  boolean filterMayHaveWidened() {
    Position last = last();
    if (last == null) {
      return false;
    }
    Instant was = last.scope().startDate();
    Instant is = settings().startDate();
    return !Objects.equals(last.scope().where(), settings().where())
        || (was != null && (is == null || is.isBefore(was)));
  }

  /** Whether the settings that say which rows belong in the table have changed. */
  boolean scopeChanged() {
    Position last = last();
    return last != null
        && (!Objects.equals(last.scope().where(), settings().where())
            || !Objects.equals(last.scope().startDate(), settings().startDate())
            || (last.scope().deletes() != settings().deletes()
                && settings().deletes().appliesDeletes()));
  }

  /**
   * Whether old rows that the table lacks are to be read. A table that something else empties must
   * not get them back unasked.
   *
   * <p>With {@code watermark: last-run}, a consumer may take the rows out after every run. It gets
   * old rows again only if the config sets {@code reconcile}, or {@code where} has changed.
   */
  boolean wantsMissingRows() {
    return WatermarkRule.wantsEveryRow(settings())
        || (filterMayHaveWidened() && settings().watermark() != Strategy.WINDOW);
  }

  /** Whether a fixed window begins after the point up to which the last run saw changes. */
  boolean leavesGap(Window window) {
    Position last = last();
    Watermark start = window.start();
    return settings().watermark() == Strategy.WINDOW
        && last != null
        && start != null
        && start.time().isAfter(last.seenUntil());
  }

  boolean reconcileIsDue() {
    return reconcileIntervalHasPassed()
        || (object.refreshesWithReconcile() && refreshIntervalHasPassed());
  }

  boolean searchForUnloggedDeletesIsDue() {
    Position last = last();
    return !checkpoint.upkeep().has(Kind.RECONCILE)
        && hasPassed(object.ownIdsCheckInterval(), last == null ? null : last.reconciledAt());
  }

  boolean refreshIsDue() {
    return refreshIntervalHasPassed()
        || (object.refreshesWithReconcile() && reconcileIntervalHasPassed());
  }

  private boolean reconcileIntervalHasPassed() {
    Position last = last();
    return !checkpoint.upkeep().isUnderWay(Kind.RECONCILE)
        && hasPassed(settings().reconcile(), last == null ? null : last.reconciledAt());
  }

  private boolean refreshIntervalHasPassed() {
    Position last = last();
    return rules.stream().anyMatch(rule -> rule.makesRefreshDue(this))
        || (!checkpoint.upkeep().isUnderWay(Kind.FORMULA_REFRESH)
            && hasPassed(settings().formulaRefresh(), last == null ? null : last.refreshedAt()));
  }

  private boolean hasPassed(@Nullable Duration interval, @Nullable Instant done) {
    return interval != null
        && (done == null || org.isInFuture(done) || !done.plus(interval).isAfter(org.now()));
  }

  boolean refreshesFormulas() {
    return request.has(Flag.REFRESH_FORMULAS)
        || refreshIsDue()
        || rules.stream().anyMatch(rule -> rule.outdatesFormulas(this));
  }

  /** When the latest reconcile or formula refresh began, whether it has ended or not. */
  public @Nullable Instant lastStartOf(Kind task) {
    Position last = last();
    Upkeep.Pass pass = checkpoint.upkeep().pass();
    if (pass != null && pass.tasks().contains(task)) {
      return pass.startedAt();
    }
    if (last == null) {
      return null;
    }
    return task == Kind.RECONCILE ? last.reconciledAt() : last.refreshedAt();
  }
}
