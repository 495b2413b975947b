package io.sfmirror.replication;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Times;
import io.sfmirror.database.Checkpoints;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.RunHistory;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How current each table is, from the database alone. */
public final class Lag {
  /**
   * One table's state.
   *
   * @param lag the time since the last successful sync; null if there has been none
   * @param last null if no run is recorded
   */
  public record Result(
      Outcome outcome,
      @Nullable Watermark watermark,
      @Nullable Instant lastSuccess,
      @Nullable Duration lag,
      RunHistory.@Nullable Last last,
      boolean loading)
      implements Report {}

  private Lag() {}

  public static List<Result> of(Mirror mirror, Choice choice, @Nullable Duration maxLag) {
    Database database = mirror.database();
    try (DatabaseSession session = database.session()) {
      Checkpoints.All stored = new Checkpoints(session).ofExistingTables();
      Map<String, Checkpoint> checkpoints = stored.readable();
      RunHistory history = new RunHistory(session);
      // An object that a pattern chose may have nothing but failures to its name.
      Map<String, String> tried = history.objects(Instant.now().minus(mirror.config().keepRuns()));
      tried
          .keySet()
          .removeIf(
              table -> {
                RunHistory.Last last = checkpoints.containsKey(table) ? null : history.last(table);
                return !stored.unreadable().containsKey(table)
                    && (last == null || !last.status().matches("failed|postponed"));
              });
      List<Selection.Item> items =
          Run.configured(mirror.config(), List.of(), checkpoints, tried, database.names());
      choice.requireAmong(items.stream().map(Selection.Item::name).toList());
      if (items.isEmpty() && maxLag != null) {
        throw new Failure(
            ExitCode.PARTIAL,
            "None of the configured objects has a table yet. Run init, then sync.");
      }
      return items.stream()
          .filter(item -> choice.has(item.name()))
          .map(item -> result(item, item.table(database.names()), stored, history, maxLag))
          .toList();
    }
  }

  private static Result result(
      Selection.Item item,
      String table,
      Checkpoints.All stored,
      RunHistory history,
      @Nullable Duration maxLag) {
    Failure damage = stored.unreadable().get(table);
    if (damage != null) {
      return new Result(
          new Outcome(
              item.name(), table, Status.FAILED, damage.code(), List.of(), damage.getMessage()),
          null,
          null,
          null,
          null,
          false);
    }
    Checkpoint checkpoint = stored.readable().get(table);
    Checkpoint.Position position = checkpoint == null ? null : checkpoint.position();
    Instant synced = position == null ? null : position.syncedAt();
    Duration lag =
        synced == null
            ? null
            : Collections.max(List.of(Duration.ZERO, Duration.between(synced, Instant.now())));
    String late =
        maxLag == null || (lag != null && lag.compareTo(maxLag) <= 0)
            ? null
            : lag == null
                ? "It has never been synced."
                : "Its last successful sync was "
                    + Times.format(lag)
                    + " ago, which exceeds --max-lag.";
    RunHistory.Last latest = history.last(table);
    // A success says nothing about a table that has been dropped or recreated since.
    RunHistory.Last last =
        synced == null && latest != null && latest.error() == null ? null : latest;
    Status status =
        last == null ? Status.SKIPPED : Status.valueOf(last.status().toUpperCase(Locale.ROOT));
    Outcome outcome =
        new Outcome(
            checkpoint != null && checkpoint.object().equalsIgnoreCase(item.name())
                ? checkpoint.object()
                : item.name(),
            table,
            status,
            late == null ? ExitCode.OK : ExitCode.PARTIAL,
            Stream.ofNullable(late).toList(),
            last == null ? null : last.error());
    return new Result(
        outcome,
        position == null ? null : Positions.shown(position),
        synced,
        lag,
        last,
        checkpoint != null && checkpoint.loading() != null);
  }
}
