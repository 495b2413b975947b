package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.LockedTable.Applied;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Progress;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.report.Warnings;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the attempts at one object have done so far. It outlasts a failed attempt, so that the
 * result counts the pages that a load did commit.
 */
public final class RunReport {
  private final TableSpec table;
  private final Warnings warnings;
  private final LongSupplier apiCalls;
  private final Progress progress;
  private long startNanos = System.nanoTime();
  private long changesEndedNanos;
  private boolean inTasks;
  // Null until the changes are committed.
  private @Nullable Checkpoint checkpoint;
  private Counts committed = Counts.NONE;
  private @Nullable Watermark windowStart;
  private @Nullable String filter;
  // Rows that a changed 'where' has taken out: in the commits so far, and in the one under way.
  private long filteredOut;
  private boolean filterChanged;
  private long filteredOutNext;
  // Null unless the object has files.
  private @Nullable FileCounts files;
  // Both are of the present attempt.
  private @Nullable Code undone;
  private final AtomicLong childrenRead = new AtomicLong();
  private final Set<String> skippedAsOlder = new TreeSet<>();
  private boolean isUpgrade;
  private boolean isRepairUnfinished;

  public RunReport(TableSpec table, Warnings warnings, LongSupplier apiCalls, Progress progress) {
    this.progress = progress;
    this.table = table;
    this.warnings = warnings;
    this.apiCalls = apiCalls;
  }

  public void warn(String warning) {
    warnings.add(warning);
  }

  /** Without secrets, for text that is stored. */
  public String redact(String text) {
    return warnings.redact(text);
  }

  /**
   * {@code stored} is the table's checkpoint. The first commit after an upgrade changes that, so
   * the rest of the run goes by what was seen before.
   */
  public Problems problemsOf(
      LockedTable locked, @Nullable Checkpoint stored, ReplicatedObject object) {
    isUpgrade |= stored != null && stored.predatesProblems();
    return new Problems(locked.problems(), object.settings(), isUpgrade);
  }

  /**
   * While true, a failed run leaves the problem "differs" open. A task that repairs something, such
   * as files, sets it from the commit of the changes until it has done so.
   */
  public void setRepairUnfinished(boolean unfinished) {
    isRepairUnfinished = unfinished;
  }

  boolean isRepairUnfinished() {
    return isRepairUnfinished;
  }

  /** The rows of which the table has a newer stamp than Salesforce sent. */
  public Set<String> skippedAsOlder() {
    return skippedAsOlder;
  }

  void setFilterChanged(boolean changed) {
    filterChanged = changed;
  }

  public void setFileQueue(FileCounts queue) {
    files = requireNonNullElse(files, FileCounts.NONE).followedBy(queue);
  }

  public void addDownloads(long count) {
    files = requireNonNull(files).plus(new FileCounts(count, -count, 0));
  }

  public long filesPending() {
    return files == null ? 0 : files.pending();
  }

  /** For work that fails without stopping the rest. The code decides how the command exits. */
  public void leaveUndone(String warning, Code why) {
    warn(warning);
    undone = why;
  }

  void planned(SyncPlan plan) {
    undone = null;
    filteredOutNext = 0;
    childrenRead.set(0);
    // Once rows are loaded, the result keeps the window that they came from.
    if (committed.equals(Counts.NONE)) {
      windowStart = plan.window().start();
      String condition = plan.rowsQuery().filter();
      filter = condition == null ? null : warnings.redact(condition);
    }
    plan.warnings().forEach(warnings::add);
  }

  /** Whether the rows are read with a filter on a change stamp. */
  boolean readsWindow() {
    return windowStart != null && !inTasks;
  }

  /** The time that the object spent waiting for its turn again does not count as its own. */
  void beginTasks() {
    if (!inTasks) {
      startNanos += System.nanoTime() - changesEndedNanos;
      inTasks = true;
    }
  }

  /**
   * For a row whose parent has changed. The target's counts have only the rows that were read
   * whole.
   */
  public void addChildRead() {
    childrenRead.incrementAndGet();
  }

  void addLoadedRows(long rows) {
    committed = committed.plus(new Counts(rows, rows, 0, 0, 0));
    if (rows > 0) {
      progress.loaded(table.object());
    }
  }

  void setCommitted(Counts total) {
    committed = total;
    filteredOut += filteredOutNext;
    filteredOutNext = 0;
    childrenRead.set(0);
  }

  /** For the checkpoint that holds the run's changes, and for each later one. */
  public void setCheckpoint(Checkpoint stored) {
    checkpoint = stored;
    changesEndedNanos = System.nanoTime();
    progress.committed(table.object(), stored.upkeep());
  }

  /** Once the changes are committed. */
  Checkpoint checkpoint() {
    return requireNonNull(checkpoint);
  }

  /** The outcome of work that has run to its end. */
  public Outcome completed(@Nullable Code code) {
    return new Outcome(table.object(), table.name(), Status.OK, code, warnings.list(), null);
  }

  public SyncResult success() {
    return success(committed, requireNonNull(checkpoint));
  }

  /** The result if these further rows are committed. */
  SyncResult successWith(Applied further, Checkpoint reached) {
    return success(countsWith(further), reached);
  }

  /** The counts if these further rows are committed. */
  Counts countsWith(Applied further) {
    further.skippedAsOlder().stream()
        .limit(Problem.Extent.MOST_ITEMS - skippedAsOlder.size())
        .forEach(skippedAsOlder::add);
    filteredOutNext = filterChanged ? further.notReturned() : 0;
    Counts children = new Counts(childrenRead.get(), 0, 0, 0, 0);
    return committed.plus(children).plus(further.counts());
  }

  private SyncResult success(Counts counts, Checkpoint reached) {
    List<String> all = new ArrayList<>(warnings.list());

    if (filteredOut + filteredOutNext > 0) {
      all.add(
          "The changed 'where' "
              + (table.deletes().flagsRows() ? "flagged " : "removed ")
              + Plural.of(filteredOut + filteredOutNext, "row")
              + ".");
    }

    return result(
        new Outcome(table.object(), table.name(), Status.OK, undone, all, null),
        counts,
        reached.position(),
        reached.upkeep(),
        List.of());
  }

  public SyncResult failure(Outcome outcome) {
    return checkpoint == null
        ? result(outcome, committed, null, null, List.of())
        : result(outcome, committed, checkpoint.position(), checkpoint.upkeep(), List.of());
  }

  SyncResult dryRun(@Nullable Position position, List<PlannedStep> plan) {
    return result(completed(null), Counts.NONE, position, null, plan);
  }

  private SyncResult result(
      Outcome outcome,
      Counts counts,
      @Nullable Position position,
      @Nullable Upkeep upkeep,
      List<PlannedStep> plan) {
    return new SyncResult(
        outcome,
        counts,
        windowStart,
        position == null ? null : WatermarkRule.shownFor(position),
        filter,
        apiCalls.getAsLong(),
        Duration.ofNanos(System.nanoTime() - startNanos),
        Instant.now(),
        upkeep,
        files,
        plan);
  }
}
