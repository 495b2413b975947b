package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.optional;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.command.TableStatus;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.Times;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Note;
import io.sfmirror.report.Status;
import io.sfmirror.target.Inspector;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Show each table's lag, last result and problems, without Salesforce.",
    footer = {"", "Example:", "  sfmirror status --max-lag 1h"})
final class StatusCommand extends ManyObjectsCommand {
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
    super(terminal);
  }

  /** A monitor should not need Salesforce's credentials. */
  @Override
  Config readConfig() {
    return ConfigReader.readWithoutLogin(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<TableStatus> results =
        TableStatus.of(
            wiring.config(),
            wiring.target(),
            filter(Shard.ALL),
            new TableStatus.Limits(maxLag, strict));
    return report(
        wiring,
        results,
        result -> Documents.withProblems(entry(result), result.outcome()),
        () -> print(results));
  }

  @Override
  ExitCode exitCodeForProblems() {
    return strict ? ExitCode.PARTIAL : ExitCode.OK;
  }

  private static String state(TableStatus result) {
    if (result.paused()) {
      return "paused";
    }
    return result.lastRun() != null || result.outcome().status() == Status.FAILED
        ? result.outcome().status().toString()
        : result.loading() ? "loading" : result.lag() == null ? "never" : "ok";
  }

  private static ObjectNode entry(TableStatus result) {
    return Documents.entry(
        result.outcome(),
        entry -> {
          entry
              .put("status", state(result))
              .put("watermark", Objects.toString(result.watermark(), null));
          entry.put("lastSuccess", Objects.toString(result.lastSuccess(), null));
          entry.put(
              "lagSeconds", result.lag() == null ? null : Long.valueOf(result.lag().toSeconds()));
          entry.put(
              "everySeconds",
              result.every() == null ? null : Long.valueOf(result.every().toSeconds()));
          entry.put(
              "lastRun", result.lastRun() == null ? null : result.lastRun().startedAt().toString());
          entry.put("rejected", result.rejected());
          entry.set("acceptedProblems", Documents.problems(result.accepted()));
          entry.set("backfills", Documents.strings(result.backfills()));
          Documents.addUpkeep(entry, result.upkeep());
          if (result.files() != null) {
            Documents.addFiles(entry, result.files());
          }
          if (result.events() != null) {
            addEvents(entry, result.events());
          }
        });
  }

  private static void addEvents(ObjectNode entry, EventStatus events) {
    entry
        .putObject("events")
        .put("state", events.state().toString())
        .put("reason", events.reason())
        .put("received", events.received())
        .put("lastEvent", Objects.toString(events.lastEventAt(), null))
        .put(
            "delaySeconds",
            events.delay() == null ? null : Double.valueOf(events.delay().toMillis() / 1000.0));
  }

  private static @Nullable String describe(@Nullable EventStatus events) {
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

  private static @Nullable String owed(TableStatus result) {
    Upkeep upkeep = result.upkeep();
    String tasks =
        upkeep.owedNames().stream()
            .map(
                name ->
                    name.equals("back-fill") && !result.backfills().isEmpty()
                        ? "back-fill of " + Lists.abridged(result.backfills(), 10)
                        : name)
            .collect(joining(", "));
    String done =
        upkeep.rowsDone() == 0 ? "" : " (" + Plural.of(upkeep.rowsDone(), "row") + " done)";
    return upkeep.isOwed() ? "Upkeep owed: " + tasks + done : null;
  }

  private static @Nullable String owed(@Nullable FileCounts files) {
    return files == null || files.owed() == 0
        ? null
        : "Files owed: "
            + files.owed()
            + (files.failed() == 0 ? "" : ", of which " + files.failed() + " failed");
  }

  private void print(List<TableStatus> results) {
    TextTable table =
        new TextTable(
            text("Object"),
            optional("Table"),
            text("Result"),
            number("Lag"),
            number("Watermark"),
            total("Rejected"));
    for (TableStatus result : results) {
      Inspector.PastRun last = result.lastRun();
      table.add(
          result.outcome().name(),
          result.outcome().table(),
          result.outcome().hasOnlyProblems() ? Note.PROBLEM : state(result),
          result.lag() == null ? null : Times.format(result.lag()),
          result.watermark(),
          result.rejected());
      table.note(
          last == null || last.status() == Status.OK
              ? null
              : "The last run began at " + last.startedAt());
      result
          .outcome()
          .problems()
          .forEach(problem -> table.note("Open since " + problem.since() + ": " + problem.kind()));
      result.accepted().forEach(problem -> table.note("Accepted: " + problem.kind()));
      table.note(owed(result));
      table.note(owed(result.files()));
      table.note(describe(result.events()));
      table.note(
          result.every() == null || result.paused()
              ? null
              : "Under 'run', it is synced every " + Times.format(result.every()));
    }
    table.print(terminal);
    if (results.isEmpty()) {
      terminal
          .out()
          .println("None of the configured objects has a table yet. Run init, then sync.");
    }
  }
}
