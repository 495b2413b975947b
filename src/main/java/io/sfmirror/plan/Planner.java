package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.soql.Query;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides what a run reads for its changes. {@link UpkeepPlanner} plans what follows. It looks at
 * nothing but its arguments.
 */
public final class Planner {
  private Planner() {}

  /**
   * The plan for a run that stages its rows. {@link #asDirectLoad} may replace it, once the rows
   * are counted.
   */
  public static SyncPlan plan(
      ReplicatedObject object,
      Checkpoint checkpoint,
      TableFacts table,
      OrgFacts org,
      SyncRequest request,
      List<? extends PlanRule> rules) {
    // A refreshed sandbox is a new org with production's Ids, and its stamps may be older than the
    // table's.
    SyncRequest effective =
        checkpoint.isOfAnotherOrg(org.orgId())
            ? request.with(Flag.FULL, Flag.OVERWRITE_NEWER, Flag.ALLOW_MASS_DELETE)
            : request;
    return plan(new Facts(object, checkpoint, table, org, effective, rules), Set.of());
  }

  /** The same reads, with a reconcile to find the deletes that the log has lost. */
  public static SyncPlan withGapInDeleteLog(SyncPlan plan) {
    SyncPlan again = plan(plan.facts(), Set.of(ReconcileReason.GAP_IN_DELETE_LOG));
    return new SyncPlan(
        again.facts(),
        again.window(),
        again.reads(),
        again.reconcileReasons(),
        plan.rowsInWindow(),
        plan.shortfalls());
  }

  private static SyncPlan plan(Facts facts, Set<ReconcileReason> foundLater) {
    ReplicatedObject object = facts.object();
    Window window = Window.of(facts);
    Set<ReconcileReason> reasons = reconcileReasons(facts, window);
    boolean appliesDeletes =
        !facts.table().isEmpty() && facts.settings().deletes().appliesDeletes();
    boolean absenceShowsDeletes = window.start() == null && !reasons.isEmpty();
    Position last = facts.last();
    List<Read> reads = new ArrayList<>();

    // The Ids come before the rows. The other way round, a row that enters 'where' between the two
    // queries would be among the changed Ids but not among the rows, and so be taken to have left
    // it. FewCallsStager has to swap them, and asks for such rows again.
    if (appliesDeletes && window.start() != null && facts.settings().where() != null) {
      reads.add(new Read.ChangedIds(object.since(object.allIds(), window.readFrom())));
    }
    reads.add(new Read.ChangedRows(rowsQuery(facts, window, absenceShowsDeletes), window));
    if (window.start() != null) {
      reads.add(new Read.RetryRejects());
      if (!facts.request().ids().isEmpty()) {
        reads.add(new Read.NamedRows(facts.request().ids()));
      }
      if (facts.settings().deletes().flagsRows()
          && !facts.table().isEmpty()
          && Backfills.notBegun(object, facts.checkpoint()).stream()
              .anyMatch(FieldDescription::hashed)) {
        reads.add(new Read.FlaggedRows());
      }
    }
    if (appliesDeletes
        && last != null
        && !absenceShowsDeletes
        && object.describe().hasDeleteLog()) {
      reads.add(new Read.DeleteLog(last.deletesFrom(), facts.lastStartOf(Kind.RECONCILE)));
    }
    if (last != null
        && window.start() != null
        && !facts.table().isEmpty()
        && !object.lookupsToReplicated().isEmpty()) {
      reads.add(new Read.ClearedLookups(last.deletesFrom()));
    }
    facts.rules().forEach(rule -> reads.addAll(rule.reads(facts, window)));
    reasons.addAll(foundLater);
    if (window.start() == null && !reasons.isEmpty()) {
      reads.add(new Read.Reconcile(reasons));
    }
    // Until the rows are counted, they are taken to be many.
    return new SyncPlan(facts, window, List.copyOf(reads), reasons, Long.MAX_VALUE, Set.of());
  }

