package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.HistoryMarks;
import io.sfmirror.config.HistorySettings;
import io.sfmirror.config.Times;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ChangeSet.Deletes;
import io.sfmirror.target.ChangeSet.Reason;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.StagedRows;
import io.sfmirror.target.Versioning;
import io.sfmirror.target.Versions;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a run does for {@code history}, around the commits in which the target writes the versions.
 * For an object without history, it does nothing.
 *
 * <p>History is <i>starting</i> until its {@link HistoryMarks} say that it has caught up: when it
 * has just been turned on, and after {@code init --drop}. The versions may then be missing or
 * behind.
 */
final class History {
  private static final int PRUNES_PER_KEPT_TIME = 30;
  private static final Duration LONGEST_BETWEEN_PRUNES = Duration.ofDays(1);

  // An estimate of Salesforce's clock lags by the time that its reply took.
  private static final Duration CLOCK_MARGIN = Duration.ofSeconds(1);

  private final ReplicatedObject object;
  private final Source source;
  private final Instant runStart;

  /**
   * {@code runStart} is by Salesforce's clock, as stamps are. It is when the run counts as having
   * seen its changes.
   */
  History(ReplicatedObject object, Source source, Instant runStart) {
    this.object = object;
    this.source = source;
    this.runStart = runStart.truncatedTo(ChronoUnit.MILLIS);
  }

  /** Whether a run that changes no row has nothing to do for history. */
  static boolean isUpToDate(ReplicatedObject object, Checkpoint checkpoint, Instant now) {
    HistorySettings settings = object.settings().history();
    HistoryMarks marks = checkpoint.tableState().history();
    return settings == null
        || (marks.isCaughtUp()
            && Objects.equals(marks.keep(), settings.keep())
            && dueToPrune(settings, marks, now).isEmpty());
  }

  /**
   * The time up to which versions are to go, unless that was done a short while ago. Pruning reads
   * all versions.
   */
  private static Optional<Instant> dueToPrune(
      HistorySettings settings, HistoryMarks marks, Instant now) {
    Duration keep = settings.keep();
    if (keep == null) {
      return Optional.empty();
    }
    Duration pause =
        Collections.min(List.of(keep.dividedBy(PRUNES_PER_KEPT_TIME), LONGEST_BETWEEN_PRUNES));
    Instant last = marks.prunedUpTo();
    return Optional.of(now.minus(keep))
        .filter(
            cutoff -> last == null || Duration.between(last, cutoff).abs().compareTo(pause) >= 0);
  }

  /** For a commit that follows this checkpoint. Null without history. */
  @Nullable Versioning versioning(Checkpoint before) {
    return versioning(before, this::estimatedNow);
  }

  private Instant estimatedNow() {
    return source.estimatedNow().plus(CLOCK_MARGIN);
  }

  /** Salesforce's clock is read only if a stamp seems to be in the future, as that costs a call. */
  private Supplier<Instant> clockFor(StagedRows rows) {
    FieldDescription stamp = object.changeFields().changeTime();
    if (stamp == null || rows.since(stamp, estimatedNow()).first(1).isEmpty()) {
      return this::estimatedNow;
    }
    Instant now = source.now();
    return () -> now;
  }

  /** For the first run after an upgrade. */
  void moveVersionsOutOfTheFuture(LockedTable table) {
    table.versions().moveBackTo(estimatedNow());
  }

  private @Nullable Versioning versioning(Checkpoint before, Supplier<Instant> now) {
    HistorySettings settings = object.settings().history();
    if (settings == null) {
      return null;
    }

    // Until history has caught up, a null in a version may only mean that its column was added
    // later. So it is filled in, and makes no new version.
    List<FieldDescription> beingFilled =
        before.tableState().history().isCaughtUp()
            ? object.unfilledFields(before.filledFields())
            : object.fields();
    return new Versioning(
        runStart, now, settings.ofFormulas() ? List.of() : object.computedFields(), beingFilled);
  }

  /**
   * Starts from the rows as they are, so that this run's changes already leave their former states
   * behind.
   */
  void beforeChanges(LockedTable table, Checkpoint checkpoint, Consumer<String> warnings) {
    Versioning versioning = versioning(checkpoint);
    if (versioning == null) {
      return;
    }
    table.versions().align();
    boolean wasCaughtUp = checkpoint.tableState().history().isCaughtUp();
    if (wasCaughtUp && !table.versions().isEmpty()) {
      return;
    }
    table.versions().catchUp(versioning);
    if (wasCaughtUp && checkpoint.loading() == null && !table.versions().isEmpty()) {
      warnings.accept(
          "The table of versions was dropped or emptied, so history starts again from the current"
              + " rows.");
    }
  }

  /** Whether {@link #beforeChanges} would find no versions to make up for. */
  static boolean hasAllVersions(ReplicatedObject object, LockedTable table, Checkpoint checkpoint) {
    return object.settings().history() == null
        || (checkpoint.tableState().history().isCaughtUp()
            && (!table.versions().isEmpty() || table.liveRows().count() == 0));
  }

