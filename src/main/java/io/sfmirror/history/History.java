package io.sfmirror.history;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.database.Follower;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.history.VersionWriter.Versioning;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableNeeds;
import io.sfmirror.plan.Facts;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.FeatureReports.Faults;
import io.sfmirror.sync.FeatureReports.VerifyContext;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.Source;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sync does for {@code history}, around the commits in which {@link Versions} follows the
 * rows.
 *
 * <p>History is <i>starting</i> until its {@link HistoryState} says that it has caught up: when it
 * has just been turned on, and after {@code init --drop}. The versions may then be missing or
 * behind.
 */
public final class History implements Feature {

  // An estimate of Salesforce's clock lags by the time that its reply took.
  private static final Duration CLOCK_MARGIN = Duration.ofSeconds(1);

  // Earlier releases left no other trace of a pause than these words in the run log.
  static final String IS_OFF = "History is off";
  static final String WAS_RESTORED = "The table of versions lacks sfmirror's last change";

  static boolean isOn(ReplicatedObject object) {
    return HistorySettings.of(object.settings()) != null;
  }

  @Override
  public List<CheckpointSection.Type> sections() {
    return List.of(
        new CheckpointSection.Type(HistoryState.class), new CheckpointSection.Type(Coverage.class));
  }

  @Override
  public List<StateTable<?>> onDemandTables() {
    return List.of(PendingVersions.TABLE, CoverageTracker.TABLE);
  }

  @Override
  public List<Follower> followersOf(ObjectTable table, @Nullable Checkpoint checkpoint) {
    return List.of(Versions.of(table));
  }

  @Override
  public void addNeeds(TableNeeds needs) {
    if (HistorySettings.of(needs.object().settings()) != null) {
      needs.copyRowsInto(VersionsTable.SUFFIX);
    }
  }

  @Override
  public List<String> mistakes(List<ConfiguredObject> configured, Names names) {
    Map<String, String> owners = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    configured.forEach(object -> owners.putIfAbsent(object.table(), object.name()));
    List<String> mistakes = new ArrayList<>();
    for (ConfiguredObject object : configured) {
      String versions = names.withSuffix(object.table(), VersionsTable.SUFFIX);
      if (HistorySettings.of(object.settings()) != null && owners.containsKey(versions)) {
        mistakes.add(
            "The history of %s would collide with %s, the table of %s. Give one of them another 'table'."
                .formatted(object.name(), versions, owners.get(versions)));
      }
    }
    return mistakes;
  }

  @Override
  public boolean distrustsTable(Facts facts) {
    return isOn(facts.object())
        && facts.last() != null
        && !HistoryState.of(facts.checkpoint()).isCaughtUp();
  }

  @Override
  public boolean isUpToDate(SyncPlan plan, ObjectTable table) {
    HistorySettings settings = HistorySettings.of(plan.object().settings());
    HistoryState state = HistoryState.of(plan.checkpoint());
    return settings == null
        || (state.isCaughtUp()
            && CoverageTracker.isPublished(plan.checkpoint())
            && new Pruning(settings, plan.facts().org().now()).isUpToDate(state));
  }

  @Override
  public List<String> tablesWithWork(Map<String, Checkpoint> checkpoints, Catalog catalog) {
    List<String> withHistory =
        checkpoints.entrySet().stream()
            .filter(table -> HistoryState.of(table.getValue()).isCaughtUp())
            .map(Map.Entry::getKey)
            .toList();
    return withHistory.isEmpty() || !catalog.exists(PendingVersions.TABLE.name())
        ? List.of()
        : PendingVersions.TABLE.on(catalog.connection()).tablesWithRows(withHistory);
  }

  /**
   * If a backup has been restored into the versions, history starts again. That is saved at once,
   * as this run's writes would hide the restore.
   */
  @Override
  public @Nullable Checkpoint beforeAligning(LockedObject locked, @Nullable Checkpoint stored) {
    LockedTable table = locked.table();
    if (!isOn(locked.object())
        || stored == null
        || stored.position() == null
        || !table.wasWrittenBySfmirror()
        || !table.copyWasRestored()) {
      return stored;
    }
    Checkpoint checkpoint = stored.with(new LastWrites(stored.lastWrites().ofTable(), null));
    // beforeChanges notices that there are no versions at all.
    if (!Versions.of(table).isEmpty()) {
      checkpoint = paused(checkpoint, Versions.of(table).lastChange());
      locked.warn(
          WAS_RESTORED + ", as after a restore. It catches up with the rows as they are now.");
    }
    table.save(checkpoint);
    return checkpoint;
  }

