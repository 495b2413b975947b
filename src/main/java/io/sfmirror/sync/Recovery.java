package io.sfmirror.sync;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.util.Collections;
import java.util.List;

/** What to do after an attempt at an object has failed. */
enum Recovery {
  /** At once, through a work table. That copes with an Id that comes twice, and needs no cursor. */
  STAGE_INSTEAD,
  /** At once, with a new describe: a field may have been deleted since the last one. */
  DESCRIBE_AGAIN,
  /** At once, without a filter on the change stamp. */
  READ_WHOLE,
  /** At once, by lists of the parents' Ids. */
  READ_BY_PARENTS,
  /** After a wait, because rows were missing. */
  READ_AGAIN_LATER,
  /** After a wait, because of a deadlock or a lost connection. */
  RETRY_LATER,
  GIVE_UP;

  private static final int MOST_DESCRIBES = 5;

  /**
   * Looks at nothing but its arguments.
   *
   * @param earlier what was done after the earlier attempts
   * @param readWindow whether the failed attempt filtered on a change stamp
   * @param mayReadByParents whether that way of reading is known for the object, and is the next to
   *     try
   */
  static Recovery after(
      Failure failure, List<Recovery> earlier, boolean readWindow, boolean mayReadByParents) {
    // Salesforce's transient faults are not retried here, as each call has already been.
    if (failure instanceof SalesforceFailure refusal) {
      if (refusal.isUnknownField()) {
        return Collections.frequency(earlier, DESCRIBE_AGAIN) < MOST_DESCRIBES
            ? DESCRIBE_AGAIN
            : GIVE_UP;
      }
      if (refusal.demandsFilter() && mayReadByParents) {
        return READ_BY_PARENTS;
      }
      return refusal.isFilterRefused() && readWindow ? READ_WHOLE : GIVE_UP;
    }
    boolean incomplete = failure.code() == Code.INCOMPLETE_READ;
    if ((incomplete || failure.code() == Code.DUPLICATE_KEY) && !earlier.contains(STAGE_INSTEAD)) {
      return STAGE_INSTEAD;
    }
    if (incomplete && !earlier.contains(READ_AGAIN_LATER)) {
      return READ_AGAIN_LATER;
    }
    return failure.isTransient() && !failure.wasRetried() ? RETRY_LATER : GIVE_UP;
  }

  boolean waits() {
    return this == READ_AGAIN_LATER || this == RETRY_LATER;
  }
}
