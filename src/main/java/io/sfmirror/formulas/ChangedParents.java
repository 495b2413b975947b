package io.sfmirror.formulas;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.sync.ColumnRead;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.RunProbes;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The formulas of the rows whose parents have changed.
 *
 * @param lastRefresh when the latest refresh of all rows' formulas began
 * @param mayRefreshAll whether too many children may make such a refresh due now
 */
record ChangedParents(Instant since, @Nullable Instant lastRefresh, boolean mayRefreshAll)
    implements ColumnRead {
  @Override
  public String name() {
    return "children of changed parents";
  }

  @Override
  public String reason() {
    return "formulas read parents, so they are read again for the rows whose parents have changed"
        + " since "
        + Watermark.of(since);
  }

  @Override
  public boolean findsNothing(ReplicatedObject object, RunProbes probes) {
    return new ParentChanges(probes).noParentHasChanged(object, since);
  }

  @Override
  public SyncPlan perform(SyncPlan plan, LockedObject locked, WorkTable into, RunProbes probes) {
    return new ChildStager(locked, into, new ParentChanges(probes)).perform(plan, this);
  }
}
