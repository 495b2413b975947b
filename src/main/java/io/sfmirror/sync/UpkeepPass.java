package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Slices;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Reason;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.PassPlan;
import io.sfmirror.plan.SlicePlanner;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.rows.IdRange;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass of upkeep: it reads the rows range by range, and commits each range. */
final class UpkeepPass {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepPass.class);

  private final ReplicatedObject object;
  private final LockedTable table;
  private final UpkeepCommits commits;
  private final Source source;
  private final List<Feature> features;

  UpkeepPass(UpkeepCommits commits) {
    this.object = commits.object();
    this.table = commits.table();
    this.commits = commits;
    this.source = commits.source();
    this.features = commits.locked().attempt().features();
  }

  /**
   * Goes on with the pass that is under way, or begins one. It stops early if changes are waiting.
   */
  void run() {
    Checkpoint checkpoint = commits.checkpoint();
    if (UpkeepPlanner.sliceComesNext(checkpoint.upkeep())) {
      IdRange slice = nextSlice(checkpoint.slices()).orElse(null);
      if (slice == null) {
        commits.save(checkpoint.upkeep().withWaiting(Set.of()));
        return;
      }
      checkpoint =
          checkpoint.with(
              UpkeepPlanner.withSliceBegun(checkpoint.upkeep(), slice, source.runStart()));
    }
    Upkeep.Pass underWay = checkpoint.upkeep().pass();
    IdRange rest =
        underWay == null ? IdRange.ALL : new IdRange(underWay.afterId(), underWay.upToId());
    // Checked before the estimate, which costs a call.
    if (underWay != null && planOf(checkpoint).readsNothing()) {
      commits.save(afterRange(checkpoint, null, 0, 0));
      return;
    }
    long rows = RangeReader.estimate(object, table, source, rest, followsShortRead());
    read(underWay == null ? begun(checkpoint, rows) : checkpoint, rest, rows);
  }

  private boolean followsShortRead() {
    return commits.pending().shortRead() != null || commits.problems().has(ProblemKind.SHORT_READ);
  }

  /** Empty if there is no regular reconcile to spread the rows over. */
  private Optional<IdRange> nextSlice(@Nullable Slices reached) {
    Duration interval = object.settings().reconcile();
    Duration round = object.settings().deepReconcile();
    if (interval == null || round == null || reached == null) {
      return Optional.empty();
    }
    long rowsLeft = table.liveRows(new IdRange(reached.afterId(), null)).count();
    long rows = SlicePlanner.rowsInSlice(rowsLeft, interval, round, reached, source.runStart());
    return Optional.of(
        rows >= rowsLeft
            ? new IdRange(reached.afterId(), null)
            : table.rangeOf(reached.afterId(), (int) Math.min(rows, Integer.MAX_VALUE)));
  }

  private Checkpoint begun(Checkpoint checkpoint, long rows) {
    Upkeep upkeep = checkpoint.upkeep();
    if (upkeep.has(Kind.RECONCILE)
        && upkeep.has(Kind.SLICE)
        && SlicePlanner.fitsOneCall(object, rows)) {
      upkeep = upkeep.plus(Set.of(Kind.ALL_VALUES));
    }
    // Upkeep stops retrying a short read that is accepted, so each pass counts the withheld rows
    // again.
    Problem shortRead = commits.problems().find(ProblemKind.SHORT_READ).orElse(null);
    if (shortRead != null && upkeep.shortRead() == null) {
      upkeep = upkeep.withShortRead(new Upkeep.ShortRead(Set.of(), shortRead.extent().size()));
    }
    return UpkeepPlanner.withPassBegun(object, checkpoint.with(upkeep), source.runStart());
  }

  /** {@code upTo} is null for the last range of the pass. */
  private Checkpoint afterRange(
      Checkpoint checkpoint, @Nullable String upTo, long rows, long withheld) {
    Checkpoint next = UpkeepPlanner.afterRange(object, checkpoint, upTo, rows, withheld);
    if (upTo == null && UpkeepPlanner.passEndsRound(checkpoint.upkeep())) {
      for (Feature feature : features) {
        next = feature.afterAllValuesCompared(next);
      }
    }
    return next;
  }

  private PassPlan planOf(Checkpoint checkpoint) {
    return PassPlan.of(object, checkpoint, source::arrivesMasked);
  }

  private void read(Checkpoint start, IdRange rest, long rows) {
    PassPlan plan = planOf(start);
    if (plan.readsNothing()) {
      commits.save(afterRange(start, null, 0, 0));
      return;
    }
    if (plan.reconciles() && rest.after() == null) {
      features.forEach(feature -> feature.beforeReconcile(commits.locked()));
    }
    try (RangeReader reader =
        new RangeReader(table, source, plan, rest, rows, followsShortRead())) {
      Checkpoint checkpoint = start;
      do {
        commitNextRange(plan, reader, checkpoint);
        checkpoint = commits.checkpoint();
      } while (checkpoint.upkeep().pass() != null && !commits.shouldYield());
    }
  }

  private void commitNextRange(PassPlan plan, RangeReader reader, Checkpoint checkpoint) {
    try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
      RangeStager stager = new RangeStager(plan, table, stage, source);
      RangeReader.Staged staged = reader.stageNext(stager.rangeRows());
      long withheld =
          staged.withheld() + source.countWithheldRows(() -> stager.readWholeRows(staged));
      IdRange range = staged.range();
      ChangeSet changes = commits.spareKeptRows(stager.changeSet(range, commits.keepNewerUpTo()));
      DeleteGuard.Allowed allowed =
          withheld == 0
              ? new DeleteGuard(table, commits.limits())
                  .allowedOf(changes, range.equals(IdRange.ALL))
              : withoutDeletes(changes, stager.notDelivered(range), staged, withheld);

      Checkpoint next =
          afterRange(checkpoint, staged.isLast() ? null : range.upTo(), staged.rows(), withheld);
      long absentRows = allowed.absentRows().orElse(next.upkeep().absentRows());
      commits.commit(allowed.changes(), stage, next.with(next.upkeep().withAbsentRows(absentRows)));
      LOG.debug(
          "{}: upkeep has come as far as {}",
          object.name(),
          staged.isLast() ? "the end" : range.upTo());
    }
  }

  /**
   * After a short read, the rows that have not come are not known to be gone. They are asked for by
   * Id once the pass has ended.
   */
  private DeleteGuard.Allowed withoutDeletes(
      ChangeSet changes, List<IdSet> notDelivered, RangeReader.Staged staged, long withheld) {
    WithheldRows rows = new WithheldRows(commits);
    rows.add(notDelivered, withheld);
    if (!staged.mayConcernEarlierRanges()) {
      return new DeleteGuard.Allowed(changes.without(Reason.ABSENT), OptionalLong.empty());
    }
    rows.add(List.of(table.absentList().ids()), withheld);
    table.absentList().clear();
    return new DeleteGuard.Allowed(changes.without(Reason.ABSENT), OptionalLong.of(0));
  }
}
