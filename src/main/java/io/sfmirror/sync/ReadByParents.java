package io.sfmirror.sync;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.soql.Query;
import io.sfmirror.soql.RequiredFilter;
import io.sfmirror.text.Plural;
import java.util.List;
import java.util.Optional;

/**
 * Reads an object that Salesforce hands over only by its parents' Ids, such as ContentDocumentLink.
 */
public record ReadByParents(
    ReplicatedObject object, RequiredFilter filter, Stage stage, Source source) {
  /** Empty for an object that takes plain queries. */
  public static Optional<ReadByParents> of(ReplicatedObject object, Stage stage, Source source) {
    return Optional.ofNullable(object.parentFilter())
        .map(filter -> new ReadByParents(object, filter, stage, source));
  }

  /** Lists all parents, and then reads their rows. */
  public void stage(WorkTable into, Query query) {
    source.stage(
        parents(), " (parents of " + object.name() + ")", filter.parentIds(object.fields().get(0)));
    parents()
        .checkedIds()
        .forEachPage(ids -> into.load(sink -> source.readByParentIds(query, lookup(), ids, sink)));
  }

  private WorkTable parents() {
    return stage.idTable(WorkTable.Content.PARENT_IDS);
  }

  /**
   * The table's live rows whose parents were read. For any other row, its absence proves nothing:
   * its parent may be hidden from the user.
   */
  public IdSet coveredRows(ObjectTable table) {
    return isLookupProtected()
        ? table.liveRows().among(List.of())
        : table.childrenOf(parents().checkedIds(), lookup());
  }

  private FieldDescription lookup() {
    return filter.lookupIn(object.describe());
  }

  /**
   * If a privacy rule hashes or excludes the lookup, the table does not say which parent a row has.
   */
  private boolean isLookupProtected() {
    return !object.fields().contains(lookup());
  }

  /** Empty unless the table has rows that have not come, and whose parents were not read. */
  Optional<Problem> holdOnUncoveredRows(ObjectTable table, WholeRows arrived) {
    IdSet uncovered = arrived.lacking(table.liveRows().notIn(coveredRows(table)));
    long rows = uncovered.count();
    if (rows == 0) {
      return Optional.empty();
    }
    String why =
        isLookupProtected()
            ? "a privacy rule covers "
                + lookup().name()
                + ", without which it is not known whether the parent was read."
            : "Salesforce no longer lists the parent "
                + filter.parent()
                + ". It may be hidden from the user, or deleted for good.";
    return Optional.of(
        Problem.of(
            ProblemKind.UNLISTED_PARENT,
            new Extent(rows, uncovered.next(null, Extent.MOST_ITEMS)),
            "%s kept, as %s To delete such rows, run sync --allow-mass-delete, or: %s"
                .formatted(
                    Plural.of(rows, "row is", "rows are"),
                    why,
                    ProblemKind.UNLISTED_PARENT.acceptCommand(object.name()))));
  }
}
