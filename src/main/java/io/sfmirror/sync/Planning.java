package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.plan.TableFacts;
import io.sfmirror.target.ReadOnlyTable;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what the {@link Planner} needs from the table and from Salesforce. A run and a dry run
 * both plan through it.
 */
public final class Planning {
  private final Approach approach;
  private final OrgFacts org;
  private final Source source;

  Planning(Approach approach, OrgFacts org, Source source) {
    this.approach = approach;
    this.org = org;
    this.source = source;
  }

  public static Failure missingTable(ReplicatedObject object) {
    return new Failure(
        Code.UNUSABLE_TABLE,
        "The table " + object.table().name() + " does not exist.",
        "Create it with 'sfmirror init --if-not-exists', sync with --create-missing, or set"
            + " 'newObjects: create'.");
  }

  /**
   * Throws if the table is missing, or holds another org's rows. The preflight checked both, but
   * another run may have changed the table before this one took the lock.
   */
  void requireUsable(ReadOnlyTable table, @Nullable Checkpoint stored, SyncRequest request) {
    ReplicatedObject object = approach.object();
    if (!table.exists() && !request.has(Flag.CREATE_MISSING)) {
      throw missingTable(object);
    }
    if (StoredCheckpoint.toGoBy(object, table, stored).isOfAnotherOrg(org.orgId())
        && request.acceptOrg() == null) {
      throw new Failure(
          Code.SALESFORCE_ACCESS,
          "Another run has filled " + object.table().name() + " from another org.",
          "Check which credentials each uses.");
    }
  }

  SyncPlan plan(ReadOnlyTable table, Checkpoint checkpoint, SyncRequest request) {
    // A checkpoint from the future is that of a run which overtook this one, or else the org's
    // clock has gone back. The clock as it is now tells which.
    Checkpoint.Position last = checkpoint.position();
    OrgFacts current =
        last != null && org.isInFuture(last.runStart()) ? org.withLatestTime(source.now()) : org;
    SyncPlan uncounted = uncounted(approach.object(), table, checkpoint, current, request);
    SyncPlan staged = uncounted.counted(source.rowsInWindow(uncounted));
    return Planner.asDirectLoad(staged)
        .filter(direct -> approach.mayLoadDirectly() && table.takesDirectLoad())
        .orElse(staged);
  }

  /** The plan as far as it can be made without asking Salesforce. */
  static SyncPlan uncounted(
      ReplicatedObject object,
      ReadOnlyTable table,
      Checkpoint checkpoint,
      OrgFacts org,
      SyncRequest request) {
    FieldDescription watermark = object.changeFields().watermark();
    // Part of a load says nothing about how far the table has come, as the rows arrive in no order
    // of time.
    boolean loading = checkpoint.loading() != null;
    ReadOnlyTable.Extent extent =
        watermark == null || loading
            ? new ReadOnlyTable.Extent(table.isEmpty(), null)
            : table.extent(watermark);
    TableFacts facts =
        new TableFacts(extent.isEmpty(), extent.max(), loading ? table.allRows().count() : 0);
    return Planner.plan(object, checkpoint, facts, org, request);
  }
}
