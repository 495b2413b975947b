package io.sfmirror.target;

import io.sfmirror.describe.FieldDescription;
import java.util.List;

/** The work tables of one run of one object, in which rows wait until all of them are read. */
public interface Stage extends AutoCloseable {
  /** What the stage is opened for. */
  enum Use {
    SYNC,
    /** A sync that leaves its work tables for the user to look at. */
    SYNC_AND_KEEP,
    /** One step of upkeep. It leaves the work tables of other stages alone. */
    UPKEEP,
    /**
     * Comparing alone. A value that needs a wider column widens the work table, and not the target.
     */
    VERIFY
  }

  /** What a work table holds. */
  enum Content {
    WHOLE_ROWS,
    IDS_AND_STAMPS,
    /** Perhaps with the stamps, which are then compared but never written. */
    SOME_COLUMNS,
    // The rest hold Ids alone.
    DELETED_IDS,
    CHANGED_IDS,
    /** Ids whose absence from a query has an explanation. */
    EXPLAINED_IDS,
    /** Absent rows that Salesforce still has, outside the filter. */
    FILTERED_IDS,
    /** The parents by which the rows are read. */
    PARENT_IDS,
    /** Parents that have been deleted. */
    DELETED_PARENT_IDS
  }

  /**
   * The stage has one table for each content; the first call decides its fields. The Id comes
   * first.
   */
  StagedRows table(Content content, List<FieldDescription> fields);

  StagedRows idTable(Content content);

  Comparison compareWithTarget(StagedRows rows);

  /** The rows that arrived in this stage and could not be stored. */
  IdSet rejectedNow();

  /** The rows that an earlier run could not store, and that have not been rejected again. */
  IdSet rejectedEarlier();

  /** The records whose erasure has been undone, and that no run has read since. */
  List<String> restoredIds();

  @Override
  void close();
}
