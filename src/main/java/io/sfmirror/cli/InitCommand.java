package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.command.Init;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Create an empty table for each object.",
    footer = {"", "Example:", "  sfmirror init --if-not-exists"})
final class InitCommand extends ManyObjectsCommand {
  @Option(names = "--if-not-exists", description = "Create only the tables that are missing.")
  boolean ifNotExists;

  @Option(names = "--drop", description = "Drop and recreate the tables that sfmirror created.")
  boolean drop;

  @Option(names = "--drop-history", description = "With --drop: drop the tables of versions too.")
  boolean dropHistory;

  @Option(names = "--dry-run", description = "Print the DDL and change nothing.")
  boolean dryRun;

  InitCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  ExitCode run(Wiring wiring) {
    refuseBoth(ifNotExists, drop, "--if-not-exists and --drop");
    if (dropHistory && !drop) {
      throw Failure.usage(
          "--drop-history goes with --drop.", "To be rid of old versions alone, set keepHistory.");
    }

    List<Init.Result> results =
        new Init(wiring.preflight(), wiring.runner(), wiring.target())
            .run(filter(Shard.ALL), existing(), dryRun);
    return report(wiring, results, this::entry, () -> print(results, wiring));
  }

  private Init.Existing existing() {
    if (drop) {
      return dropHistory ? Init.Existing.DROP_WITH_HISTORY : Init.Existing.DROP;
    }
    return ifNotExists ? Init.Existing.KEEP : Init.Existing.REFUSE;
  }

  private ObjectNode entry(Init.Result result) {
    return Documents.entry(
        result.outcome(),
        entry -> {
          entry.put("action", result.action()).put("fields", result.columns());
          if (dryRun) {
            entry.set("statements", Documents.strings(result.statements()));
          }
        });
  }

  private void print(List<Init.Result> results, Wiring wiring) {
    if (dryRun) {
      results.forEach(
          result ->
              result.statements().forEach(statement -> terminal.out().println(statement + ";")));
      return;
    }
    TextTable table = new TextTable(text("Object"), text("Table"), text("Result"), total("Fields"));
    for (Init.Result result : results) {
      Outcome outcome = result.outcome();
      boolean done = outcome.status() == Status.OK;
      table.add(
          outcome.name(),
          done ? outcome.table() : null,
          done ? result.action() : outcome.status(),
          done ? result.columns() : null);
    }
    table.print(terminal);
    printTimeAndCalls(wiring);
  }
}
