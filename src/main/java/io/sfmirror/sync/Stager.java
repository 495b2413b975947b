package io.sfmirror.sync;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Deletes;
import io.sfmirror.database.merge.ChangeSet.Reason;
import io.sfmirror.database.merge.Comparison;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncPlan.Shortfall;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.text.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Performs a plan's reads into a stage, and makes the change set from them. The table's rows are
 * not touched.
 */
final class Stager {
  private final ReplicatedObject object;
  private final ObjectTable table;
  private final Stage stage;
  private final Source source;
  private final WholeRows whole;
  private final WorkTable rows;
  private final Optional<ReadByParents> byParents;
  // The most that one read has lacked. The same rows are often missing from several.
  private long withheldRows;
  private boolean deletesWithoutParents;

  Stager(ReplicatedObject object, ObjectTable table, Stage stage, Source source) {
    this.object = object;
    this.table = table;
    this.stage = stage;
    this.source = source;
    this.whole = new WholeRows(object, stage, source);
    this.rows = whole.staged();
    this.byParents = ReadByParents.of(object, stage, source);
  }

  /** The work table of the whole rows. */
  WorkTable rows() {
    return rows;
  }

  /**
   * Returns the plan as it was carried out, with any shortfalls. A gap in the delete log shows only
   * when the log is read, and adds a reconcile.
   */
  SyncPlan perform(SyncPlan planned, LockedObject locked, RunProbes probes) {
    SyncPlan plan = planned;
    for (Read read : planned.reads()) {
      plan = perform(read, plan, locked, probes);
    }
    return finish(plan, locked);
  }

  /** The same for one of the reads. {@link #finish} follows the last. */
  SyncPlan perform(Read read, SyncPlan plan, LockedObject locked, RunProbes probes) {
    if (read instanceof Read.DeleteLog log) {
      return readDeleteLog(plan, log);
    }
    if (read instanceof ColumnRead columns) {
      SyncPlan performed = columns.perform(plan, locked, refreshed(), probes);
      countingWithheld(this::readRowsThatAreNeededWhole);
      return performed;
    }
    if (read instanceof Read.ClearedLookups cleared) {
      countingWithheld(
          () ->
              new ClearedLookups(object, table, stage, source)
                  .stage(cleared, probes, plan.find(Read.ChangedIds.class).isPresent()));
    } else {
      countingWithheld(() -> stageRows(read, plan));
    }
    return plan;
  }

  SyncPlan finish(SyncPlan performed, LockedObject locked) {
    SyncPlan plan = withheldRows > 0 ? performed.with(Shortfall.SHORT_READ) : performed;
    plan.find(Read.NamedRows.class).ifPresent(named -> warnOfUnread(named.ids(), locked));
    holdRowsWithoutParents(plan, locked.problems());
    return plan;
  }

  /** Those of the table's rows that have changed, and did not come with the window's rows. */
  void askAgainForRowsThatLeftFilter() {
    countingWithheld(
        () ->
            whole.readLacking(
                stage.idTable(Content.CHANGED_IDS).checkedIds().in(table.liveRows())));
  }

  /** For a {@link ColumnRead} that has stopped before the rows that it needs whole have come. */
  void discardColumns() {
    refreshed().remove(refreshed().checkedIds());
  }

  /** How many whole rows and confirmed deletes are staged. */
  long rowsAndDeletes() {
    return rows.rows() + stage.idTable(Content.DELETED_IDS).rows();
  }

  /** How many rows Salesforce has counted for {@link #perform}, and not delivered. */
  long withheldRows() {
    return withheldRows;
  }

  /** Adds to {@link #withheldRows} whatever the read lacks. */
  void countingWithheld(Runnable read) {
    withheldRows = Math.max(withheldRows, source.countWithheldRows(read));
  }

  private void readRowsThatAreNeededWhole() {
    new Comparison(refreshed()).forEachNeedingWholeRow(whole::read);
    if (object.table().hasCopy()) {
      whole.readLacking(new Comparison(refreshed()).outdated());
    }
  }

  /**
   * 'massDelete: allow' does not release these, or they would go unnoticed whenever a parent is
   * hidden from the user.
   */
  private void holdRowsWithoutParents(SyncPlan plan, Problems problems) {
    Optional<Problem> hold =
        byParents
            .filter(read -> object.settings().deletes().appliesDeletes())
            .flatMap(read -> read.holdOnUncoveredRows(table, whole));
    deletesWithoutParents =
        hold.isPresent()
            && (plan.request().has(SyncRequest.Flag.ALLOW_MASS_DELETE)
                || !problems.raiseAndCheckHeld(hold.get()));
    if (hold.isEmpty() || (deletesWithoutParents && withheldRows == 0)) {
      problems.close(ProblemKind.UNLISTED_PARENT);
    }
  }

