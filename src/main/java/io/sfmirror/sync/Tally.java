package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.report.Warnings;
import io.sfmirror.target.LockedTable.Applied;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the attempts at one object have done so far. It outlasts a failed attempt, so that the
 * result counts the pages that a load did commit.
 */
public final class Tally {
  private final TableSpec table;
  private final Warnings warnings;
  private final LongSupplier apiCalls;
  private final long startNanos = System.nanoTime();
  private Counts committed = Counts.NONE;
  private @Nullable Watermark windowStart;
  private @Nullable String filter;

  public Tally(TableSpec table, Warnings warnings, LongSupplier apiCalls) {
    this.table = table;
    this.warnings = warnings;
    this.apiCalls = apiCalls;
  }

  public void warn(String warning) {
    warnings.add(warning);
  }

  void planned(SyncPlan plan) {
    // Once rows are loaded, the result keeps the window that they came from.
    if (committed.equals(Counts.NONE)) {
      windowStart = plan.window().start();
      filter = plan.rowsQuery().filter();
    }
    plan.warnings().forEach(warnings::add);
  }

  /** Whether the rows are read with a filter on a change stamp. */
  boolean readsWindow() {
    return windowStart != null;
  }

  void addLoadedRows(long rows) {
    committed = committed.plus(new Counts(rows, rows, 0, 0, 0));
  }

  void setCommitted(Counts total) {
    committed = total;
  }

  /** The outcome of work that has run to its end. */
  public Outcome completed(@Nullable Code problem) {
    return new Outcome(table.object(), table.name(), Status.OK, problem, warnings.list(), null);
  }

  SyncResult success(Position position) {
    return success(committed, position);
  }

  /** The result if these further rows are committed. */
  SyncResult successWith(Applied further, Position position) {
    if (further.skippedAsOlder() > 0) {
      warn(
          further.skippedAsOlder()
              + " rows were left alone, as the table has a newer stamp for them than Salesforce"
              + " sent. To overwrite them, run verify --repair.");
    }
    return success(committed.plus(further.counts()), position);
  }

  private SyncResult success(Counts counts, Position position) {
    List<String> all = new ArrayList<>(warnings.list());
    if (counts.rejected() > 0) {
      all.add(
          counts.rejected()
              + " rows cannot be stored. sfmirror_rejects has their values and the reasons; each"
              + " run tries them again.");
    }
    Code problem = counts.rejected() > 0 ? Code.ROWS_REJECTED : null;
    return result(
        new Outcome(table.object(), table.name(), Status.OK, problem, all, null),
        counts,
        WatermarkRule.shownFor(position),
        List.of());
  }

  public SyncResult failure(Outcome outcome) {
    return result(outcome, committed, null, List.of());
  }

  SyncResult dryRun(@Nullable Position position, List<PlannedStep> plan) {
    return result(
        completed(null),
        Counts.NONE,
        position == null ? null : WatermarkRule.shownFor(position),
        plan);
  }

  private SyncResult result(
      Outcome outcome, Counts counts, @Nullable Watermark watermark, List<PlannedStep> plan) {
    return new SyncResult(
        outcome,
        counts,
        windowStart,
        watermark,
        filter,
        apiCalls.getAsLong(),
        Duration.ofNanos(System.nanoTime() - startNanos),
        Instant.now(),
        plan);
  }
}
