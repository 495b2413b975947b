package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.NextPosition;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.report.SyncResult;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.LockedTable.Applied;
import io.sfmirror.target.LockedTable.Completion;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Target;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of one object: {@link #run} is all that a sync does to a table.
 *
 * <p>If it throws, {@link Recovery} decides whether it is tried again.
 */
public final class ObjectSync {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectSync.class);

  private final ReplicatedObject object;
  private final SchemaAligner aligner;
  private final Planning planning;
  private final Source source;
  private final Tally tally;

  public ObjectSync(Approach approach, OrgFacts org, Source source, Tally tally) {
    this.object = approach.object();
    this.planning = new Planning(approach, org, source);
    this.aligner = new SchemaAligner(object, tally::warn);
    this.source = source;
    this.tally = tally;
  }

  public SyncResult run(Target target, SyncRequest request, RunId run) {
    // 1. Take the table's lock, and read its checkpoint: where the last run left off. Refuse a
    // table that holds another org's rows.
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      LOG.debug("{}: took the lock", object.name());
      Checkpoint stored = table.checkpoint();
      planning.requireUsable(table, stored, request);

      // 2. Add or widen columns, so that the table can hold every field that Salesforce describes.
      Checkpoint checkpoint = aligner.align(table, stored);

      // 3. Decide what to read: the rows changed since the last run, the log of deletes and,
      // when due, all Ids (a reconcile) or a new column's values (a back-fill).
      SyncPlan plan = planning.plan(table, checkpoint, request);
      tally.planned(plan);
      if (!plan.resumesLoad()) {
        source.abandonLoad(stored);
      }

      // A large first load has nothing to merge with, so it goes straight into the table. If it was
      // interrupted and has now resumed, the steps below then read what changed during the pause.
      if (plan.find(Read.DirectLoad.class).isPresent()) {
        checkpoint = loadDirectly(table, plan, run);
        if (!plan.resumesLoad()) {
          return finish(table, checkpoint);
        }
        plan = planning.plan(table, checkpoint, request);
      }

      try (Stage stage =
          table.openStage(
              request.has(Flag.KEEP_WORK_TABLES) ? Stage.Use.SYNC_AND_KEEP : Stage.Use.SYNC)) {
        // 4. Read from Salesforce into work tables, and work out which rows to write and which to
        // delete. The plan may grow on the way: a gap in the delete log adds a reconcile.
        Stager stager = new Stager(object, table, stage, source);
        SyncPlan performed = stager.perform(plan);
        ChangeSet changes = stager.changeSet(performed);

        // 5. Stop if so many rows have vanished that the user has more likely lost access to them.
        if (!performed.request().has(Flag.ALLOW_MASS_DELETE)) {
          new MassDeleteGuard(object, table, stage, source).check(changes);
        }

        // 6. Write the rows, the new checkpoint and the entry in the run history, in one commit.
        checkpoint = commit(table, changes, performed, run);
      }
      return finish(table, checkpoint);
    }
  }

  private Checkpoint commit(LockedTable table, ChangeSet changes, SyncPlan plan, RunId run) {
    Checkpoint filled = aligner.withColumnsMarkedFilled(table, plan.checkpoint());
    return recordCommitted(
        table.commit(changes, applied -> completion(plan, filled, applied, run)));
  }

  private Checkpoint loadDirectly(LockedTable table, SyncPlan plan, RunId run) {
    Read.DirectLoad load = plan.find(Read.DirectLoad.class).orElseThrow();
    // A resumed load reads only the rest of the rows. If a formula has changed since it began, the
    // catch-up refills that column.
    Checkpoint filled =
        plan.resumesLoad()
            ? plan.checkpoint()
            : aligner.withColumnsMarkedFilled(table, plan.checkpoint());
    return recordCommitted(
        table.load(
            filled.loading(plan.orgId(), load.from()),
            sink -> source.load(load, plan.rowsInWindow(), sink),
            tally::addLoadedRows,
            applied -> completion(plan, filled, applied, run)));
  }

  /**
   * The new checkpoint and the entry for the run history. The target asks for them once the rows
   * are in.
   */
  private Completion completion(SyncPlan plan, Checkpoint checkpoint, Applied applied, RunId run) {
    Position position =
        NextPosition.after(plan, applied.highestRead(), applied.tableMax(), Instant.now());
    // Without a delete log, only a reconcile shows which of the loaded rows were deleted during a
    // pause. The need is stored, so that it outlasts a catch-up that fails.
    boolean reconcilePending = plan.resumesLoad() && !object.describe().hasDeleteLog();
    return new Completion(
        checkpoint.at(plan.orgId(), position).withReconcilePending(reconcilePending),
        new RunRecord(run, tally.successWith(applied, position)));
  }

  private Checkpoint recordCommitted(Completion completion) {
    LOG.debug("{}: committed", object.name());
    tally.setCommitted(completion.run().result().counts());
    return completion.checkpoint();
  }

  /**
   * A field whose type has changed was kept as text until now. With its values refilled, its column
   * can take the new type.
   */
  private SyncResult finish(LockedTable table, Checkpoint checkpoint) {
    aligner.finishRetyping(table, checkpoint);
    return tally.success(requireNonNull(checkpoint.position()));
  }
}
