package io.sfmirror.sync;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.salesforce.extract.Probe;

/**
 * The row count and the delete log that an object's run will need, asked for in advance and for
 * many objects at once. That lets an idle object finish without an API call of its own.
 *
 * @param table as it was seen without its lock
 * @param plan the one that the count and delete-log queries were made for
 */
public record Lookahead(ObjectTable table, SyncPlan plan, Probe probe) {
  static Lookahead of(ObjectTable table, SyncPlan plan) {
    return new Lookahead(
        table,
        plan,
        Probe.changes(
            plan.countQuery(),
            plan.find(Read.DeleteLog.class).map(Read.DeleteLog::since).orElse(null)));
  }

  /**
   * The answers hold only if no other run has written since.
   *
   * <p>Say this run counts 0 rows in the whole object. Three are created, and another run loads
   * them. If this run then trusted its 0, it would find the three absent from Salesforce, and
   * delete them.
   */
  boolean holdsFor(SyncPlan later) {
    return plan.checkpoint().hasSameProgress(later.checkpoint());
  }
}
