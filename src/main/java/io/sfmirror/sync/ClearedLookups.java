package io.sfmirror.sync;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.sync.SharedReads.TooManyRows;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stages the rows that point to a deleted parent. Salesforce clears their lookups and moves no
 * stamp, so only the table still knows whose children they were.
 */
record ClearedLookups(ReplicatedObject object, ObjectTable table, Stage stage, Source source) {
  /**
   * With {@code findsRowsThatLeftFilter}, the children are also staged among the changed Ids, as a
   * cleared lookup can take a row out of {@code where}.
   */
  void stage(Read.ClearedLookups read, RunProbes probes, boolean findsRowsThatLeftFilter) {
    // Each look at a lookup's column scans the table, so the Ids of all parents are taken together.
    Set<String> idsInMemory = new TreeSet<>();
    WorkTable idsInWorkTable = stage.idTable(Content.DELETED_PARENT_IDS);
    Set<FieldDescription> lookups = new LinkedHashSet<>();
    object
        .lookupsToReplicated()
        .forEach(
            (parent, toParent) -> {
              try {
                Collection<String> deleted = probes.deletedRows(parent, read.since(), source);
                idsInMemory.addAll(deleted);
                if (!deleted.isEmpty()) {
                  lookups.addAll(toParent);
                }
              } catch (TooManyRows e) {
                source.stageDeleteLogOfParent(idsInWorkTable, parent, read.since());
                lookups.addAll(toParent);
              }
            });
    boolean usesWorkTable =
        idsInMemory.size() > Extractor.IDS_PER_QUERY || !idsInWorkTable.checkedIds().isEmpty();
    if (usesWorkTable) {
      idsInWorkTable.add(List.copyOf(idsInMemory));
    }
    WholeRows whole = new WholeRows(object, stage, source);
    for (FieldDescription lookup : lookups) {
      IdSet children =
          usesWorkTable
              ? table.childrenOf(idsInWorkTable.checkedIds(), lookup)
              : table.childrenOf(List.copyOf(idsInMemory), lookup);
      whole
          .lacking(children)
          .notIn(stage.idTable(Content.DELETED_IDS).checkedIds())
          .forEachPage(
              ids -> {
                if (findsRowsThatLeftFilter) {
                  stage
                      .idTable(Content.CHANGED_IDS)
                      .load(sink -> source.readByIds(object.allIds(), ids, sink));
                }
                whole.read(ids);
              });
    }
  }
}
