package io.sfmirror.sync;

import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ChangeSet.Deletes;
import io.sfmirror.target.ChangeSet.Reason;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Performs a plan's reads into a stage, and makes the change set from them. The table's rows are
 * not touched.
 */
final class Stager {
  private final ReplicatedObject object;
  private final ReadOnlyTable table;
  private final Stage stage;
  private final Source source;
  private final StagedRows rows;

  Stager(ReplicatedObject object, ReadOnlyTable table, Stage stage, Source source) {
    this.object = object;
    this.table = table;
    this.stage = stage;
    this.source = source;
    this.rows = stage.table(Content.WHOLE_ROWS, object.fields());
  }

  /**
   * Returns the plan as it was carried out. A gap in the delete log shows only when the log is
   * read, and adds a reconcile.
   */
  SyncPlan perform(SyncPlan planned) {
    SyncPlan plan = planned;
    for (int i = 0; i < plan.reads().size(); i++) {
      Read read = plan.reads().get(i);
      if (read instanceof Read.ChangedIds changed) {
        source.stage(
            stage.idTable(Content.CHANGED_IDS),
            " (changed Ids)",
            changed.query(),
            plan.rowsInWindow());
      } else if (read instanceof Read.ChangedRows changed) {
        source.stage(rows, "", changed.query(), plan.rowsInWindow());
      } else if (read instanceof Read.RetryRejects) {
        stage.rejectedEarlier().notIn(rows.checkedIds()).forEachPage(this::stageWholeRows);
      } else if (read instanceof Read.NamedRows named) {
        stageWholeRows(named.ids());
      } else if (read instanceof Read.DeleteLog log) {
        boolean hasGap = source.readDeleteLog(plan, log, this::stageConfirmedDeletes);
        plan = hasGap ? Planner.withGapInDeleteLog(plan) : plan;
      } else if (read instanceof Read.Reconcile reconcile) {
        reconcile(reconcile);
      } else if (read instanceof Read.Backfill backfill) {
        StagedRows columns = columnsOf(backfill);
        source.stage(
            columns, " (" + (backfill.query().fields().size() - 1) + " columns)", backfill.query());
        stage.compareWithTarget(columns).forEachNeedingWholeRow(this::stageWholeRows);
      } else {
        throw new IllegalArgumentException(read.name() + " does not go through a stage");
      }
    }
    return plan;
  }

  private void stageWholeRows(List<String> ids) {
    if (!ids.isEmpty()) {
      rows.load(sink -> source.readByIds(object.matching(object.fields()), ids, sink));
    }
  }

  /**
   * The log also lists undeleted rows, deactivated currencies and other objects' history rows. A
   * row is gone only if a query agrees.
   */
  private void stageConfirmedDeletes(List<String> listed) {
    Set<String> gone =
        new LinkedHashSet<>(
            table.liveRows().among(listed).notIn(rows.checkedIds()).first(listed.size()));
    source.readByIds(
        object.live(object.allIds()), List.copyOf(gone), values -> gone.remove(values[0]));
    stage.idTable(Content.DELETED_IDS).add(List.copyOf(gone));
  }

  /** Stages the rows that the table lacks or has in another version. */
  private void reconcile(Read.Reconcile reconcile) {
    if (reconcile.query() == null) {
      return;
    }
    Differences differences = stampDifferences();
    differences.read(source, " (Ids and stamps)", reconcile.query());
    if (reconcile.readsMissing()) {
      long behind =
          notStaged(differences.missing()).count() + notStaged(differences.different()).count();
      // For more than a tenth of a large object, reading all of it through Bulk takes fewer calls
      // than asking by Id.
      if (behind >= object.settings().largeExtract()
          && behind * 10 > differences.inSalesforce().count()) {
        source.stage(rows, "", object.since(object.liveRows(object.fields()), object.startDate()));
      }
      notStaged(differences.missing()).forEachPage(this::stageWholeRows);
    }
    notStaged(differences.different()).forEachPage(this::stageWholeRows);
    if (reconcile.readsIncomplete()) {
      notStaged(table.incompleteRows()).forEachPage(this::stageWholeRows);
    }
  }

  /** Says what is to be done with the staged rows. */
  ChangeSet changeSet(SyncPlan plan) {
    List<Deletes> deletes = new ArrayList<>();
    Instant now = Instant.now();
    if (plan.find(Read.DeleteLog.class).isPresent()) {
      IdSet logged = stage.idTable(Content.DELETED_IDS).checkedIds();
      deletes.add(new Deletes(Reason.IN_DELETE_LOG, logged.notIn(rows.checkedIds()), now));
    }
    if (plan.find(Read.ChangedIds.class).isPresent()) {
      IdSet changed = stage.idTable(Content.CHANGED_IDS).checkedIds();
      deletes.add(new Deletes(Reason.LEFT_FILTER, notStaged(changed), now));
    }
    Read.Reconcile reconcile = plan.find(Read.Reconcile.class).orElse(null);
    if (reconcile != null && object.settings().deletes().appliesDeletes()) {
      IdSet absent = reconcile.query() == null ? table.liveRows() : stampDifferences().absent();
      deletes.add(new Deletes(Reason.ABSENT, notStaged(absent), now));
    }
    if (reconcile != null && object.settings().deletes().removesRows()) {
      deletes.add(new Deletes(Reason.FLAGGED_EARLIER, notStaged(table.flaggedRows()), now));
    }
    StagedRows columns = plan.find(Read.Backfill.class).map(this::columnsOf).orElse(null);
    return new ChangeSet(rows, columns, deletes, plan.request().has(Flag.OVERWRITE_NEWER));
  }

  /**
   * Those that have not arrived as whole rows. A rejected row has arrived, and so is neither asked
   * for again nor deleted.
   */
  private IdSet notStaged(IdSet ids) {
    return ids.notIn(rows.checkedIds()).notIn(stage.rejectedNow());
  }

  private Differences stampDifferences() {
    return new Differences(
        object, table, stage, stage.table(Content.IDS_AND_STAMPS, object.idAndStamps()));
  }

  private StagedRows columnsOf(Read.Backfill backfill) {
    return stage.table(Content.SOME_COLUMNS, backfill.query().fields());
  }
}
