package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.command.Init;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.ExitCode;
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
        new Init(wiring.runner()).run(filter(Shard.ALL), existing(), dryRun);
    return report(wiring, results, output(), () -> print(results, wiring));
  }

  private Init.Existing existing() {
    if (drop) {
      return dropHistory ? Init.Existing.DROP_WITH_HISTORY : Init.Existing.DROP;
    }
    return ifNotExists ? Init.Existing.KEEP : Init.Existing.REFUSE;
  }

  private void print(List<Init.Result> results, Wiring wiring) {
    if (dryRun) {
      results.forEach(
          result -> result.statements().forEach(statement -> terminal.println(statement + ";")));
      return;
    }
    output().print(results, terminal);
    printTimeAndCalls(wiring);
  }

  private Output<Init.Result> output() {
    return new Output<Init.Result>()
        .and(Documents.NAME)
        .field(
            "table",
            text("Table"),
            result -> result.outcome().table(),
            result -> isDone(result) ? result.outcome().table() : null)
        .json("status", result -> result.outcome().status())
        .field(
            "action",
            text("Result"),
            Init.Result::action,
            result -> isDone(result) ? result.action() : result.outcome().status())
        .field(
            "fields",
            total("Fields"),
            Init.Result::columns,
            result -> isDone(result) ? result.columns() : null)
        .jsonIfPresent("statements", result -> dryRun ? result.statements() : null)
        .and(Documents.WARNINGS_AND_ERROR);
  }

  private static boolean isDone(Init.Result result) {
    return result.outcome().status() == Status.OK;
  }
}
