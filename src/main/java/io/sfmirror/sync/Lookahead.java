package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.Problem;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.target.ReadOnlyTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The row count and the delete log that an object's run will need, asked for in advance and for
 * many objects at once. That lets an idle object finish without an API call of its own.
 *
 * @param plan the one that the count and delete-log queries were made for
 * @param ifUnchanged all that is left to do if the probe finds no change; null if there is more
 */
public record Lookahead(Probe probe, SyncPlan plan, @Nullable IdlePlan ifUnchanged) {
  /** Makes the queries from a look at the table without its lock. */
  public static Lookahead of(
      ReplicatedObject object,
      DataPolicy policy,
      ReadOnlyTable table,
      @Nullable Checkpoint stored,
      List<Problem> problems,
      OrgFacts org,
      SyncRequest request) {
    Checkpoint checkpoint = StoredCheckpoint.toGoBy(object, table, stored);
    SyncPlan plan = Planning.uncounted(object, table, checkpoint, org, request);
    return new Lookahead(
        Probe.changes(
            plan.countQuery(),
            plan.find(Read.DeleteLog.class).map(Read.DeleteLog::since).orElse(null)),
        plan,
        IdlePlan.ifPossible(policy, table, stored, problems, plan).orElse(null));
  }

  /** For a table that has turned out to need work. */
  public Lookahead notIdle() {
    return new Lookahead(probe, plan, null);
  }

  /** Once the probe is answered: empty unless the object is idle. */
  public Optional<IdlePlan> idle(ParentChanges parents) {
    return Optional.ofNullable(ifUnchanged).filter(idle -> idle.isConfirmedBy(probe, parents));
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
