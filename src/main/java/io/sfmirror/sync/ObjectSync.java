package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.DeleteContext;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.checkpoint.Slices;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.LockedTable.Applied;
import io.sfmirror.database.LockedTable.Completion;
import io.sfmirror.database.Stage;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.DeleteLimits;
import io.sfmirror.plan.NextPosition;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.PartialReads;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.SyncResult;
import java.time.Instant;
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
final class ObjectSync {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectSync.class);

  private final ReplicatedObject object;
  private final Attempt attempt;
  private final SchemaAligner aligner;
  private final FactsReader facts;
  private final Source source;
  private final RunReport report;

  ObjectSync(Attempt attempt, OrgFacts org) {
    this.attempt = attempt;
    this.object = attempt.object();
    this.source = attempt.source();
    this.report = attempt.report();
    this.facts = new FactsReader(attempt, org);
    this.aligner = new SchemaAligner(attempt);
  }

  SyncResult run(SyncRequest request, RunId run, RunProbes probes) {
    // 1. Take the table's lock, and read its checkpoint: where the last run left off. Refuse a
    // table that holds another org's rows.
    try (LockedObject locked = attempt.lock()) {
      LOG.debug("{}: took the lock", object.name());
      try {
        return run(locked, request, run, probes);
      } catch (DatabaseFailure e) {
        throw BlockedColumns.ifNewFieldsAreBlocked(e, locked);
      }
    }
  }

  private SyncResult run(LockedObject locked, SyncRequest request, RunId run, RunProbes probes) {
    LockedTable table = locked.table();
    table.readAheadForSync();
    facts.requireUsable(table, locked.stored(), request);
    ReadProblems readProblems = new ReadProblems(object, table, locked.problems());

    // 2. Add or widen columns, so that the table can hold every field that Salesforce describes.
    // Apply any erasures and new privacy rules to the values that it has.
    Checkpoint checkpoint = align(locked, request);
    if (request.has(Flag.REMOVE_DUPLICATES)) {
      table.removeDuplicates();
    }

    // 3. Decide what to read: the rows changed since the last run, the log of deletes, and
    // whatever the features add.
    SyncPlan plan = plan(locked, checkpoint, request, readProblems);

    // A large first load has nothing to merge with, so it goes straight into the table. If it was
    // interrupted and has now resumed, the steps below then read what changed during the pause.
    if (plan.find(Read.DirectLoad.class).isPresent()) {
      Committed loaded = loadDirectly(table, plan, run, readProblems);
      if (!plan.resumesLoad()) {
        return finish(locked, loaded, readProblems);
      }
      plan = facts.plan(table, loaded.checkpoint, request);
    }

    // If an earlier run had too few API calls for its rows, this one reads the rest of them. The
    // steps below then read what has changed since that run began.
    plan = afterAnyPartialRead(locked, plan, request);

    Committed committed;
    try (Stage stage = table.openStage(stageUse(request))) {
      // 4. Read from Salesforce into work tables, and work out which rows to write and which to
      // delete. A gap in the delete log makes a reconcile due.
      Stager stager = new Stager(object, table, stage, source);
      SyncPlan performed = stage(locked, stage, stager, plan, probes);
      readProblems.noteShortRead(performed, stager.withheldRows());
      ChangeSet changes =
          new KeptRows(object, table).spare(stager.changeSet(performed), locked.problems());

      // 5. If so many rows are to go that a lost permission or a mistyped filter is the more
      // likely cause, leave their deletion to the upkeep, which looks into it.
      DeleteContext deletes = performed.deleteContext(() -> table.liveRows().count());
      DeleteGuard.Allowed allowed = guard(locked, changes, performed, deletes);

      // 6. Write the rows, what follows from them, the new checkpoint and the entry in the run
      // log, in one commit. The checkpoint says what upkeep is pending.
      committed = new Committed(performed, commit(locked, stage, allowed, performed, deletes, run));
    }
    return finish(locked, committed, readProblems);
  }

  private static Stage.Use stageUse(SyncRequest request) {
    return request.has(Flag.KEEP_WORK_TABLES) ? Stage.Use.SYNC_AND_KEEP : Stage.Use.SYNC;
  }

  /** A plan as it was carried out, and the checkpoint that its commit has stored. */
  private record Committed(SyncPlan plan, Checkpoint checkpoint) {}

  /**
   * Also notes in the checkpoint what a restore, an upgrade or the end of a problem has made due.
   */
  private Checkpoint align(LockedObject locked, SyncRequest request) {
    KeptRows keptRows = new KeptRows(object, locked.table());
    // Once the table has sfmirror's own columns, nothing shows that it was another tool's.
    keptRows.newHold().ifPresent(locked.problems()::raise);
    Checkpoint checkpoint = aligner.align(locked, afterAnyRestore(locked));
    checkpoint = afterAnyUpgrade(locked.table(), checkpoint);
    checkpoint = keptRows.releaseIfDecided(locked.table(), checkpoint, request, locked.problems());
    checkpoint = new SlicedChanges(locked).restartedIfNeeded(checkpoint, request);
    return Masks.of(locked).refillIfUnmasked(checkpoint);
  }

  /**
   * If a backup has been restored into the table, the upkeep for that is saved at once, as this
   * run's writes would hide the restore.
   */
  private @Nullable Checkpoint afterAnyRestore(LockedObject locked) {
    LockedTable table = locked.table();
    Checkpoint stored = locked.stored();
    if (stored == null
        || stored.position() == null
        || !table.wasWrittenBySfmirror()
        || !table.wasRestored()) {
      return stored;
    }
    Checkpoint checkpoint =
        UpkeepPlanner.afterRestore(object, stored)
            .with(new LastWrites(null, stored.lastWrites().ofCopy()));
    if (!table.isEmpty()) {
      report.warn(
          "The table lacks sfmirror's last change, as after a restore. The privacy rules are"
              + " applied again, and every value is compared with Salesforce.");
    }
    table.save(checkpoint);
    return checkpoint;
  }

  /**
   * The releases that did not store problems left no other trace of a short read than a warning.
   * The withheld rows have to be found in this run, to count as accepted.
   */
  private Checkpoint afterAnyUpgrade(LockedTable table, Checkpoint checkpoint) {
    if (!checkpoint.predatesProblems()
        || checkpoint.position() == null
        || !UpkeepPlanner.searchesForWithheldRows(object)
        || !table.hasWarned("fewer rows than it counts")) {
      return checkpoint;
    }
    Checkpoint searching =
        checkpoint.with(UpkeepPlanner.withSearchForWithheldRows(object, checkpoint.upkeep()));
    table.save(searching);
    return searching;
  }

  private SyncPlan plan(
      LockedObject locked, Checkpoint checkpoint, SyncRequest request, ReadProblems readProblems) {
    SyncPlan plan = facts.plan(locked.table(), checkpoint, request);
    report.planned(plan);
    readProblems.notePlan(plan);
    if (plan.distrustsTable()) {
      locked.table().publishFields();
    }
    attempt.features().forEach(feature -> feature.beforeChanges(locked, plan));
    if (!plan.resumesLoad()) {
      source.abandonLoad(locked.stored());
    }
    PartialRead stored = locked.stored() == null ? null : locked.stored().partialRead();
    if (stored != null && PartialReads.of(plan).isEmpty()) {
      source.extractor().abandon(object.name(), stored.cursor());
    }
    return plan;
  }

  private SyncPlan afterAnyPartialRead(LockedObject locked, SyncPlan plan, SyncRequest request) {
    return plan.find(Read.RestOfWindow.class)
        .map(rest -> new SlicedChanges(locked).readRest(plan, rest))
        .map(ended -> facts.plan(locked.table(), ended, request))
        .orElse(plan);
  }

  private SyncPlan stage(
      LockedObject locked, Stage stage, Stager stager, SyncPlan plan, RunProbes probes) {
    PartialReads.of(plan)
        .ifPresent(
            ended -> stager.countingWithheld(() -> new SlicedChanges(locked).noteIfShort(ended)));
    return FewCallsStager.suits(plan, attempt)
        ? new FewCallsStager(locked, stage, stager, probes).perform(plan)
        : stager.perform(plan, locked, probes);
  }

  private DeleteGuard.Allowed guard(
      LockedObject locked, ChangeSet changes, SyncPlan plan, DeleteContext deletes) {
    dropOutdatedAbsentList(locked.table(), plan);
    DeleteLimits limits =
        DeleteLimits.of(
            object, plan.request(), deletes, locked.problems().has(ProblemKind.MASS_DELETE));
    // A window shows only some of the rows that a new filter leaves out. The reconcile after it
    // finds the rest.
    return new DeleteGuard(locked.table(), limits)
        .allowedOf(changes, plan.find(Read.Reconcile.class).isPresent() || !limits.guardsFilter());
  }

  /** A read of every row leaves nothing of an earlier reconcile to finish. */
  private static void dropOutdatedAbsentList(LockedTable table, SyncPlan plan) {
    if (plan.checkpoint().upkeep().absentRows() > UpkeepPlanner.pendingAfter(plan).absentRows()) {
      table.absentList().clear();
    }
  }

  private Checkpoint commit(
      LockedObject locked,
      Stage stage,
      DeleteGuard.Allowed allowed,
      SyncPlan plan,
      DeleteContext deletes,
      RunId run) {
    Upkeep pending =
        allowed.absentRows().isPresent()
            ? UpkeepPlanner.pendingWithAbsentRows(plan, allowed.absentRows().getAsLong())
            : UpkeepPlanner.pendingAfter(plan);
    Checkpoint marked =
        aligner.withFilledFieldsRecorded(
            locked.table(), plan.checkpoint(), plan.fillsEveryColumn());
    TableState state =
        marked.tableState().withDeletes(pending.isPending() ? deletes : DeleteContext.NONE);
    Checkpoint next = withChecksDue(marked.with(pending).with(state), plan);
    report.setFilterChanged(deletes.filterChanged());
    return recordCommitted(
        locked.commit(
            allowed.changes(),
            stage,
            plan.checkpoint(),
            applied -> completion(plan, next, applied, report, run)));
  }

  /** Lets each feature record the checks that this plan makes due. */
  private Checkpoint withChecksDue(Checkpoint checkpoint, SyncPlan plan) {
    Checkpoint next = checkpoint;
    for (Feature feature : attempt.features()) {
      next = feature.withChecksDue(next, plan);
    }
    return next;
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
                : aligner.withFilledFieldsRecorded(table, plan.checkpoint(), true),
            plan);
    AtomicLong withheld = new AtomicLong();
    Supplier<SyncPlan> performed =
        () -> withheld.get() > 0 ? plan.with(SyncPlan.Shortfall.SHORT_READ) : plan;
    Checkpoint loaded =
        recordCommitted(
            table.load(
                filled.loading(plan.orgId(), load.from()),
                stageUse(plan.request()),
                sink ->
                    withheld.set(
                        source.countWithheldRows(
                            () -> source.load(load, plan.rowsInWindow(), sink))),
                report::addLoadedRows,
                applied ->
                    completion(
                        performed.get(),
                        filled.with(UpkeepPlanner.pendingAfter(performed.get())),
                        applied,
                        report,
                        run)));
    problems.noteShortRead(performed.get(), withheld.get());
    return new Committed(performed.get(), loaded);
  }

  /**
   * The new checkpoint and the entry for the run log. The target asks for them once the rows are
   * in.
   */
  static Completion completion(
      SyncPlan plan, Checkpoint checkpoint, Applied applied, RunReport report, RunId run) {
    Position position =
        NextPosition.after(
            plan,
            applied.highestRead(),
            applied.tableMax(),
            applied.counts().hasChanges(),
            Instant.now());
    Checkpoint reached =
        checkpoint.at(plan.orgId(), position).withoutPartialRead().withProblemsNoted();
    if (reached.slices() == null || (plan.readsWholeObject() && plan.fillsEveryColumn())) {
      reached = reached.with(new Slices(position.runStart(), null));
    }
    return new Completion(reached, new RunRecord(run, report.successWith(applied, reached)));
  }

  private Checkpoint recordCommitted(Completion completion) {
    LOG.debug("{}: committed", object.name());
    report.setCommitted(completion.counts());
    return completion.checkpoint();
  }

  private SyncResult finish(LockedObject locked, Committed changes, ReadProblems readProblems) {
    LockedTable table = locked.table();
    report.setCheckpoint(changes.checkpoint);
    readProblems.closeAfterCommit(changes.plan, changes.checkpoint);
    Masks.of(locked).note();
    Checkpoint checkpoint = changes.checkpoint;
    for (Feature feature : attempt.features()) {
      checkpoint = feature.afterChanges(locked, changes.plan, checkpoint);
    }
    if (!checkpoint.equals(changes.checkpoint)) {
      table.save(checkpoint);
    }
    // A field whose type has changed was kept as text until now. With its values refilled, its
    // column can take the new type.
    aligner.finishRetyping(table, checkpoint).ifPresent(table::save);
    return report.success();
  }
}
