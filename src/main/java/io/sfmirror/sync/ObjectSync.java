package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.DeleteMarks;
import io.sfmirror.checkpoint.Slices;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.DeleteLimits;
import io.sfmirror.plan.NextPosition;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.ProblemKind;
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
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one object's changes into its table. Any upkeep that is due is only noted here; {@link
 * ObjectUpkeep} does it afterwards.
 *
 * <p>If it throws, {@link Recovery} decides whether it is tried again.
 */
public final class ObjectSync {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectSync.class);

  private final ReplicatedObject object;
  private final DataPolicy policy;
  private final SchemaAligner aligner;
  private final Planning planning;
  private final History history;
  private final Source source;
  private final Tally tally;

  public ObjectSync(Approach approach, OrgFacts org, Source source, Tally tally) {
    this.object = approach.object();
    this.planning = new Planning(approach, org, source);
    this.history = new History(object, source, org.now());
    this.policy = approach.policy();
    this.aligner = new SchemaAligner(object, policy, tally::warn);
    this.source = source;
    this.tally = tally;
  }

  public SyncResult run(Target target, SyncRequest request, RunId run, ParentChanges parents) {
    // 1. Take the table's lock, and read its checkpoint: where the last run left off. Refuse a
    // table that holds another org's rows.
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      LOG.debug("{}: took the lock", object.name());
      Checkpoint stored = table.checkpoint();
      planning.requireUsable(table, stored, request);
      Problems problems = tally.problemsOf(table, stored, object);
      ReadProblems readProblems = new ReadProblems(object, table, problems);

      // 2. Add or widen columns, so that the table can hold every field that Salesforce describes.
      // Apply any erasures and new privacy rules to the values that it has.
      Checkpoint checkpoint = align(table, stored, request, problems);
      if (request.has(Flag.REMOVE_DUPLICATES)) {
        table.removeDuplicates();
      }

      // 3. Decide what to read: the rows changed since the last run, the log of deletes, and the
      // formulas of rows whose parents have changed.
      SyncPlan plan = planning.plan(table, checkpoint, request);
      tally.planned(plan);
      readProblems.notePlan(plan);
      if (plan.distrustsTable()) {
        table.publishFields();
      }
      history.beforeChanges(table, checkpoint, tally::warn);
      if (!plan.resumesLoad()) {
        source.abandonLoad(stored);
      }

      // A large first load has nothing to merge with, so it goes straight into the table. If it was
      // interrupted and has now resumed, the steps below then read what changed during the pause.
      if (plan.find(Read.DirectLoad.class).isPresent()) {
        Committed loaded = loadDirectly(table, plan, run, readProblems);
        if (!plan.resumesLoad()) {
          return finish(table, loaded, problems);
        }
        plan = planning.plan(table, loaded.checkpoint, request);
      }

      Committed committed;

      try (Stage stage =
          table.openStage(
              request.has(Flag.KEEP_WORK_TABLES) ? Stage.Use.SYNC_AND_KEEP : Stage.Use.SYNC)) {
        // 4. Read from Salesforce into work tables, and work out which rows to write and which to
        // delete. A gap in the delete log makes a reconcile due.
        Stager stager = new Stager(object, table, stage, source);
        SyncPlan performed = stager.perform(plan, parents, tally, problems);
        readProblems.noteShortRead(performed, stager.withheldRows());
        ChangeSet changes =
            new KeptRows(object, table).spare(stager.changeSet(performed), problems);

        // 5. If so many rows are to go that a lost permission or a mistyped filter is the more
        // likely cause, leave their deletion to the upkeep, which looks into it.
        DeleteMarks marks = performed.deleteMarks(() -> table.liveRows().count());
        DeleteGuard.Screened screened = guard(table, changes, performed, marks, problems);

        // 6. Write the rows, their versions, the new checkpoint and the entry in the run history,
        // in one commit. The checkpoint says what upkeep is owed.
        committed = new Committed(performed, commit(table, stage, screened, performed, marks, run));
      }
      return finish(table, committed, problems);
    }
  }

  /** A plan as it was carried out, and the checkpoint that its commit has stored. */
  private record Committed(SyncPlan plan, Checkpoint checkpoint) {}

  /**
   * Also notes in the checkpoint what a restore, an upgrade or the end of a problem has made due.
   */
  private Checkpoint align(
      LockedTable table, @Nullable Checkpoint stored, SyncRequest request, Problems problems) {
    KeptRows keptRows = new KeptRows(object, table);
    // Once the table has sfmirror's own columns, nothing shows that it was another tool's.
    keptRows.newHold().ifPresent(problems::raise);
    Checkpoint checkpoint =
        aligner.align(table, Restores.catchUp(object, table, stored, tally::warn), problems);
    checkpoint = Upgrade.migrate(object, table, checkpoint, history);
    checkpoint = keptRows.releaseIfDecided(table, checkpoint, request, problems);
    return new Masks(object, table, source, problems).refillIfUnmasked(checkpoint);
  }

  private DeleteGuard.Screened guard(
      LockedTable table, ChangeSet changes, SyncPlan plan, DeleteMarks marks, Problems problems) {
    dropOutdatedAbsentList(table, plan);
    DeleteLimits limits =
        DeleteLimits.of(object, plan.request(), marks, problems.has(ProblemKind.MASS_DELETE));
    // A window shows only some of the rows that a new filter leaves out. The reconcile after it
    // finds the rest.
    return new DeleteGuard(table, limits)
        .screen(changes, plan.find(Read.Reconcile.class).isPresent() || !limits.guardsFilter());
  }

  /** A read of every row leaves nothing of an earlier reconcile to finish. */
  private static void dropOutdatedAbsentList(LockedTable table, SyncPlan plan) {
    if (plan.checkpoint().upkeep().absentRows() > UpkeepPlanner.owedAfter(plan).absentRows()) {
      table.absentList().clear();
    }
  }

  private Checkpoint commit(
      LockedTable table,
      Stage stage,
      DeleteGuard.Screened screened,
      SyncPlan plan,
      DeleteMarks marks,
      RunId run) {
    Upkeep owed =
        screened.absentRows().isPresent()
            ? UpkeepPlanner.owedWithAbsentRows(plan, screened.absentRows().getAsLong())
            : UpkeepPlanner.owedAfter(plan);
    Checkpoint marked = aligner.withFieldsMarked(table, plan.checkpoint(), plan.fillsEveryColumn());
    Checkpoint next =
        withChecksDue(
            marked
                .with(owed)
                .with(marked.tableState().withDeletes(owed.isOwed() ? marks : DeleteMarks.NONE)),
            plan);
    tally.setFilterChanged(marks.filterChanged());
    ChangeSet changes = history.addTo(screened.changes(), stage, plan.checkpoint());
    return recordCommitted(
        table.commit(changes, applied -> completion(plan, next, applied, tally, run)));
  }

  /** Notes what has to be looked at after the changes, because the table is in doubt. */
  private Checkpoint withChecksDue(Checkpoint checkpoint, SyncPlan plan) {
    Checkpoint next = plan.distrustsTable() ? policy.withRecheckDue(checkpoint) : checkpoint;
    return plan.needsFullFileCheck() ? next.with(next.tableState().withFullFileCheckDue()) : next;
  }

  private Committed loadDirectly(
      LockedTable table, SyncPlan plan, RunId run, ReadProblems problems) {
    Read.DirectLoad load = plan.find(Read.DirectLoad.class).orElseThrow();
    dropOutdatedAbsentList(table, plan);
    // A resumed load reads only the rest of the rows. If a formula has changed since it began, the
    // catch-up refills that column.
    Checkpoint filled =
        withChecksDue(
            plan.resumesLoad()
                ? plan.checkpoint()
                : aligner.withFieldsMarked(table, plan.checkpoint(), true),
            plan);
    AtomicLong withheld = new AtomicLong();
    Supplier<SyncPlan> performed =
        () -> withheld.get() > 0 ? plan.with(SyncPlan.Setback.SHORT_READ) : plan;
    Checkpoint loaded =
        recordCommitted(
            table.load(
                filled.loading(plan.orgId(), load.from()),
                history.versioning(plan.checkpoint()),
                sink ->
                    withheld.set(
                        source.withheldFrom(() -> source.load(load, plan.rowsInWindow(), sink))),
                tally::addLoadedRows,
                applied ->
                    completion(
                        performed.get(),
                        filled.with(UpkeepPlanner.owedAfter(performed.get())),
                        applied,
                        tally,
                        run)));
    problems.noteShortRead(performed.get(), withheld.get());
    return new Committed(performed.get(), loaded);
  }

  /**
   * The new checkpoint and the entry for the run history. The target asks for them once the rows
   * are in.
   */
  static Completion completion(
      SyncPlan plan, Checkpoint checkpoint, Applied applied, Tally tally, RunId run) {
    Position position =
        NextPosition.after(
            plan,
            applied.highestRead(),
            applied.tableMax(),
            applied.counts().hasChanges(),
            Instant.now());
    Checkpoint reached = checkpoint.at(plan.orgId(), position).withProblemsNoted();
    if (reached.slices() == null || (plan.readsWholeObject() && plan.fillsEveryColumn())) {
      reached = reached.with(new Slices(position.runStart(), null));
    }
    return new Completion(reached, new RunRecord(run, tally.successWith(applied, reached)));
  }

  private Checkpoint recordCommitted(Completion completion) {
    LOG.debug("{}: committed", object.name());
    tally.setCommitted(completion.run().result().counts());
    return completion.checkpoint();
  }

  private SyncResult finish(LockedTable table, Committed changes, Problems problems) {
    Checkpoint committed = changes.checkpoint;
    tally.setCheckpoint(committed);
    new ReadProblems(object, table, problems).closeAfterCommit(changes.plan, committed);
    new Masks(object, table, source, problems).note();
    Optional<Checkpoint> marked =
        history.afterChanges(table, committed, changes.plan.readsWholeObject(), problems);
    marked.ifPresent(table::save);
    // A field whose type has changed was kept as text until now. With its values refilled, its
    // column can take the new type.
    aligner.finishRetyping(table, marked.orElse(committed)).ifPresent(table::save);
    return tally.success();
  }
}
