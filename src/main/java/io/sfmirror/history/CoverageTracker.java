package io.sfmirror.history;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.history.Coverage.Gap;
import io.sfmirror.plan.Backfills;
import io.sfmirror.sync.LockedObject;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's {@link Coverage} true from run to run, and publishes it in sfmirror_history.
 *
 * @param now by Salesforce's clock
 */
record CoverageTracker(LockedObject locked, Instant now) {
  // A version's key has this machine's time, which may lag behind Salesforce's.
  private static final Duration CLOCK_DIFFERENCE = Duration.ofMinutes(1);

  /** {@code completeFrom} is null during a pause. */
  record Row(
      @PrimaryKey String tableName,
      String objectName,
      String versionsTable,
      @Nullable Instant completeFrom) {}

  static final StateTable<Row> TABLE = new StateTable<>("sfmirror_history", Row.class);

  static boolean isPublished(Checkpoint checkpoint) {
    return Coverage.of(checkpoint)
        .filter(coverage -> Objects.equals(coverage.published(), toPublish(coverage, checkpoint)))
        .isPresent();
  }

  private static @Nullable Instant toPublish(Coverage coverage, Checkpoint checkpoint) {
    Instant time = coverage.completeFrom(HistoryState.of(checkpoint));
    return time == null ? null : nextWholeSecond(time);
  }

  /** So that a time which is shown to a user is one that they can ask for. */
  static Instant nextWholeSecond(Instant time) {
    return time.plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS);
  }

  private Versions versions() {
    return Versions.of(locked.table());
  }

  /** For an object with history, before the run writes any version. */
  Checkpoint beforeChanges(Checkpoint checkpoint) {
    Coverage known = Coverage.of(checkpoint).orElse(null);
    if (!versions().hasAny()) {
      // Any earlier ones have been dropped, so history starts again.
      TableState state = checkpoint.tableState();
      return checkpoint.with(state.with(state.sections().without(Coverage.class)));
    }
    return checkpoint.with(withGaps(known == null ? estimate(checkpoint) : known, checkpoint));
  }

  /**
   * A safe guess for versions that an earlier release has written, or whose checkpoint is lost. The
   * run log shows any recent pause.
   */
  private Coverage estimate(Checkpoint checkpoint) {
    Instant began = Collections.min(List.of(versions().firstWrite().plus(CLOCK_DIFFERENCE), now));
    Coverage coverage =
        Coverage.beginningAt(began, !locked.table().wasCreatedBySfmirror())
            .withNullsUnknownUpTo(versions().lastEnd());
    if (Stream.of(History.IS_OFF, History.WAS_RESTORED).anyMatch(locked.table()::hasWarned)) {
      return coverage.paused(began);
    }
    return HistoryState.of(checkpoint).isCaughtUp()
        ? coverage
        : coverage.paused(versions().lastChange());
  }

  /**
   * Opens a gap for each field that is not being read, and closes those of the fields that have
   * been back-filled.
   */
  private Coverage withGaps(Coverage coverage, Checkpoint checkpoint) {
    Set<String> read =
        locked.object().fields().stream().map(FieldDescription::name).collect(toSet());
    Instant lastRun =
        checkpoint.position() == null ? coverage.began() : checkpoint.position().runStart();
    Map<String, Gap> gaps = new TreeMap<>(coverage.gaps());
    List<String> filledAgain = new ArrayList<>();
    for (String field : HistoryState.of(checkpoint).fieldTypes().keySet()) {
      Gap gap = gaps.get(field);
      if (!read.contains(field) || !Backfills.isFilled(checkpoint, field)) {
        // An earlier release did not record since when a field has been hidden or left out.
        boolean wasRead =
            Backfills.isFilled(checkpoint, field)
                || Backfills.awaitingBackfill(checkpoint).contains(field);
        gaps.put(
            field, new Gap(gap != null ? gap.from() : wasRead ? lastRun : coverage.began(), null));
      } else if (gap != null
          && gap.lastVersionEnd() == null
          && Coverage.hasReachedEveryRow(checkpoint, field)) {
        filledAgain.add(field);
      }
    }
    Instant lastEnd = filledAgain.isEmpty() ? null : versions().lastEnd();
    filledAgain.forEach(
        field ->
            gaps.computeIfPresent(
                field, (name, gap) -> lastEnd == null ? null : new Gap(gap.from(), lastEnd)));
    return coverage.withGaps(gaps);
  }

  /**
   * For an object with history, once the current versions equal the rows. {@code wasCaughtUp} says
   * whether they did before this run.
   */
  Checkpoint afterChanges(Checkpoint checkpoint, boolean wasCaughtUp, boolean hasReadEveryValue) {
    Coverage known = Coverage.of(checkpoint).orElse(null);
    if (known == null) {
      boolean hasUncomparedRows = !hasReadEveryValue && !locked.table().wasCreatedBySfmirror();
      return checkpoint.with(withGaps(Coverage.beginningAt(now, hasUncomparedRows), checkpoint));
    }
    Coverage compared = hasReadEveryValue ? known.compared(now) : known;
    // Fields may have been added while the versions were not being written.
    return checkpoint.with(
        compared.resumed(now).withNullsUnknownUpTo(wasCaughtUp ? null : versions().lastEnd()));
  }

  /**
   * Writes complete_from if it has changed, and returns the checkpoint that records that. The
   * caller saves it.
   */
  Checkpoint publish(Checkpoint checkpoint) {
    Coverage coverage = Coverage.of(checkpoint).orElse(null);
    if (coverage == null || isPublished(checkpoint)) {
      return checkpoint;
    }
    LockedTable table = locked.table();
    Instant time = toPublish(coverage, checkpoint);
    StateRows<Row> stored = TABLE.on(table.connection());
    stored.createIfMissing();
    stored.put(
        new Row(table.spec().name(), table.spec().object(), VersionsTable.nameFor(table), time));
    return checkpoint.with(coverage.publishedAs(time));
  }
}