  /**
   * Notes which fields are about to get versions. Once history is off, the versions fall behind the
   * rows from the next commit on.
   */
  @Override
  public Checkpoint planAlignment(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      Consumer<String> warnings) {
    HistoryState state = HistoryState.of(checkpoint);
    if (isOn(object)) {
      return checkpoint.with(state.withFields(object.fields()));
    }
    if (!state.isCaughtUp()) {
      return checkpoint;
    }
    warnings.accept(
        IS_OFF
            + ", so "
            + table.columnNames().names().withSuffix(object.table().name(), VersionsTable.SUFFIX)
            + " is no longer updated. It stays until you drop it.");
    return paused(
        checkpoint,
        checkpoint.position() == null ? Instant.EPOCH : checkpoint.position().runStart());
  }

  private static Checkpoint paused(Checkpoint checkpoint, Instant since) {
    Checkpoint behind = checkpoint.with(HistoryState.of(checkpoint).caughtUp(false));
    return Coverage.of(behind).map(coverage -> behind.with(coverage.paused(since))).orElse(behind);
  }

  @Override
  public Checkpoint afterAligning(
      LockedObject locked, Checkpoint before, boolean hasLostCheckpoint) {
    Checkpoint checkpoint = migrate(locked, before);
    if (isOn(locked.object())) {
      checkpoint = tracker(locked).beforeChanges(checkpoint);
    }
    if (!checkpoint.equals(before)) {
      locked.table().save(checkpoint);
    }
    return checkpoint;
  }

  static CoverageTracker tracker(LockedObject locked) {
    return new CoverageTracker(
        locked, CoverageTracker.nextWholeSecond(locked.source().estimatedNow()));
  }

  /**
   * Migrates the versions of a table that was last synced by a release that did not store problems.
   */
  private static Checkpoint migrate(LockedObject locked, Checkpoint checkpoint) {
    HistoryState state = HistoryState.of(checkpoint);
    if (!checkpoint.predatesProblems()
        || checkpoint.position() == null
        || state.fieldTypes().isEmpty()) {
      return checkpoint;
    }
    Versions.of(locked.table()).moveBackTo(estimatedNow(locked.source()));
    if (!isOn(locked.object()) || state.prunedUpTo() == null) {
      return checkpoint;
    }
    // Those releases did not store keepHistory. The last pruning shows what it was, to within a
    // day.
    return checkpoint.with(
        state.keeping(
            Duration.between(state.prunedUpTo(), checkpoint.position().runStart()).minusDays(1)));
  }

  /**
   * Starts from the rows as they are, so that this run's changes already leave their former states
   * behind.
   */
  @Override
  public void beforeChanges(LockedObject locked, SyncPlan plan) {
    if (!isOn(locked.object())) {
      return;
    }
    Versions versions = Versions.of(locked.table());
    versions.use(
        versioning(locked.attempt(), plan.checkpoint(), () -> estimatedNow(locked.source())));
    versions.align();
    boolean wasCaughtUp = HistoryState.of(plan.checkpoint()).isCaughtUp();
    if (wasCaughtUp && !versions.isEmpty()) {
      return;
    }
    versions.catchUp();
    if (wasCaughtUp && plan.checkpoint().loading() == null && !versions.isEmpty()) {
      locked.warn(
          "The table of versions was dropped or emptied, so history starts again from the current"
              + " rows.");
    }
  }

  /** False while versions are missing, which {@link #beforeChanges} makes up for. */
  @Override
  public boolean allowsCommitBetweenRuns(LockedObject locked, Checkpoint checkpoint) {
    return !isOn(locked.object())
        || (HistoryState.of(checkpoint).isCaughtUp()
            && (!Versions.of(locked.table()).isEmpty() || locked.table().liveRows().count() == 0));
  }

  @Override
  public ChangeSet beforeCommit(
      LockedObject locked, ChangeSet changes, Stage stage, Checkpoint before) {
    if (!isOn(locked.object())) {
      return changes;
    }
    ChangeSet explained = new GoneRows(locked).withReasons(changes, stage);
    Versions.of(locked.table())
        .use(versioning(locked.attempt(), before, clockFor(changes.upserts(), locked)));
    return explained;
  }

  /** For a commit that follows this checkpoint. */
  private static Versioning versioning(Attempt attempt, Checkpoint before, Supplier<Instant> now) {
    ReplicatedObject object = attempt.object();
    // Until history has caught up, a null in a version may only mean that its column was added
    // later. So it is filled in, and makes no new version.
    List<FieldDescription> beingFilled =
        HistoryState.of(before).isCaughtUp()
            ? object.unfilledFields(before.filledFields())
            : object.fields();
    return new Versioning(
        seenAt(attempt.source()),
        now,
        requireNonNull(HistorySettings.of(object.settings())).ofFormulas()
            ? List.of()
            : object.computedFields(),
        beingFilled);
  }

