package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * What the guard has to know to judge the rows that the pending reconcile does not find.
 *
 * @param filterChanged whether {@code where} is new, so that a mistake in it may be why they are
 *     absent
 * @param rowsBeforeFilter how many live rows the table had when {@code where} changed; 0 if that is
 *     not known
 * @param logHasGap whether rows may have been deleted at a time for which no run has read the
 *     delete log
 */
public record DeleteContext(
    @JsonProperty("filterChanged") boolean filterChanged,
    @JsonProperty("rowsBeforeFilter") long rowsBeforeFilter,
    @JsonProperty("logHasGap") boolean logHasGap) {
  public static final DeleteContext NONE = new DeleteContext(false, 0, false);

  public DeleteContext withGapInLog() {
    return new DeleteContext(filterChanged, rowsBeforeFilter, true);
  }
}
