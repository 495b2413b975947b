package io.sfmirror.sync;

import io.sfmirror.database.Stage;
import io.sfmirror.failure.Failure;
import io.sfmirror.plan.PartialReads;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncPlan.Shortfall;
import io.sfmirror.plan.UpkeepPlanner;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * Performs a plan's reads when the API calls may run out, so that the run leaves less to do if they
 * do. {@link Stager} does each read; this decides their order, and what follows if one meets the
 * API reserve.
 */
record FewCallsStager(LockedObject locked, Stage stage, Stager stager, RunProbes probes) {
  // A read that stops after fewer calls has merely come too late in the run.
  private static final int FEWEST_CALLS_BEFORE_GIVING_UP = 3;

  /**
   * Rows that are read by their parents, or that replace another org's, have to come in one piece.
   */
  static boolean suits(SyncPlan plan, Attempt attempt) {
    return attempt.mayUseCursors()
        && attempt.source().budget().isShortFor(plan.rowsInWindow())
        && plan.object().parentFilter() == null
        && !plan.checkpoint().isOfAnotherOrg(plan.orgId());
  }

  /**
   * As {@link Stager#perform}. If the calls run out, it commits a slice of the changes, and throws.
   */
  SyncPlan perform(SyncPlan planned) {
    if (planned.object().changeFields().filter() == null) {
      return performOrLeaveToUpkeep(planned);
    }
    ResumableRead window =
        new ResumableRead(locked.object(), locked.source(), PartialReads.begunBy(planned));
    try {
      SyncPlan plan = planned;
      for (Read read : byUrgency(planned.reads())) {
        plan = perform(read, plan, window);
      }
      return stager.finish(plan, locked);
    } catch (Failure e) {
      throw Failure.isApiLimit(e)
          ? new SlicedChanges(locked).keepStaged(e, planned, stage, stager, window.reached())
          : e;
    }
  }

  /**
   * The window's rows come first, as only their read can be resumed. The rejects come last, as they
   * may be the same in every run.
   */
  private static List<Read> byUrgency(List<Read> reads) {
    return reads.stream()
        .sorted(
            Comparator.comparing((Read read) -> !(read instanceof Read.ChangedRows))
                .thenComparing(read -> read instanceof Read.RetryRejects))
        .toList();
  }

  private SyncPlan perform(Read read, SyncPlan plan, ResumableRead window) {
    if (read instanceof Read.ChangedRows changed) {
      boolean isCounted = changed.query().equals(plan.countQuery());
      if (plan.rowsInWindow() != 0) {
        stager.countingWithheld(
            () -> window.stage(stager.rows(), changed.query(), plan.rowsInWindow(), isCounted));
      }
      return plan;
    }
    if (read instanceof Read.DeleteLog || read instanceof Read.ClearedLookups) {
      // A reconcile makes up for it, as for a gap in the delete log.
      return performOrElse(read, plan, () -> Planner.withGapInDeleteLog(plan));
    }
    if (read instanceof ColumnRead) {
      return performOrElse(read, plan, () -> withRefreshInstead(plan));
    }
    if (read instanceof Read.RetryRejects) {
      return performOrPostpone(read, plan);
    }
    SyncPlan performed = stager.perform(read, plan, locked, probes);
    if (read instanceof Read.ChangedIds) {
      // These Ids were read after the rows, so a row may have entered 'where' in between.
      stager.askAgainForRowsThatLeftFilter();
    }
    return performed;
  }

  /**
   * If the read meets the API reserve after staging some rows or deletes, those are committed, and
   * the next run has less to ask for. If it has staged none, every run would stop at the same
   * place, so its work is handed to upkeep, which can be resumed.
   */
  private SyncPlan performOrElse(Read read, SyncPlan plan, Supplier<SyncPlan> withUpkeepInstead) {
    long stagedBefore = stager.rowsAndDeletes();
    long callsBefore = locked.source().extractor().apiCalls();
    try {
      return stager.perform(read, plan, locked, probes);
    } catch (Failure e) {
      if (!Failure.isApiLimit(e)
          || stager.rowsAndDeletes() > stagedBefore
          || locked.source().extractor().apiCalls() - callsBefore < FEWEST_CALLS_BEFORE_GIVING_UP) {
        throw e;
      }
      return withUpkeepInstead.get();
    }
  }

  private SyncPlan withRefreshInstead(SyncPlan plan) {
    stager.discardColumns();
    return plan.with(Shortfall.REFRESH_INSTEAD);
  }

  private SyncPlan performOrPostpone(Read rejects, SyncPlan plan) {
    try {
      return stager.perform(rejects, plan, locked, probes);
    } catch (Failure e) {
      if (!Failure.isApiLimit(e)) {
        throw e;
      }
      leaveUndone("The API calls ran out before all of its rejected rows were asked for.");
      return plan.with(Shortfall.REJECTS_LEFT);
    }
  }

  /** An object without a stamp has no catch-up, and so no slices. Upkeep reads it instead. */
  private SyncPlan performOrLeaveToUpkeep(SyncPlan plan) {
    if (!UpkeepPlanner.isReadingWhole(plan.checkpoint().upkeep())) {
      try {
        return stager.perform(plan, locked, probes);
      } catch (Failure e) {
        if (!Failure.isApiLimit(e) || stager.rows().rows() == 0) {
          throw e;
        }
      }
    }
    leaveUndone(
        "It has no stamp, and more rows than the API calls that are left can read, so upkeep reads"
            + " them over several runs.");
    return plan.with(Shortfall.LEFT_TO_UPKEEP);
  }

  private void leaveUndone(String warning) {
    locked.attempt().report().leaveUndone(warning, Failure.Code.API_LIMIT);
  }
}