  /** When the run counts as having seen its changes. It is by Salesforce's clock, as stamps are. */
  static Instant seenAt(Source source) {
    return source.runStart().truncatedTo(ChronoUnit.MILLIS);
  }

  private static Instant estimatedNow(Source source) {
    return source.estimatedNow().plus(CLOCK_MARGIN);
  }

  /** Salesforce's clock is read only if a stamp seems to be in the future, as that costs a call. */
  private static Supplier<Instant> clockFor(WorkTable rows, LockedObject locked) {
    Source source = locked.source();
    FieldDescription stamp = locked.object().changeFields().changeTime();
    if (stamp == null || rows.since(stamp, estimatedNow(source)).isEmpty()) {
      return () -> estimatedNow(source);
    }
    try {
      Instant now = source.now();
      return () -> now;
    } catch (Failure e) {
      if (!Failure.isApiLimit(e)) {
        throw e;
      }
      // The rows are read, and must not be lost for want of this one call.
      return () -> estimatedNow(source);
    }
  }

  @Override
  public Checkpoint afterChanges(LockedObject locked, SyncPlan plan, Checkpoint committed) {
    HistorySettings settings = HistorySettings.of(locked.object().settings());
    if (settings == null) {
      locked.problems().close(ProblemKind.SHORTER_HISTORY);
      return tracker(locked).publish(committed);
    }
    HistoryState state = HistoryState.of(committed);
    if (!state.isCaughtUp() || plan.readsWholeObject()) {
      new GoneRows(locked).endVersionsWithoutRows();
    }
    CoverageTracker tracker = tracker(locked);
    Checkpoint caughtUp =
        tracker.afterChanges(
            committed.with(state.caughtUp(true)),
            state.isCaughtUp(),
            plan.readsWholeObject() && plan.fillsEveryColumn());
    return tracker.publish(
        caughtUp.with(new Pruning(settings, seenAt(locked.source())).run(locked, caughtUp)));
  }

  @Override
  public Checkpoint afterAllValuesCompared(Checkpoint checkpoint) {
    Checkpoint.Position position = checkpoint.position();
    return Coverage.of(checkpoint)
        .filter(coverage -> position != null)
        .map(coverage -> checkpoint.with(coverage.compared(requireNonNull(position).runStart())))
        .orElse(checkpoint);
  }

  @Override
  public void beforeReconcile(LockedObject locked) {
    if (isOn(locked.object())) {
      new GoneRows(locked).endVersionsWithoutRows();
    }
  }

  @Override
  public List<PlannedStep> stepsBeforeReads(
      Attempt attempt, ObjectTable table, Checkpoint checkpoint) {
    if (!isOn(attempt.object())) {
      return List.of();
    }
    Versions versions = Versions.of(table);
    versions.use(versioning(attempt, checkpoint, () -> estimatedNow(attempt.source())));
    List<String> statements = versions.alignStatements(/* anew= */ false);
    if (!HistoryState.of(checkpoint).isCaughtUp()) {
      return List.of(
          PlannedStep.of("history", "it starts from the rows that the table has", statements));
    }
    return statements.isEmpty()
        ? List.of()
        : List.of(PlannedStep.of("history", "the versions need the table's columns", statements));
  }

  /** A row that Salesforce has and the table lacks keeps its version. */
  @Override
  public Optional<Faults> verify(VerifyContext context) {
    LockedObject locked = context.locked();
    if (!isOn(locked.object())) {
      return Optional.empty();
    }
    if (locked.stored() == null || !HistoryState.of(locked.stored()).isCaughtUp()) {
      context.leaveOut().accept("the versions", "history starts with the next sync");
      return Optional.empty();
    }
    Versions versions = Versions.of(locked.table());
    if (context.deep()
        && Coverage.of(locked.stored()).filter(Coverage::hasUncomparedRows).isPresent()) {
      // The comparison may have saved the checkpoint since the lock was taken.
      Checkpoint latest = requireNonNull(locked.table().checkpoint());
      locked
          .table()
          .save(latest.with(Coverage.of(latest).orElseThrow().compared(versions.lastEnd())));
    }
    IdSet differing = versions.differingRows();
    IdSet leftOver = versions.withoutRow().notIn(context.inSalesforce());
    long count = differing.count() + leftOver.count();
    if (count == 0) {
      return Optional.empty();
    }
    List<String> toRead = differing.first(context.mostIds());
    return Optional.of(
        new Faults(
            versions.name(),
            count,
            Stream.concat(toRead.stream(), leftOver.first(context.mostIds()).stream()).toList(),
            toRead));
  }
}
