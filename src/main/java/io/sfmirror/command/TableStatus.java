package io.sfmirror.command;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Config;
import io.sfmirror.config.Times;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.database.state.RunsTable.PastRun;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.plan.Backfills;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.FeatureReports.StatusDetail;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one table's syncs have gone, from the database alone.
 *
 * @param outcome has the open problems
 * @param accepted the problems that someone has accepted, or that the config does
 * @param lag the time since the last successful sync; null if there has been none
 * @param every the time that the scheduler now leaves between runs; null for every cycle
 * @param lastRun null if no run is recorded
 * @param rejected how many rejects are waiting
 * @param backfills the columns that wait for a back-fill
 * @param details what the features say of the table
 */
public record TableStatus(
    Outcome outcome,
    List<Problem> accepted,
    @Nullable Watermark watermark,
    @Nullable Instant lastSuccess,
    @Nullable Duration lag,
    @Nullable Duration every,
    @Nullable PastRun lastRun,
    long rejected,
    boolean loading,
    boolean paused,
    Upkeep upkeep,
    List<String> backfills,
    List<StatusDetail> details)
    implements Report {
  /**
   * What makes the command fail.
   *
   * @param strict whether a failed last run does
   */
  public record Limits(@Nullable Duration maxLag, boolean strict) {
    public static final Limits NONE = new Limits(null, false);
  }

  public <T extends StatusDetail> Optional<T> detail(Class<T> type) {
    return details.stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  public static List<TableStatus> of(
      Config config, Target target, List<Feature> features, ObjectFilter filter, Limits limits) {
    try (Inspector inspector = target.inspect()) {
      Checkpoints checkpoints = inspector.checkpoints();
      List<ConfiguredObject> configured =
          ObjectList.resolve(
              config, List.of(), knownObjects(inspector, checkpoints, config), target.names());
      filter.requireAmong(configured.stream().map(ConfiguredObject::name).toList());
      if (configured.isEmpty() && limits.maxLag != null) {
        throw new Failure(
            Code.OVERDUE,
            "None of the configured objects has a table yet.",
            "Run init, then sync.");
      }
      Map<String, Long> rejects = inspector.rejectCounts();
      Map<String, List<StatusDetail>> details = new HashMap<>();
      features.forEach(
          feature ->
              feature
                  .status(configured, checkpoints, inspector.catalog())
                  .forEach(
                      (table, detail) ->
                          details.computeIfAbsent(table, absent -> new ArrayList<>()).add(detail)));
      return configured.stream()
          .filter(object -> filter.has(object.name()))
          .map(
              object ->
                  of(
                      object,
                      checkpoints,
                      inspector.lastRun(object.table()),
                      rejects.getOrDefault(object.table(), 0L),
                      details.getOrDefault(object.table(), List.of()),
                      target.names(),
                      object.settings().enabled() ? limits : Limits.NONE))
          .toList();
    }
  }

  /**
   * By table name. Without Salesforce, this is all that a pattern can be matched against. It
   * includes objects that have only ever failed.
   */
  private static Map<String, String> knownObjects(
      Inspector inspector, Checkpoints checkpoints, Config config) {
    Map<String, String> objects = new HashMap<>(checkpoints.objectsByTable());
    inspector
        .objectsRunSince(Instant.now().minus(config.keepRuns().all()))
        .forEach(
            (table, object) -> {
              if (!objects.containsKey(table)
                  && (checkpoints.unreadable().containsKey(table)
                      || hasFailed(inspector.lastRun(table)))) {
                objects.put(table, object);
              }
            });
    return objects;
  }

  private static boolean hasFailed(@Nullable PastRun run) {
    return run != null && (run.status() == Status.FAILED || run.status() == Status.POSTPONED);
  }

  private static TableStatus of(
      ConfiguredObject object,
      Checkpoints checkpoints,
      @Nullable PastRun recorded,
      long rejected,
      List<StatusDetail> details,
      Names names,
      Limits limits) {
    Duration maxLag = limits.maxLag;
    boolean paused = !object.settings().enabled();
    Failure unreadable = checkpoints.unreadable().get(object.table());
    if (unreadable != null) {
      return ofUnreadable(object, unreadable, rejected);
    }
    Checkpoint checkpoint = checkpoints.readable().get(object.table());
    Position position = checkpoints.position(object.table());
    Instant synced = position == null ? null : position.syncedAt();
    Duration lag =
        synced == null
            ? null
            : Collections.max(List.of(Duration.ZERO, Duration.between(synced, Instant.now())));
    Upkeep upkeep = checkpoint == null ? Upkeep.NONE : checkpoint.upkeep();
    Duration every = checkpoints.interval(object);
    // The user cannot know what auto has chosen, and so cannot allow for it in --max-lag.
    Duration allowance = object.settings().every().auto() && every != null ? every : Duration.ZERO;
    List<String> overdue =
        Stream.concat(
                overdue(lag, maxLag, allowance).stream(), failingTooLong(upkeep, maxLag).stream())
            .toList();

    // A success says nothing about a table that has been dropped or recreated since.
    PastRun last = synced == null && recorded != null && recorded.error() == null ? null : recorded;
    // The checkpoint has the name as Salesforce spells it.
    String name =
        checkpoint != null && checkpoint.object().equalsIgnoreCase(object.name())
            ? checkpoint.object()
            : object.name();
    List<String> warnings = new ArrayList<>(overdue);
    details.forEach(detail -> Optional.ofNullable(detail.warning()).ifPresent(warnings::add));
    Code code = overdue.isEmpty() ? null : Code.OVERDUE;
    if (limits.strict && last != null && last.status() == Status.FAILED) {
      code = Code.LAST_RUN_FAILED;
    }
    return new TableStatus(
        new Outcome(
            name,
            object.table(),
            last == null ? Status.SKIPPED : last.status(),
            code,
            warnings,
            last == null || paused ? null : last.error(),
            checkpoints.openProblemsOf(object)),
        checkpoints.problemsOf(object.table()).stream().filter(object.settings()::accepts).toList(),
        position == null ? null : WatermarkRule.shownFor(position),
        synced,
        lag,
        every,
        last,
        rejected,
        checkpoint != null && checkpoint.loading() != null,
        paused,
        upkeep,
        checkpoint == null ? List.of() : backfills(checkpoint, names),
        details);
  }

  private static TableStatus ofUnreadable(ConfiguredObject object, Failure why, long rejected) {
    Outcome outcome =
        new Outcome(
            object.name(), object.table(), Status.FAILED, why.code(), List.of(), why.getMessage());
    return new TableStatus(
        outcome,
        List.of(),
        null,
        null,
        null,
        null,
        null,
        rejected,
        false,
        !object.settings().enabled(),
        Upkeep.NONE,
        List.of(),
        List.of());
  }

  private static List<String> backfills(Checkpoint checkpoint, Names names) {
    ColumnNames columns = ColumnNames.remembered(names, List.of(), checkpoint);
    Upkeep upkeep = checkpoint.upkeep();
    return upkeep.has(Upkeep.Kind.BACKFILL) || upkeep.isUnfinished(Upkeep.Kind.BACKFILL)
        ? Backfills.awaitingBackfill(checkpoint).stream().map(columns::of).toList()
        : List.of();
  }

  private static List<String> overdue(
      @Nullable Duration lag, @Nullable Duration maxLag, Duration allowance) {
    if (maxLag == null || (lag != null && lag.compareTo(maxLag.plus(allowance)) <= 0)) {
      return List.of();
    }
    return List.of(
        lag == null
            ? "It has never been synced."
            : "Its last successful sync was "
                + Times.format(lag)
                + " ago, which exceeds --max-lag"
                + (allowance.isZero()
                    ? "."
                    : " plus the " + Times.format(allowance) + " that 'every: auto' now waits."));
  }

  /** Changes keep arriving while upkeep fails, so the lag alone would hide it. */
  private static List<String> failingTooLong(Upkeep upkeep, @Nullable Duration maxLag) {
    Upkeep.Failed failure = upkeep.failure();
    Duration failing =
        failure == null ? Duration.ZERO : Duration.between(failure.since(), Instant.now());
    return maxLag != null && failing.compareTo(maxLag) > 0
        ? List.of(
            "Its upkeep has been failing for "
                + Times.format(failing)
                + ", which exceeds --max-lag.")
        : List.of();
  }
}
