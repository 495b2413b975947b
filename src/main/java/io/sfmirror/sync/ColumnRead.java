package io.sfmirror.sync;

import io.sfmirror.database.load.WorkTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;

/**
 * A feature's read of new values for the fields that are refreshed, in rows whose stamps have not
 * moved.
 */
public interface ColumnRead extends Read {
  /** Whether the probes alone show that it has no row to read. */
  boolean findsNothing(ReplicatedObject object, RunProbes probes);

  /** Stages the rows, and returns the plan with any shortfalls. */
  SyncPlan perform(SyncPlan plan, LockedObject locked, WorkTable into, RunProbes probes);
}
