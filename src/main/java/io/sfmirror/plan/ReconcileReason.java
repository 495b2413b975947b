package io.sfmirror.plan;

/** Why a run compares all of the table's Ids with Salesforce. */
public enum ReconcileReason {
  DUE("the reconcile interval has passed"),
  REQUESTED("a reconcile was asked for"),
  CLOCK_WENT_BACK("Salesforce's clock has gone back since the last run"),
  EVERYTHING_READ("every row is read anyway"),
  TABLE_CHANGED_EXTERNALLY(
      "the table is not as the last run left it, or its watermark settings have changed"),
  SCOPE_CHANGED("where, startDate or deletes has changed"),
  LOAD_ABANDONED("the table holds part of a load that cannot be resumed"),
  GAP_IN_DELETE_LOG("the delete log does not reach back to the last run"),
  UNLOGGED_DELETES(
      "its delete log is known to miss deletes, so the table's own Ids are checked daily"),
  GAP_IN_WINDOW("the window does not reach back to the last run"),
  /**
   * Filled in alone, a new stamp column would make an outdated row look current. A reconcile reads
   * such rows whole.
   */
  STAMP_UNFILLED("a stamp's column is new, so every row is read whole"),
  /**
   * A row that is hidden from the user during a back-fill is not filled. When it shows again its
   * stamp is the same, so it would never be read. A reconcile takes it out, and a later one brings
   * it back whole.
   */
  BACKFILL("rows that the user can no longer see would miss the back-fill, so they are looked for");

  private final String text;

  ReconcileReason(String text) {
    this.text = text;
  }

  public String text() {
    return text;
  }
}