  private static Set<ReconcileReason> reconcileReasons(Facts facts, Window window) {
    Set<ReconcileReason> reasons = EnumSet.noneOf(ReconcileReason.class);
    if (facts.table().isEmpty()) {
      return reasons;
    }
    if (facts.reconcileIsDue()) {
      reasons.add(ReconcileReason.DUE);
    }
    if (facts.searchForUnloggedDeletesIsDue()) {
      reasons.add(ReconcileReason.UNLOGGED_DELETES);
    }
    if (facts.request().has(Flag.RECONCILE)) {
      reasons.add(ReconcileReason.REQUESTED);
    }
    if (facts.clockWentBack()) {
      reasons.add(ReconcileReason.CLOCK_WENT_BACK);
    }
    if (facts.request().has(Flag.FULL)
        || facts.object().changeFields().watermark() == null
        || (window.start() == null
            && (facts.settings().watermark().usesTableMax()
                || facts.checkpoint().upkeep().isPending()))) {
      reasons.add(ReconcileReason.EVERYTHING_READ);
    }
    if (facts.leavesGap(window) && facts.request().since() == null && facts.wantsMissingRows()) {
      reasons.add(ReconcileReason.GAP_IN_WINDOW);
    }
    if (facts.scopeChanged()) {
      reasons.add(ReconcileReason.SCOPE_CHANGED);
    }
    if (facts.checkpoint().loading() != null) {
      reasons.add(ReconcileReason.LOAD_ABANDONED);
    } else if (WatermarkRule.tableChangedExternally(facts)) {
      reasons.add(ReconcileReason.TABLE_CHANGED_EXTERNALLY);
    }
    List<FieldDescription> unfilled =
        window.start() == null ? List.of() : Backfills.notBegun(facts.object(), facts.checkpoint());
    if (unfilled.stream().anyMatch(facts.object().changeFields().all()::contains)) {
      reasons.add(ReconcileReason.STAMP_UNFILLED);
    }
    if (!unfilled.isEmpty() && facts.settings().reconcile() != null) {
      reasons.add(ReconcileReason.BACKFILL);
    }
    return reasons;
  }

  /**
   * Rows in the recycle bin are read to be flagged, or to be removed where the table may have them
   * and nothing else shows that they are gone.
   *
   * <pre>
   * deletes   situation                            reads the recycle bin
   * flag      any                                  yes
   * remove    a window of changes                  yes
   * remove    first load                           no: the table cannot have them
   * remove    every row is read, and reconciled    no: their absence shows it
   * ignore    any                                  no
   * </pre>
   */
  private static Query rowsQuery(Facts facts, Window window, boolean absenceShowsDeletes) {
    ReplicatedObject object = facts.object();
    DeleteMode deletes = facts.settings().deletes();
    boolean firstLoad = facts.table().isEmpty() || facts.checkpoint().loading() != null;

    Query query = object.since(object.matching(object.fields()), window.readFrom());
    return deletes.flagsRows() || (deletes.removesRows() && !firstLoad && !absenceShowsDeletes)
        ? query
        : object.live(query);
  }

  /**
   * The plan that writes the rows straight into the table instead, if that is safe and worth it.
   */
  public static Optional<SyncPlan> asDirectLoad(SyncPlan staged) {
    Facts facts = staged.facts();
    Query query = staged.rowsQuery();
    String fingerprint =
        CheckpointCodec.fingerprint(
            facts.org().orgId(), query.soqlWithoutScope(), facts.object().scope());
    Loading interrupted =
        Optional.ofNullable(facts.checkpoint().loading())
            .filter(loading -> loading.fingerprint().equals(fingerprint))
            .flatMap(loading -> loading.withRowsInTable(facts.table().loadedRows()))
            .orElse(null);
    if (interrupted != null) {
      return Optional.of(
          staged.withReads(new Read.DirectLoad(query, interrupted), new Read.CatchUp()));
    }
    if (staged.rowsInWindow() < facts.settings().largeExtract()
        || !isFirstLoad(facts, staged.window())) {
      return Optional.empty();
    }
    Loading start = new Loading(fingerprint, NextPosition.expected(staged), "", 0, null);
    return Optional.of(staged.withReads(new Read.DirectLoad(query, start)));
  }

  /**
   * A direct load clears the checkpoint's position until it is done, so an empty table alone is not
   * enough.
   *
   * <p>Say another program empties the table every hour, and this hour brings 20,000 changes. If
   * they were loaded directly and the load failed, the next run would find no position, and hand
   * that program the whole object again.
   */
  private static boolean isFirstLoad(Facts facts, Window window) {
    return facts.table().isEmpty()
        && window.skipsNothing()
        && PartialReads.covering(window.start(), facts).isEmpty()
        && (facts.last() == null || window.coversEveryRowOf(facts.object()));
  }
}