  private void warnOfUnread(List<String> ids, LockedObject locked) {
    Set<String> unread = new LinkedHashSet<>(ids);
    Stream.of(rows.checkedIds(), stage.rejectedNow())
        .forEach(arrived -> arrived.among(ids).first(ids.size()).forEach(unread::remove));
    if (!unread.isEmpty()) {
      locked.warn(
          "Not read, being unknown to Salesforce, outside 'where' or erased: "
              + Lists.abridged(List.copyOf(unread), 10)
              + ".");
    }
  }

  private void stageRows(Read read, SyncPlan plan) {
    long rowsInWindow = plan.rowsInWindow();
    if (read instanceof Read.ChangedIds changed) {
      source.stage(
          stage.idTable(Content.CHANGED_IDS), " (changed Ids)", changed.query(), rowsInWindow);
    } else if (read instanceof Read.ChangedRows changed && byParents.isPresent()) {
      byParents.get().stage(rows, changed.query());
    } else if (read instanceof Read.ChangedRows changed
        && !changed.query().equals(plan.countQuery())) {
      source.stageUpTo(rows, changed.query(), rowsInWindow);
    } else if (read instanceof Read.ChangedRows changed) {
      source.stage(rows, "", changed.query(), rowsInWindow);
    } else if (read instanceof Read.RetryRejects) {
      stage.rejectedEarlier().notIn(rows.checkedIds()).forEachPage(whole::read);
      whole.read(stage.restoredIds());
    } else if (read instanceof Read.FlaggedRows) {
      whole.readLacking(table.flaggedRows());
    } else if (read instanceof Read.NamedRows named) {
      whole.read(named.ids());
    } else if (!(read instanceof Read.Reconcile)) {
      throw new IllegalArgumentException(read.name() + " does not go through a stage");
    }
  }

  private WorkTable refreshed() {
    return stage.table(Content.SOME_COLUMNS, object.forPartialRead(object.refreshedFields()));
  }

  private SyncPlan readDeleteLog(SyncPlan plan, Read.DeleteLog log) {
    AtomicBoolean hasGap = new AtomicBoolean();
    countingWithheld(
        () -> hasGap.set(source.readDeleteLog(plan, log, this::stageConfirmedDeletes)));
    return hasGap.get() ? Planner.withGapInDeleteLog(plan) : plan;
  }

  /**
   * The log also lists undeleted rows, deactivated currencies and other objects' history rows. A
   * row is gone only if a query agrees.
   */
  private void stageConfirmedDeletes(List<String> listed) {
    List<String> inTable =
        table.liveRows().among(listed).notIn(rows.checkedIds()).first(listed.size());
    stage
        .idTable(Content.DELETED_IDS)
        .add(source.lookUp(object.live(object.allIds()), inTable).gone());
  }

  /**
   * For reads that have stopped halfway: the rows that came, and the deletes that are confirmed.
   */
  ChangeSet changesSoFar(SyncPlan plan) {
    return new ChangeSet(
        rows,
        null,
        List.of(loggedDeletes(Instant.now())),
        plan.keepNewerUpTo(),
        /* retriedRejects= */ false);
  }

  private Deletes loggedDeletes(Instant now) {
    IdSet logged = stage.idTable(Content.DELETED_IDS).checkedIds();
    return new Deletes(Reason.KNOWN_DELETED, logged.notIn(rows.checkedIds()), now);
  }

  /** Says what is to be done with the staged rows. */
  ChangeSet changeSet(SyncPlan plan) {
    List<Deletes> deletes = new ArrayList<>();
    Instant now = Instant.now();

    boolean isComplete = plan.hasAllRows();
    if (plan.find(Read.DeleteLog.class).isPresent()) {
      deletes.add(loggedDeletes(now));
    }
    if (isComplete && plan.find(Read.ChangedIds.class).isPresent()) {
      IdSet changed = stage.idTable(Content.CHANGED_IDS).checkedIds();
      deletes.add(new Deletes(Reason.LEFT_FILTER, whole.lacking(changed), now));
    }
    if (isComplete
        && plan.find(Read.Reconcile.class).isPresent()
        && object.settings().deletes().appliesDeletes()) {
      IdSet searched = byParents.map(read -> read.coveredRows(table)).orElseGet(table::liveRows);
      deletes.add(new Deletes(Reason.ABSENT, whole.lacking(searched), now));
      if (deletesWithoutParents) {
        deletes.add(
            new Deletes(
                Reason.KNOWN_DELETED, whole.lacking(table.liveRows().notIn(searched)), now));
      }
    }
    Read.NamedRows named = plan.find(Read.NamedRows.class).orElse(null);
    if (isComplete && named != null && object.settings().deletes().appliesDeletes()) {
      deletes.add(
          new Deletes(Reason.ABSENT, whole.lacking(table.liveRows().among(named.ids())), now));
    }
    if (plan.removesFlaggedRows()) {
      deletes.add(new Deletes(Reason.FLAGGED_EARLIER, whole.lacking(table.flaggedRows()), now));
    }
    return new ChangeSet(
        rows,
        plan.find(ColumnRead.class).isPresent() ? refreshed() : null,
        deletes,
        plan.keepNewerUpTo(),
        /* retriedRejects= */ isComplete && !plan.had(Shortfall.REJECTS_LEFT));
  }
}
