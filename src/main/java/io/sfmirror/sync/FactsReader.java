package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.PartialReads;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.plan.TableFacts;
import io.sfmirror.preflight.Preflight;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what the {@link Planner} needs from the table and from Salesforce. A run and a dry run
 * both plan through it.
 */
record FactsReader(Attempt attempt, OrgFacts org) {

  /**
   * Throws if the table is missing, or holds another org's rows. The preflight checked both, but
   * another run may have changed the table before this one took the lock.
   */
  void requireUsable(ObjectTable table, @Nullable Checkpoint stored, SyncRequest request) {
    ReplicatedObject object = attempt.object();
    if (!table.exists() && !request.has(Flag.CREATE_MISSING)) {
      throw Preflight.missingTable(object);
    }
    if (StoredCheckpoint.effective(object, table, stored).isOfAnotherOrg(org.orgId())
        && request.acceptOrg() == null) {
      throw new Failure(
          Code.SALESFORCE_ACCESS,
          "Another run has filled " + object.table().name() + " from another org.",
          "Check which credentials each uses.");
    }
  }

  SyncPlan plan(ObjectTable table, Checkpoint checkpoint, SyncRequest request) {
    // A checkpoint from the future is that of a run which overtook this one, or else the org's
    // clock has gone back. The clock as it is now tells which.
    Checkpoint.Position last = checkpoint.position();
    OrgFacts current =
        last != null && org.isInFuture(last.runStart())
            ? org.withLatestTime(attempt.source().now())
            : org;
    SyncPlan uncounted =
        uncounted(attempt.object(), table, checkpoint, current, request, attempt.features());
    SyncPlan staged = uncounted.counted(attempt.source().rowsInWindow(uncounted));
    if (!attempt.mayUseCursors()) {
      return staged;
    }
    return PartialReads.resuming(staged)
        .or(() -> Planner.asDirectLoad(staged).filter(direct -> table.takesDirectLoad()))
        .orElse(staged);
  }

  /** The plan as far as it can be made without asking Salesforce. */
  static SyncPlan uncounted(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      OrgFacts org,
      SyncRequest request,
      List<Feature> features) {
    FieldDescription watermark = object.changeFields().watermark();
    // Part of a load says nothing about how far the table has come, as the rows arrive in no order
    // of time.
    boolean loading = checkpoint.loading() != null;
    RowsTable.Extent extent =
        watermark == null || loading
            ? new RowsTable.Extent(table.isEmpty(), null)
            : table.extent(watermark);
    TableFacts facts =
        new TableFacts(extent.isEmpty(), extent.max(), loading ? table.allRows().count() : 0);
    return Planner.plan(object, checkpoint, facts, org, request, features);
  }
}