  /** The changes, with all that the target needs to write their versions. */
  ChangeSet addTo(ChangeSet changes, Stage stage, Checkpoint before) {
    if (object.settings().history() == null) {
      return changes;
    }
    List<Deletes> deletes = new ArrayList<>();
    for (Deletes some : changes.deletes()) {
      // That a row is absent does not say whether it was deleted, or no longer matches 'where'.
      if (some.reason() == Reason.ABSENT && object.settings().where() != null) {
        StagedRows filtered = stage.idTable(Stage.Content.FILTERED_IDS);
        some.ids().forEachPage(ids -> filtered.add(outsideFilter(ids)));
        // These come first, as a version keeps the first reason that ends it.
        deletes.add(new Deletes(Reason.LEFT_FILTER, filtered.checkedIds(), some.time()));
      }
      deletes.add(some);
    }
    return changes
        .withDeletes(deletes)
        .with(requireNonNull(versioning(before, clockFor(changes.upserts()))));
  }

  /** Returns the checkpoint to save, if it has changed. */
  Optional<Checkpoint> afterChanges(
      LockedTable table, Checkpoint checkpoint, boolean readEveryRow, Problems problems) {
    HistorySettings settings = object.settings().history();
    if (settings == null) {
      problems.close(ProblemKind.SHORTER_HISTORY);
      return Optional.empty();
    }
    HistoryMarks before = checkpoint.tableState().history();
    if (!before.isCaughtUp() || readEveryRow) {
      endVersionsWithoutRows(table);
    }
    HistoryMarks after = pruned(table.versions(), settings, before.caughtUp(true), problems);
    return after.equals(before)
        ? Optional.empty()
        : Optional.of(checkpoint.with(checkpoint.tableState().withHistory(after)));
  }

  /** Removes the versions that are too old, unless that is held. */
  private HistoryMarks pruned(
      Versions versions, HistorySettings settings, HistoryMarks marks, Problems problems) {
    if (ofShorterHistory(versions, settings.keep(), marks.keep())
        .filter(problems::raiseAndCheckHeld)
        .isPresent()) {
      return marks;
    }
    Optional<Instant> cutoff = dueToPrune(settings, marks, runStart);
    cutoff.ifPresent(versions::prune);
    problems.close(ProblemKind.SHORTER_HISTORY);
    return cutoff.map(marks::pruned).orElse(marks).keeping(settings.keep());
  }

  /**
   * Empty unless {@code keepHistory} is new or shorter than before, and would remove over a tenth
   * of the versions.
   */
  private Optional<Problem> ofShorterHistory(
      Versions versions, @Nullable Duration keep, @Nullable Duration before) {
    if (keep == null || (before != null && keep.compareTo(before) >= 0)) {
      return Optional.empty();
    }
    long old = versions.countEndedBefore(runStart.minus(keep));
    long all = old == 0 ? 0 : versions.rowIds().count();
    // More versions grow too old by the hour, so it is the setting that is accepted, and not their
    // number.
    return old * 10 <= all
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                    ProblemKind.SHORTER_HISTORY,
                    Problem.Extent.WHOLE,
                    "'keepHistory: %s' would remove %s of %s, which Salesforce cannot give back, so they were kept. If that is a mistake, correct it. If they are meant to go, run: %s"
                        .formatted(
                            Times.format(keep),
                            old,
                            Plural.of(all, "version"),
                            ProblemKind.SHORTER_HISTORY.acceptCommand(object.name())))
                .causedBy(keep.toString()));
  }

  /**
   * A row can leave the table without a commit, as through {@code init --drop}, and then be deleted
   * in Salesforce. Its version is ended only if Salesforce agrees, since the row may merely not
   * have been read again yet.
   */
  void endVersionsWithoutRows(LockedTable table) {
    if (object.settings().history() != null) {
      table
          .versions()
          .withoutRow()
          .forEachPage(
              page ->
                  Batches.of(page, Extractor.IDS_PER_QUERY)
                      .forEach(ids -> endIfGone(table.versions(), ids)));
    }
  }

  private void endIfGone(Versions versions, List<String> ids) {
    Set<String> gone = new LinkedHashSet<>(ids);
    List<String> filtered = new ArrayList<>();
    boolean isComplete =
        source.deliversAll(
            () -> {
              found(object.liveRows(object.withId(List.of())), ids).forEach(gone::remove);
              filtered.addAll(outsideFilter(List.copyOf(gone)));
            });
    if (isComplete) {
      // The filtered rows are among the gone ones too. A version keeps the first reason that ends
      // it.
      versions.end(filtered, Versions.End.LEFT_FILTER, runStart);
      versions.end(List.copyOf(gone), Versions.End.DELETED, runStart);
    }
  }

  /** Of rows that a query with {@code where} did not return, those that Salesforce still has. */
  private List<String> outsideFilter(List<String> ids) {
    try {
      return object.settings().where() == null
          ? List.of()
          : found(object.live(object.allIds()), ids);
    } catch (SalesforceFailure e) {
      // Some objects can be read only with their filter.
      if (!e.isKnownObstacle()) {
        throw e;
      }
      return List.of();
    }
  }

  private List<String> found(Query query, List<String> ids) {
    List<String> found = new ArrayList<>();
    source.readByUncheckedIds(
        query, ids, values -> found.add(Ids.require(object.name(), values[0])));
    return found;
  }
}
