package io.sfmirror.sync;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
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
  private final BooleanSupplier changesAreWaiting;
  private final AbsentList list;
  private final IdSet stillInTable;

  AbsentRows(
      ReplicatedObject object,
      LockedTable table,
      Source source,
      UpkeepCommits commits,
      @Nullable Instant keepNewerUpTo,
      BooleanSupplier changesAreWaiting) {
    this.object = object;
    this.table = table;
    this.source = source;
    this.commits = commits;
    this.keepNewerUpTo = keepNewerUpTo;
    this.changesAreWaiting = changesAreWaiting;
    this.list = table.absentList();
    this.stillInTable = list.ids().in(table.liveRows());
  }

  /**
   * Whether rows that the pass did find have since vanished in numbers. If the user loses access
   * when a pass is nearly through, only its last ranges are absent, and those alone would pass the
   * guard.
   */
  boolean moreHaveVanishedSince() {
    long total = table.liveRows().count();
    long absent = stillInTable.count();
    if (!object.settings().deletes().appliesDeletes()
        || MassDeleteGuard.isMass(absent, total)
        || !MassDeleteGuard.isMass(total, total)) {
      return false;
    }
    // The lowest Ids are those that were read longest ago.
    List<String> sample = table.liveRows().notIn(list.ids()).next(null, Extractor.IDS_PER_QUERY);
    Set<String> gone = new HashSet<>(sample);
    source.readByUncheckedIds(
        object.liveRows(object.withId(List.of())), sample, values -> gone.remove(values[0]));
    return !gone.isEmpty()
        && MassDeleteGuard.isMass(absent + (total - absent) * gone.size() / sample.size(), total);
  }

  /** Throws if the mass delete guard trips. It stops early if changes are waiting. */
  void deleteOrReadAgain(boolean allowMassDelete) {
    if (object.settings().deletes().appliesDeletes()) {
      boolean passedGuard = allowMassDelete || applyGuard();
      if (!passedGuard || !forEachBatch(this::readOrDelete)) {
        return;
      }
    }
    commits.save(commits.checkpoint().with(commits.owed().withAbsentRows(0).withFailure(null)));
    list.clear();
  }

  /**
   * If the absent rows are many, handles those whose absence has an explanation, and throws if too
   * many have none. Returns false if it stopped for waiting changes before it had seen them all.
   */
  private boolean applyGuard() {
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
   * Those that are in the delete log or the recycle bin, outside {@code where}, visible again, or
   * marked as deleted by the tool that had the table before.
   */
  private List<String> explained(List<String> ids, IdSet inDeleteLog) {
    Set<String> known = new HashSet<>(inDeleteLog.among(ids).first(ids.size()));
    known.addAll(table.markedAsDeleted().among(ids).first(ids.size()));
    try {
      source.readByUncheckedIds(
          object.allIds(),
          ids.stream().filter(id -> !known.contains(id)).toList(),
          values -> known.add(Ids.require(object.name(), values[0])));
    } catch (SalesforceFailure e) {
      // Some objects can be read only with their filter.
      if (!e.isKnownObstacle()) {
        throw e;
      }
    }
    return ids.stream().filter(known::contains).toList();
  }

  /**
   * Each batch takes one query. False if it stopped for waiting changes. It does so only once it
   * has taken some rows off the list, or it might start over in every run.
   */
  private boolean forEachBatch(Consumer<List<String>> action) {
    long atStart = commits.owed().absentRows();
    List<String> ids = stillInTable.next(null, Extractor.IDS_PER_QUERY);
    while (!ids.isEmpty()
        && !(commits.owed().absentRows() < atStart && changesAreWaiting.getAsBoolean())) {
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
      Query query = object.matching(object.fields());
      boolean isComplete =
          source.deliversAll(
              () -> whole.staged().load(sink -> source.readByUncheckedIds(query, ids, sink)));
      Deletes gone =
          new Deletes(
              Reason.ABSENT,
              whole.lacking(table.liveRows().among(isComplete ? ids : List.of())),
              Instant.now());
      Upkeep owed = commits.owed();
      commits.commit(
          new ChangeSet(
              whole.staged(), null, List.of(gone), keepNewerUpTo, /* retriedRejects= */ false),
          stage,
          commits
              .checkpoint()
              .with(owed.withAbsentRows(Math.max(0, owed.absentRows() - ids.size()))));
    }
    list.remove(ids);
  }
}
