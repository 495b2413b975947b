package io.sfmirror.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.command.TableStatus;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.Times;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.Status;
import io.sfmirror.target.Inspector;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Show each table's watermark, lag and last result, without Salesforce.",
    footer = {"", "Example:", "  sfmirror status --max-lag 1h"})
final class StatusCommand extends ConfigCommand {
  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      description = "Exit 5 if a table's last successful sync is older.")
  @Nullable Duration maxLag;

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
        TableStatus.of(wiring.config(), wiring.target(), filter(Shard.ALL), maxLag);
    return report(wiring, results, StatusCommand::entry, () -> print(results));
  }

  private static String state(TableStatus result) {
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
          entry.put("rejected", result.lastRun() == null ? 0 : result.lastRun().rejected());
          Documents.addUpkeep(entry, result.upkeep());
        });
  }

  private static @Nullable String owed(Upkeep upkeep) {
    String done =
        upkeep.rowsDone() == 0
            ? ""
            : String.format(Locale.ROOT, " (%,d rows done)", upkeep.rowsDone());
    return upkeep.isOwed() ? String.join(", ", upkeep.owedNames()) + done : null;
  }

  private void print(List<TableStatus> results) {
    TextTable table =
        new TextTable(
            "Object",
            "Table",
            "Watermark",
            ">Lag",
            "Last run",
            "Result",
            ">Rejected",
            "Upkeep owed",
            ">Every");
    for (TableStatus result : results) {
      Inspector.PastRun last = result.lastRun();
      table.add(
          result.outcome().name(),
          result.outcome().table(),
          result.watermark(),
          result.lag() == null ? null : Times.format(result.lag()),
          last == null ? null : last.startedAt(),
          state(result),
          last == null ? null : last.rejected(),
          owed(result.upkeep()),
          result.every() == null ? null : Times.format(result.every()));
    }
    table.print(terminal.out());
    if (results.isEmpty()) {
      terminal
          .out()
          .println("None of the configured objects has a table yet. Run init, then sync.");
    }
  }
}
