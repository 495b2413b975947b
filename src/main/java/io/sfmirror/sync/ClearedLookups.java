package io.sfmirror.sync;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stages the rows that point to a deleted parent. Salesforce clears their lookups and moves no
 * stamp, so only the table still knows whose children they were.
 */
record ClearedLookups(ReplicatedObject object, ReadOnlyTable table, Stage stage, Source source) {
  /**
   * With {@code findsRowsThatLeftFilter}, the children are also staged among the changed Ids, as a
   * cleared lookup can take a row out of {@code where}.
   */
  void stage(Read.ClearedLookups read, ParentChanges parents, boolean findsRowsThatLeftFilter) {
    // Each look at a lookup's column scans the table, so the Ids of all parents are taken together.
    Set<String> few = new TreeSet<>();
    StagedRows many = stage.idTable(Content.DELETED_PARENT_IDS);
    Set<FieldDescription> lookups = new LinkedHashSet<>();
    object
        .lookupsToReplicated()
        .forEach(
            (parent, toParent) -> {
              try {
                if (few.addAll(parents.deletedRows(parent, read.since(), source))) {
                  lookups.addAll(toParent);
                }
              } catch (TooManyRows e) {
                source.stageDeleteLogOfParent(many, parent, read.since());
                lookups.addAll(toParent);
              }
            });
    boolean areStaged =
        few.size() > Extractor.IDS_PER_QUERY || !many.checkedIds().first(1).isEmpty();
    if (areStaged) {
      many.add(List.copyOf(few));
    }
    WholeRows whole = new WholeRows(object, stage, source);
    for (FieldDescription lookup : lookups) {
      IdSet children =
          areStaged
              ? table.childrenOf(many.checkedIds(), lookup)
              : table.childrenOf(List.copyOf(few), lookup);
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
