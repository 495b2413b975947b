package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.PassPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.report.SyncResult;
import io.sfmirror.rows.IdRange;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The upkeep of one object, after {@link ObjectSync} has committed its changes. Each range of Ids
 * is a commit of its own, so whatever stops this loses one range at most.
 */
public final class ObjectUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectUpkeep.class);

  // The object's next changes wait for the range that is being read, and so for its Bulk job.
  private static final Duration LONGEST_JOB = Duration.ofMinutes(15);

  private final ReplicatedObject object;
  private final OrgFacts org;
  private final SyncRequest request;
  private final Source source;
  private final History history;
  private final Tally tally;

  public ObjectUpkeep(
      ReplicatedObject object, OrgFacts org, SyncRequest request, Source source, Tally tally) {
    this.object = object;
    this.org = org;
    this.request = request;
    this.source = source;
    this.history = new History(object, source, org.now());
    this.tally = tally;
  }

  /**
   * Does all that is owed, unless {@code changesAreWaiting} says between two steps that new changes
   * are waiting.
   */
  public SyncResult run(Target target, RunId run, BooleanSupplier changesAreWaiting) {
    tally.beginUpkeep();
    source.limitJobsTo(LONGEST_JOB);
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      LOG.debug("{}: began its upkeep", object.name());
      Checkpoint stored = table.checkpoint();
      if (!checkpointMatchesThisRun(table, stored)) {
        return tally.success();
      }
      // The object may have been described again since its changes were read.
      SchemaAligner aligner = new SchemaAligner(object, tally::warn);
      Checkpoint aligned = aligner.withFieldsMarked(table, aligner.align(table, stored), false);
      UpkeepCommits commits =
          new UpkeepCommits(
              object, table, restartedIfAbsentListIsLost(table, aligned), history, tally, run);

      doWhatIsOwed(table, commits, changesAreWaiting);
      aligner.finishRetyping(table, commits.checkpoint()).ifPresent(commits::save);
      return tally.success();
    }
  }

  /** Takes one step whatever is waiting, so that upkeep advances however short the interval is. */
  private void doWhatIsOwed(
      LockedTable table, UpkeepCommits commits, BooleanSupplier changesAreWaiting) {
    boolean allowMassDelete = request.allowsMassDeleteOf(object);
    boolean skipSample = allowMassDelete;
    while (commits.owed().isOwed()) {
      if (UpkeepPlanner.passComesNext(commits.owed())) {
        pass(table, commits, changesAreWaiting);
      } else {
        AbsentRows absent =
            new AbsentRows(
                object,
                table,
                source,
                commits,
                request.keepNewerUpTo(org.now()),
                changesAreWaiting);
        if (skipSample || !absent.moreHaveVanishedSince()) {
          absent.deleteOrReadAgain(allowMassDelete);
        } else {
          // Another reconcile finds them all, for the guard to judge. Once in a run is enough.
          commits.save(
              UpkeepPlanner.withPassBegun(
                  object,
                  commits.checkpoint().with(UpkeepPlanner.withReconcile(commits.owed())),
                  org.now()));
          skipSample = true;
        }
      }
      if (changesAreWaiting.getAsBoolean()) {
        return;
      }
    }
  }

  /**
   * The lock was let go after the changes. A run with another config or login may have come in
   * between.
   */
  private boolean checkpointMatchesThisRun(LockedTable table, @Nullable Checkpoint stored) {
    Checkpoint checkpoint = StoredCheckpoint.toGoBy(object, table, stored);
    Position position = checkpoint.position();
    return position != null
        && position.scope().equals(object.scope())
        && !checkpoint.isOfAnotherOrg(org.orgId());
  }

  private static Checkpoint restartedIfAbsentListIsLost(LockedTable table, Checkpoint checkpoint) {
    Upkeep upkeep = checkpoint.upkeep();
    boolean lost =
        upkeep.absentRows() > 0 && table.absentList().ids().count() < upkeep.absentRows();
    return lost ? checkpoint.with(UpkeepPlanner.startedOver(upkeep)) : checkpoint;
  }

  /** Goes on with the pass that is under way, or begins one. */
  private void pass(LockedTable table, UpkeepCommits commits, BooleanSupplier changesAreWaiting) {
    Checkpoint checkpoint = UpkeepPlanner.withPassBegun(object, commits.checkpoint(), org.now());
    PassPlan plan = PassPlan.of(object, checkpoint);
    if (plan.readsNothing()) {
      commits.save(UpkeepPlanner.afterRange(object, checkpoint, null, 0));
      return;
    }
    String cursor = requireNonNull(checkpoint.upkeep().pass()).afterId();
    if (plan.reconciles() && cursor == null) {
      history.endVersionsWithoutRows(table);
    }
    try (RangeReader reader = new RangeReader(object, table, source, plan, cursor)) {
      do {
        try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
          RangeStager stager = new RangeStager(plan, table, stage, source);
          RangeReader.Staged staged = reader.stageNext(stager.rangeRows());
          stager.readWholeRows(staged);
          IdRange range = staged.range();
          ChangeSet changes = stager.changeSet(range, request.keepNewerUpTo(org.now()));
          MassDeleteGuard.Screened screened =
              staged.isComplete()
                  ? MassDeleteGuard.deferAbsentRows(
                      changes, range, table, request.allowsMassDeleteOf(object))
                  : MassDeleteGuard.forgetAbsentRows(changes, table);
          Checkpoint next =
              UpkeepPlanner.afterRange(object, checkpoint, range.upTo(), staged.rows());
          long absentRows = screened.absentRows().orElse(next.upkeep().absentRows());
          commits.commit(
              screened.changes(), stage, next.with(next.upkeep().withAbsentRows(absentRows)));
          LOG.debug(
              "{}: upkeep has come as far as {}",
              object.name(),
              requireNonNullElse(range.upTo(), "the end"));
        }
        checkpoint = commits.checkpoint();
      } while (checkpoint.upkeep().pass() != null && !changesAreWaiting.getAsBoolean());
    }
  }

  /** Stores that the upkeep was given up, so that later runs back off and go on reporting it. */
  public void noteFailure(Target target, String message, boolean isTransient) {
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      Checkpoint stored = table.checkpoint();
      if (stored != null && stored.upkeep().isOwed()) {
        Checkpoint failed =
            stored.with(
                UpkeepPlanner.afterFailure(
                    stored.upkeep(), message, isTransient, org.now(), Instant.now()));
        table.save(failed);
        tally.setCheckpoint(failed);
      }
    } catch (Failure e) {
      LOG.debug(
          "{}: the failure could not be stored, so the next run tries again", object.name(), e);
    }
  }
}
