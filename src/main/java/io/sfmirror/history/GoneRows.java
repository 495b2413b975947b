package io.sfmirror.history;

import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Deletes;
import io.sfmirror.database.merge.ChangeSet.Reason;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.Batches;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.Source;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds out why rows have gone, as their versions say whether they were deleted or have left {@code
 * where}.
 */
record GoneRows(LockedObject locked) {
  /**
   * That a row is absent does not tell which. So the absent rows that Salesforce still has are
   * added as having left the filter.
   */
  ChangeSet withReasons(ChangeSet changes, Stage stage) {
    List<Deletes> deletes = new ArrayList<>();
    for (Deletes some : changes.deletes()) {
      if (some.reason() == Reason.ABSENT && locked.object().settings().where() != null) {
        WorkTable filtered = stage.idTable(WorkTable.Content.FILTERED_IDS);
        some.ids().forEachPage(ids -> filtered.add(outsideFilter(ids)));
        // These come first, as a version keeps the first reason that ends it.
        deletes.add(new Deletes(Reason.LEFT_FILTER, filtered.checkedIds(), some.time()));
      }
      deletes.add(some);
    }
    return changes.withDeletes(deletes);
  }

  /**
   * A row can leave the table without a commit, as through {@code init --drop}, and then be deleted
   * in Salesforce. Its version is ended only if Salesforce agrees, since the row may merely not
   * have been read again yet.
   */
  void endVersionsWithoutRows() {
    Versions.of(locked.table())
        .withoutRow()
        .forEachPage(page -> Batches.of(page, Extractor.IDS_PER_QUERY).forEach(this::endIfGone));
  }

  private void endIfGone(List<String> ids) {
    ReplicatedObject object = locked.object();
    Source source = locked.source();
    List<String> gone = source.lookUp(object.liveIds(), ids).gone();
    List<String> filtered = new ArrayList<>();
    if (source.deliversAll(() -> filtered.addAll(outsideFilter(gone)))) {
      // The filtered rows are among the gone ones too. A version keeps the first reason that ends
      // it.
      Versions.of(locked.table()).end(filtered, Versions.End.LEFT_FILTER, History.seenAt(source));
      Versions.of(locked.table()).end(gone, Versions.End.DELETED, History.seenAt(source));
    }
  }

  /** Of rows that a query with {@code where} did not return, those that Salesforce still has. */
  private List<String> outsideFilter(List<String> ids) {
    ReplicatedObject object = locked.object();
    return object.settings().where() == null
        ? List.of()
        : locked.source().findIfAllowed(object.live(object.allIds()), ids).stream()
            .sorted()
            .toList();
  }
}
