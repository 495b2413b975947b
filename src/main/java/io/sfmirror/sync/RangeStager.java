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
import io.sfmirror.plan.PassPlan;
import io.sfmirror.rows.IdRange;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what one range of a pass changes in the table. The table's rows are not touched. */
final class RangeStager {
  private final PassPlan plan;
  private final ReplicatedObject object;
  private final ObjectTable table;

  private final Source source;
  private final WorkTable rangeRows;
  private final WholeRows whole;
  private final Differences differences;

  RangeStager(PassPlan plan, ObjectTable table, Stage stage, Source source) {
    this.plan = plan;
    this.object = plan.object();
    this.table = table;

    this.source = source;
    this.rangeRows =
        stage.table(
            updatesColumns() ? Content.SOME_COLUMNS : Content.IDS_AND_STAMPS,
            plan.query().fields());
    this.whole = new WholeRows(object, stage, source);
    this.differences = new Differences(object, table, stage, rangeRows);
  }

  private boolean updatesColumns() {
    return !plan.updatedFields().isEmpty();
  }

  /** The work table for the pass's own query. */
  WorkTable rangeRows() {
    return rangeRows;
  }

  /**
   * Reads those rows of the range whole that the table lacks, has with another stamp, or cannot
   * update in part.
   */
  void readWholeRows(RangeReader.Staged staged) {
    if (plan.reconciles()) {
      if (plan.readsMissing()) {
        readMissing(staged);
      }
      whole.readLacking(differences.outdated());
      if (plan.readsIncomplete()) {
        whole.readLacking(table.incompleteRows().in(rangeRows.checkedIds()));
      }
    } else if (object.table().hasCopy()) {
      // A version needs the whole row, not just the columns that this pass reads.
      whole.readLacking(differences.outdated());
    }
    if (updatesColumns()) {
      new Comparison(rangeRows).forEachNeedingWholeRow(whole::read);
    }
  }

  private void readMissing(RangeReader.Staged staged) {
    int large = object.settings().largeExtract();
    long behind =
        staged.rows() < large ? 0 : differences.missing().count() + differences.outdated().count();
    // For more than a tenth of a large range, reading all of it through Bulk takes fewer calls than
    // asking by Id.
    if (behind >= large && behind * 10 > staged.rows()) {
      Query all = object.since(object.liveRows(object.fields()), object.startDate());
      source.stage(whole.staged(), "", all.between(staged.range().after(), staged.range().upTo()));
    }
    whole.readLacking(differences.missing());
  }

  /**
   * After a short read: the rows of the range that did not come, or did not come whole although
   * they are needed so.
   */
  List<IdSet> notDelivered(IdRange range) {
    Stream<IdSet> wanted = Stream.of(differences.absent(range), differences.outdated());
    return Stream.concat(
            wanted, plan.readsMissing() ? Stream.of(differences.missing()) : Stream.of())
        .map(whole::lacking)
        .toList();
  }

  ChangeSet changeSet(IdRange range, @Nullable Instant keepNewerUpTo) {
    List<Deletes> deletes =
        plan.reconciles() && object.settings().deletes().appliesDeletes()
            ? List.of(
                new Deletes(Reason.ABSENT, whole.lacking(differences.absent(range)), Instant.now()))
            : List.of();
    return new ChangeSet(
        whole.staged(),
        updatesColumns() ? rangeRows : null,
        deletes,
        keepNewerUpTo,
        /* retriedRejects= */ false);
  }
}
