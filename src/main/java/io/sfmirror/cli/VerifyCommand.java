package io.sfmirror.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.replication.Mirror;
import io.sfmirror.replication.Shard;
import io.sfmirror.replication.SyncOptions;
import io.sfmirror.replication.Verify;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Compare the tables with Salesforce.",
    footer = {"", "Example:", "  sfmirror verify --deep --repair"})
final class VerifyCommand extends ConfigCommand {
  @Option(names = "--deep", description = "Compare every value, not only Ids and stamps.")
  boolean deep;

  @Option(names = "--repair", description = "Mend what differs.")
  boolean repair;

  @Option(
      names = "--allow-mass-delete",
      description = "Let a repair delete rows even if many vanished without a trace.")
  boolean allowMassDelete;

  VerifyCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  ExitCode run(Mirror mirror) {
    SyncOptions mending =
        allowMassDelete ? SyncOptions.of(SyncOptions.Flag.ALLOW_MASS_DELETE) : SyncOptions.of();
    List<Verify.Result> results =
        Verify.run(mirror, choice(Shard.ALL), deep, repair ? mending : null);
    return report(mirror, results, VerifyCommand::entry, () -> print(results));
  }

  private static ObjectNode entry(Verify.Result result) {
    return Documents.entry(
        result.outcome(),
        entry -> {
          entry
              .put("missing", result.missing())
              .put("extra", result.extra())
              .put("different", result.different());
          entry.put("pending", result.pending()).put("repaired", result.repaired());
          ObjectNode samples = entry.putObject("samples");
          result.samples().forEach((kind, ids) -> samples.set(kind, Documents.strings(ids)));
          entry.set("fields", Documents.strings(result.fields()));
        });
  }

  private void print(List<Verify.Result> results) {
    TextTable table =
        new TextTable("Object", "Result", ">Missing", ">Extra", ">Different", ">Pending");
    for (Verify.Result result : results) {
      Status status = result.outcome().status();
      Object verdict =
          status != Status.OK
              ? status
              : result.repaired() ? "repaired" : result.differences() > 0 ? "differs" : "equal";
      table.add(
          result.outcome().name(),
          verdict,
          result.missing(),
          result.extra(),
          result.different(),
          result.pending());
    }
    table.print(terminal.out());
    for (Verify.Result result : results) {
      result.samples().forEach((kind, ids) -> printList(result, kind + ", such as", ids));
      printList(result, "differs in", result.fields());
    }
    if (Report.exitCode(results) == ExitCode.DIFFERENT) {
      terminal.out().println("To mend the tables, run again with --repair.");
    }
  }

  private void printList(Verify.Result result, String title, List<String> items) {
    if (!items.isEmpty()) {
      terminal
          .out()
          .println(result.outcome().name() + " " + title + ": " + String.join(", ", items));
    }
  }
}
