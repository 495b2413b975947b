package io.sfmirror.sync;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.target.AbsentList;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ChangeSet.Deletes;
import io.sfmirror.target.ChangeSet.Reason;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Deals with the rows that a pass has not found in Salesforce, once it has been through the whole
 * table. Days may have gone by, so each is asked for once more. One that is back is read whole, as
 * it may have missed a back-fill. The others are deleted.
 */
final class AbsentRows {
  private final ReplicatedObject object;
  private final LockedTable table;
  private final Source source;
  private final UpkeepCommits commits;
  private final @Nullable Instant keepNewerUpTo;
  private final BooleanSupplier makeWay;
  private final AbsentList list;
  private final IdSet stillInTable;

  AbsentRows(
      ReplicatedObject object,
      LockedTable table,
      Source source,
      UpkeepCommits commits,
      @Nullable Instant keepNewerUpTo,
      BooleanSupplier makeWay) {
    this.object = object;
    this.table = table;
    this.source = source;
    this.commits = commits;
    this.keepNewerUpTo = keepNewerUpTo;
    this.makeWay = makeWay;
    this.list = table.absentList();
    this.stillInTable = list.ids().in(table.liveRows());
  }

  /** Throws if the mass delete guard trips. */
  void settle(boolean allowMassDelete) {
    boolean done =
        !object.settings().deletes().appliesDeletes()
            || ((allowMassDelete || passesGuard()) && forEachBatch(this::readOrDelete));
    if (done) {
      commits.save(commits.checkpoint().with(commits.owed().withAbsentRows(0)));
      list.clear();
    }
  }

  /**
   * False if it made way before it could tell. Rows whose absence has an explanation are settled as
   * it goes, so that a later run need not ask about them again.
   */
  private boolean passesGuard() {
    long total = table.liveRows().count();
    if (!MassDeleteGuard.isMass(stillInTable.count(), total)) {
      return true;
    }
    try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
      StagedRows logged = stage.idTable(Content.EXPLAINED_IDS);
      source.stageDeleteLog(logged, object, Instant.EPOCH);
      AtomicLong vanished = new AtomicLong();
      return forEachBatch(
          ids -> {
            List<String> explained = explained(ids, logged.checkedIds());
            MassDeleteGuard.requireFew(vanished.addAndGet(ids.size() - explained.size()), total);
            readOrDelete(explained);
          });
    }
  }

  /**
   * Those that are in the delete log or the recycle bin, outside {@code where}, or visible again.
   */
  private List<String> explained(List<String> ids, IdSet inDeleteLog) {
    Set<String> known = new HashSet<>(inDeleteLog.among(ids).first(ids.size()));
    try {
      source.readByUncheckedIds(
          object.allIds(),
          ids.stream().filter(id -> !known.contains(id)).toList(),
          values -> known.add(Ids.require(object.name(), values[0])));
    } catch (SalesforceFailure e) {
      // Some objects can be read only with their filter.
      if (e.obstacle() == null) {
        throw e;
      }
    }
    return ids.stream().filter(known::contains).toList();
  }

  /** Each batch takes one query. False if it made way before the end. */
  private boolean forEachBatch(Consumer<List<String>> action) {
    List<String> ids = stillInTable.next(null, Extractor.IDS_PER_QUERY);
    while (!ids.isEmpty() && !makeWay.getAsBoolean()) {
      action.accept(ids);
      ids = stillInTable.next(ids.get(ids.size() - 1), Extractor.IDS_PER_QUERY);
    }
    return ids.isEmpty();
  }

  private void readOrDelete(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
      WholeRows whole = new WholeRows(object, stage, source);
      whole
          .staged()
          .load(sink -> source.readByUncheckedIds(object.matching(object.fields()), ids, sink));
      Deletes gone =
          new Deletes(Reason.ABSENT, whole.lacking(table.liveRows().among(ids)), Instant.now());
      Upkeep owed = commits.owed();
      commits.commit(
          new ChangeSet(
              whole.staged(), null, List.of(gone), keepNewerUpTo, /* retriedRejects= */ false),
          commits
              .checkpoint()
              .with(owed.withAbsentRows(Math.max(0, owed.absentRows() - ids.size()))));
    }
    list.remove(ids);
  }
}
