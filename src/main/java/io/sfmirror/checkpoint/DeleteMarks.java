package io.sfmirror.checkpoint;

/**
 * What the guard has to know to judge the rows that the owed reconcile does not find.
 *
 * @param filterChanged whether {@code where} is new, so that a mistake in it may be why they are
 *     absent
 * @param rowsBeforeFilter how many live rows the table had when {@code where} changed; 0 if that is
 *     not known
 * @param logHasGap whether rows may have been deleted at a time for which no run has read the
 *     delete log
 */
public record DeleteMarks(boolean filterChanged, long rowsBeforeFilter, boolean logHasGap) {
  public static final DeleteMarks NONE = new DeleteMarks(false, 0, false);

  public DeleteMarks withGapInLog() {
    return new DeleteMarks(filterChanged, rowsBeforeFilter, true);
  }
}
