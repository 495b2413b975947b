package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.command.Verify;
import io.sfmirror.objects.Shard;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.Status;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.text.Plural;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Compare the tables with Salesforce.",
    footer = {"", "Example:", "  sfmirror verify --deep --repair"})
final class VerifyCommand extends ManyObjectsCommand {
  @Option(
      names = "--deep",
      description = "Compare every value, not only Ids and stamps, and check the files.")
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
  ExitCode run(Wiring wiring) {
    SyncRequest request =
        SyncRequest.USUAL.withIf(allowMassDelete, SyncRequest.Flag.ALLOW_MASS_DELETE);
    List<VerifyResult> results =
        new Verify(wiring.preflight(), wiring.runner(), wiring.target())
            .run(filter(Shard.ALL), deep, repair ? request : null);
    return report(wiring, results, VerifyCommand::entry, () -> print(results, wiring));
  }

  private static ObjectNode entry(VerifyResult result) {
    return Documents.entry(
        result.outcome(),
        entry -> {
          entry
              .put("missing", result.missing())
              .put("extra", result.extra())
              .put("different", result.different())
              .put("duplicates", result.duplicates());
          entry.put("versions", result.versions()).put("files", result.files());
          entry.put("pending", result.pending()).put("repaired", result.repaired());
          ObjectNode samples = entry.putObject("samples");
          result.samples().forEach((kind, ids) -> samples.set(kind, Documents.strings(ids)));
          entry.set("fields", Documents.strings(result.fields()));
        });
  }

  private void print(List<VerifyResult> results, Wiring wiring) {
    TextTable table =
        new TextTable(
            text("Object"),
            text("Result"),
            total("Missing"),
            total("Extra"),
            total("Different"),
            total("Pending"));
    for (VerifyResult result : results) {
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
      table.note(
          result.duplicates() == 0
              ? null
              : Plural.of(result.duplicates(), "Id is", "Ids are")
                  + " in the table more than once");
      table.note(
          result.versions() == 0
              ? null
              : Plural.of(result.versions(), "Id has", "Ids have")
                  + " no current version that matches the table");
      table.note(
          result.files() == 0
              ? null
              : Plural.of(result.files(), "file is", "files are")
                  + " missing, damaged or failing to download");
      result.samples().forEach((kind, ids) -> table.note(list(kind + ", such as", ids)));
      table.note(list("differs in", result.fields()));
    }
    table.print(terminal);
    printTimeAndCalls(wiring);
    if (ExitCode.of(results) == ExitCode.DIFFERENT) {
      terminal.out().println("To mend the tables, run again with --repair.");
    }
  }

  private static @Nullable String list(String title, List<String> items) {
    return items.isEmpty() ? null : title + ": " + String.join(", ", items);
  }
}
