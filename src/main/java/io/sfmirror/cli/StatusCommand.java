package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.optional;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;
import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.command.TableStatus;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.config.Times;
import io.sfmirror.events.EventStatus;
import io.sfmirror.files.FilesFeature;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Note;
import io.sfmirror.report.Status;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Show each table's lag, last result and problems, without Salesforce.",
    footer = {"", "Example:", "  sfmirror status --max-lag 1h"})
final class StatusCommand extends ManyObjectsCommand {
  private static final Output<EventStatus> EVENTS =
      new Output<EventStatus>()
          .json("state", EventStatus::state)
          .json("reason", EventStatus::reason)
          .json("received", EventStatus::received)
          .json("lastEvent", EventStatus::lastEventAt)
          .json(
              "delaySeconds",
              events -> events.delay() == null ? null : events.delay().toMillis() / 1000.0);

  private static final Output<TableStatus> OUTPUT =
      new Output<TableStatus>()
          .and(Documents.NAME)
          .field("table", optional("Table"), table -> table.outcome().table())
          .field(
              "status",
              text("Result"),
              table -> Documents.status(table.outcome(), state(table)),
              table -> table.outcome().hasOnlyProblems() ? Note.PROBLEM : state(table))
          .column(number("Lag"), table -> table.lag() == null ? null : Times.format(table.lag()))
          .field("watermark", number("Watermark"), TableStatus::watermark)
          .json("lastSuccess", TableStatus::lastSuccess)
          .json("lagSeconds", table -> table.lag() == null ? null : table.lag().toSeconds())
          .json("everySeconds", table -> table.every() == null ? null : table.every().toSeconds())
          .json("lastRun", table -> table.lastRun() == null ? null : table.lastRun().startedAt())
          .note(StatusCommand::describeLastRun)
          .field("rejected", total("Rejected"), TableStatus::rejected)
          .notes(
              table ->
                  table.outcome().problems().stream()
                      .map(problem -> "Open since " + problem.since() + ": " + problem.kind()))
          .json("acceptedProblems", table -> Documents.PROBLEM.entries(table.accepted()))
          .notes(table -> table.accepted().stream().map(problem -> "Accepted: " + problem.kind()))
          .json("backfills", TableStatus::backfills)
          .jsonIfPresent("upkeep", table -> Documents.upkeep(table.upkeep()))
          .note(StatusCommand::describeUpkeep)
          .jsonIfPresent("files", table -> Documents.FILES.entryOrNull(filesOf(table)))
          .note(table -> describeFiles(filesOf(table)))
          .jsonIfPresent("events", table -> EVENTS.entryOrNull(eventsOf(table)))
          .note(table -> describeEvents(eventsOf(table)))
          .note(StatusCommand::describePace)
          .and(Documents.WARNINGS_ERROR_AND_PROBLEMS);

  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      description = "Exit 5 if a table's last successful sync is older.")
  @Nullable Duration maxLag;

  @Option(
      names = "--strict",
      description = "Exit 5 for an open problem, or a last run that failed.")
  boolean strict;

  StatusCommand(Terminal terminal) {
    // A monitor should not need Salesforce's credentials.
    super(terminal, Unneeded.LOGIN);
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<TableStatus> results =
        TableStatus.of(
            wiring.config(),
            wiring.target(),
            wiring.features(),
            filter(Shard.ALL),
            new TableStatus.Limits(maxLag, strict));
    return report(wiring, results, OUTPUT, () -> print(results));
  }

  @Override
  ExitCode exitCodeForProblems() {
    return strict ? ExitCode.PARTIAL : ExitCode.OK;
  }

  private static String state(TableStatus result) {
    if (result.paused()) {
      return "paused";
    }
    if (result.lastRun() != null || result.outcome().status() == Status.FAILED) {
      return result.outcome().status().toString();
    }
    if (result.loading()) {
      return "loading";
    }
    return result.lag() == null ? "never" : "ok";
  }

  private static @Nullable String describeEvents(@Nullable EventStatus events) {
    if (events == null) {
      return null;
    }
    return "Change events: "
        + events.state()
        + ", "
        + events.received()
        + " received"
        + (events.lastEventAt() == null ? "" : ", the last at " + events.lastEventAt())
        + (events.delay() == null
            ? ""
            : "; the latest read took up to " + time(events.delay()) + " from commit to table");
  }

  private static @Nullable String describeUpkeep(TableStatus result) {
    Upkeep upkeep = result.upkeep();
    String tasks =
        upkeep.pendingNames().stream()
            .map(
                name ->
                    name.equals("back-fill") && !result.backfills().isEmpty()
                        ? "back-fill of " + Lists.abridged(result.backfills(), 10)
                        : name)
            .collect(joining(", "));
    String done =
        upkeep.rowsDone() == 0 ? "" : " (" + Plural.of(upkeep.rowsDone(), "row") + " done)";
    return upkeep.isPending() ? "Upkeep owed: " + tasks + done : null;
  }

  private static @Nullable String describeFiles(@Nullable FileCounts files) {
    return files == null || files.pending() == 0
        ? null
        : "Files owed: "
            + files.pending()
            + (files.failed() == 0 ? "" : ", of which " + files.failed() + " failed");
  }

  private static @Nullable String describeLastRun(TableStatus table) {
    return table.lastRun() == null || table.lastRun().status() == Status.OK
        ? null
        : "The last run began at " + table.lastRun().startedAt();
  }

  private static @Nullable String describePace(TableStatus table) {
    return table.every() == null || table.paused()
        ? null
        : "Under 'run', it is synced every " + Times.format(table.every());
  }

  private void print(List<TableStatus> results) {
    OUTPUT.print(results, terminal);
    if (results.isEmpty()) {
      terminal.println("None of the configured objects has a table yet. Run init, then sync.");
    }
  }

  /** Null unless the table has files. */
  private static @Nullable FileCounts filesOf(TableStatus table) {
    return table
        .detail(FilesFeature.QueueStatus.class)
        .map(FilesFeature.QueueStatus::counts)
        .orElse(null);
  }

  /** Null unless the object has {@code events: true}. */
  private static @Nullable EventStatus eventsOf(TableStatus table) {
    return table.detail(EventStatus.class).orElse(null);
  }
}
