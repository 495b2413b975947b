package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.DeleteContext;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.soql.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run reads for one object before it commits the changes, in order.
 *
 * @param reconcileReasons why all Ids are to be compared, among the reads or in the upkeep after
 *     them
 * @param rowsInWindow Salesforce's count for {@link #countQuery}, or Long.MAX_VALUE if the rows are
 *     too many to count or not counted yet, or -1 if it gives no count
 * @param shortfalls what went wrong with the reads, without stopping them
 */
public record SyncPlan(
    Facts facts,
    Window window,
    List<Read> reads,
    Set<ReconcileReason> reconcileReasons,
    long rowsInWindow,
    Set<Shortfall> shortfalls) {
  /** Each changes what the commit may delete, or where the next run goes on. */
  public enum Shortfall {
    /** Salesforce delivered fewer rows than it counts. */
    SHORT_READ,
    /**
     * A read of computed fields has too many rows, or lacks some, so all formulas are refreshed
     * instead.
     */
    REFRESH_INSTEAD,
    /** Such a read is left unfinished, so the next run repeats it. */
    LEFT_TO_NEXT_RUN,
    /**
     * An object without a stamp has more rows than the calls allow, so upkeep reads them range by
     * range.
     */
    LEFT_TO_UPKEEP,
    /** The API calls ran out before all rejects were asked for, so none is forgotten. */
    REJECTS_LEFT
  }

  // Salesforce's delete log reaches back no further.
  private static final Duration REACH_OF_DELETE_LOG = Duration.ofDays(15);

  public SyncPlan with(Shortfall shortfall) {
    Set<Shortfall> all = EnumSet.of(shortfall);
    all.addAll(shortfalls);
    return new SyncPlan(facts, window, reads, reconcileReasons, rowsInWindow, all);
  }

  public boolean had(Shortfall shortfall) {
    return shortfalls.contains(shortfall);
  }

  public SyncPlan counted(long rows) {
    return new SyncPlan(facts, window, reads, reconcileReasons, rows, shortfalls);
  }

  SyncPlan withReads(Read... others) {
    return new SyncPlan(facts, window, List.of(others), reconcileReasons, rowsInWindow, shortfalls);
  }

  /** The plan's read of this kind. It has at most one of each. */
  public <R extends Read> Optional<R> find(Class<R> kind) {
    return reads.stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  /**
   * The first read's query. If Salesforce counts no rows for it, nothing in the window has changed.
   */
  public Query countQuery() {
    return requireNonNull(reads.get(0).query());
  }

  /** The query for the whole rows of the window. */
  public Query rowsQuery() {
    return find(Read.ChangedRows.class).map(Read.ChangedRows::query).orElseGet(this::countQuery);
  }

  public ReplicatedObject object() {
    return facts.object();
  }

  /** The checkpoint that the plan was made for. */
  public Checkpoint checkpoint() {
    return facts.checkpoint();
  }

  public String orgId() {
    return facts.org().orgId();
  }

  public SyncRequest request() {
    return facts.request();
  }

  /**
   * Whether the table will have no row that this plan has not read, so that every column is filled.
   */
  public boolean readsEveryRowOfTable() {
    return window.start() == null || facts.table().isEmpty();
  }

  /**
   * Whether every column is filled once this is committed. A row that was withheld keeps what it
   * had.
   */
  public boolean fillsEveryColumn() {
    return facts.table().isEmpty() || (window.start() == null && hasAllRows());
  }

  /** False if a row that has not come may still be in Salesforce. */
  public boolean hasAllRows() {
    return !had(Shortfall.SHORT_READ) && !had(Shortfall.LEFT_TO_UPKEEP);
  }

  /** Whether a read was short, and upkeep is going to look for the withheld rows. */
  public boolean leavesSearchToUpkeep() {
    return had(Shortfall.SHORT_READ) && UpkeepPlanner.searchesForWithheldRows(facts.object());
  }

  /**
   * If a fixed window skips changes and no reconcile makes up for that: the time from which they
   * are missing.
   */
  public Optional<Instant> gapSince() {
    return facts.leavesGap(window) && !reconcileReasons.contains(ReconcileReason.GAP_IN_WINDOW)
        ? Optional.of(requireNonNull(facts.last()).seenUntil())
        : Optional.empty();
  }

  /**
   * Whether it reads every row that the object's settings ask for, and not only the changed ones.
   */
  public boolean readsWholeObject() {
    return window.coversEveryRowOf(facts.object());
  }

  /**
   * The latest stamp that keeps a row in the table from being replaced by an older copy. A stamp is
   * not trusted if it is in the future, or was in the future when it was read. Say the run at 10:00
   * read a row stamped 12:00. An edit at 10:30 is the newer one, even if it is not read until
   * 13:00.
   */
  public @Nullable Instant keepNewerUpTo() {
    Position last = facts.last();
    Watermark highest = last == null ? null : last.highest();
    boolean readFutureStamps =
        last != null
            && highest != null
            && highest.isTime()
            && highest.time().isAfter(last.runStart());
    return request()
        .keepNewerUpTo(
            readFutureStamps ? requireNonNull(last).runStart() : facts.org().latestTime());
  }

  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();

    if (facts.clockWentBack()) {
      warnings.add(
          "Salesforce's clock has gone back, or this machine's ahead, since the last run began at %s. Recent changes are read again, and all Ids are compared."
              .formatted(Watermark.of(requireNonNull(checkpoint().position()).runStart())));
    }
    Position last = facts.last();
    if (last != null
        && last.scope().deletes().flagsRows()
        && facts.settings().deletes().removesRows()
        && facts.object().table().keepsFlaggedRows()) {
      warnings.add(
          "'deletes: flag' is no longer set, so rows that are deleted from now on are removed."
              + " Those flagged so far stay; to remove them too, set 'deletes: remove' where 'flag'"
              + " was.");
    }

    return warnings;
  }

  public boolean resumesLoad() {
    return find(Read.DirectLoad.class).isPresent() && find(Read.CatchUp.class).isPresent();
  }

  /** Whether the rows that {@code deletes: flag} once kept are to go now. */
  public boolean removesFlaggedRows() {
    return !facts.object().table().keepsFlaggedRows()
        && (!reconcileReasons.isEmpty() || checkpoint().tableState().mayHaveFlaggedRows());
  }

  /**
   * What the guard needs to judge the rows that this run, or the upkeep after it, does not find.
   */
  public DeleteContext deleteContext(LongSupplier liveRows) {
    DeleteContext before = checkpoint().deleteContext();
    boolean logHasGap = before.logHasGap() || findsGapInDeleteLog();
    return hasNewFilter() && !before.filterChanged()
        ? new DeleteContext(true, liveRows.getAsLong(), logHasGap)
        : new DeleteContext(before.filterChanged(), before.rowsBeforeFilter(), logHasGap);
  }

  /** To a table that is taken over, or whose checkpoint is lost, any filter is new. */
  private boolean hasNewFilter() {
    Position last = facts.last();
    return last == null
        ? facts.settings().where() != null
            && !facts.table().isEmpty()
            && checkpoint().loading() == null
            && checkpoint().partialRead() == null
        : !Objects.equals(last.scope().where(), facts.settings().where());
  }

  private boolean findsGapInDeleteLog() {
    Position last = facts.last();
    if (last == null) {
      return !facts.table().isEmpty();
    }
    return (facts.scopeChanged() && !last.scope().deletes().appliesDeletes())
        || last.deletesFrom().plus(REACH_OF_DELETE_LOG).isBefore(facts.org().now())
        || Stream.of(
                ReconcileReason.GAP_IN_DELETE_LOG,
                ReconcileReason.CLOCK_WENT_BACK,
                ReconcileReason.TABLE_CHANGED_EXTERNALLY)
            .anyMatch(reconcileReasons::contains);
  }

  /**
   * Whether the run goes by what the table really holds, rather than by what its checkpoint says.
   */
  public boolean distrustsTable() {
    return request().has(SyncRequest.Flag.FULL)
        || checkpoint().upkeep().waiting().contains(Upkeep.Kind.ALL_VALUES)
        || facts.rules().stream().anyMatch(rule -> rule.distrustsTable(facts))
        // A reconcile stays due until it has ended, and only its first run counts.
        || (reconcileReasons.contains(ReconcileReason.DUE)
            && !checkpoint().upkeep().has(Upkeep.Kind.RECONCILE))
        || Stream.of(ReconcileReason.REQUESTED, ReconcileReason.TABLE_CHANGED_EXTERNALLY)
            .anyMatch(reconcileReasons::contains);
  }
}
