package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.command.Verify;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.Status;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.sync.ObjectVerify;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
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
      description = "Let a repair's deletes go ahead where they would be held.")
  boolean allowMassDelete;

  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      description = "For how long after a sync changes count as pending (default: 2d).")
  @Nullable Duration maxLag;

  VerifyCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  ExitCode run(Wiring wiring) {
    SyncRequest request =
        SyncRequest.USUAL.withIf(allowMassDelete, SyncRequest.Flag.ALLOW_MASS_DELETE);
    List<VerifyResult> results =
        new Verify(wiring.preflight(), wiring.runner(), wiring.target())
            .run(
                filter(Shard.ALL), new ObjectVerify.Options(deep, maxLag), repair ? request : null);
    return report(wiring, results, VerifyCommand::entry, () -> print(results, wiring));
  }

  @Override
  ExitCode exitCodeForProblems() {
    return ExitCode.DIFFERENT;
  }

  private static ObjectNode entry(VerifyResult result) {
    ObjectNode entry = Documents.withProblems(counts(result), result.outcome());
    // Computed fields can differ without a problem being opened.
    if (result.outcome().code() == Failure.Code.ROWS_DIFFER
        && result.outcome().problems().isEmpty()) {
      entry
          .put("status", Status.FAILED.toString())
          .put("error", "The table differs from Salesforce.");
    }
    VerifyResult.Evidence evidence = result.evidence();
    if (evidence != null) {
      entry
          .put("orgId", evidence.orgId())
          .put("comparedAt", Watermark.of(evidence.comparedAt()).toString())
          .put("rows", evidence.rows());
      entry.set("columns", Documents.strings(evidence.columns()));
      ArrayNode leftOut = entry.putArray("leftOut");
      evidence
          .leftOut()
          .forEach(item -> leftOut.addObject().put("what", item.what()).put("why", item.why()));
    }
    return entry;
  }

  private static ObjectNode counts(VerifyResult result) {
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
            total("Rows"),
            number("Columns"),
            total("Missing"),
            total("Extra"),
            total("Different"),
            total("Pending"));
    for (VerifyResult result : results) {
      VerifyResult.Evidence evidence = result.evidence();
      table.add(
          result.outcome().name(),
          result.verdict(),
          evidence == null ? 0L : evidence.rows(),
          evidence == null ? null : Integer.valueOf(evidence.columns().size()),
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
      if (evidence != null) {
        evidence.leftOut().forEach(item -> table.note("left out: " + item));
      }
    }
    table.print(terminal);
    results.stream()
        .flatMap(result -> Stream.ofNullable(result.evidence()))
        .findFirst()
        .ifPresent(
            evidence ->
                terminal
                    .out()
                    .println(
                        "Compared with org %s as of %s."
                            .formatted(
                                evidence.orgId(),
                                evidence.comparedAt().truncatedTo(ChronoUnit.SECONDS))));
    printTimeAndCalls(wiring);
    if (results.stream().anyMatch(result -> result.outcome().code() == Failure.Code.ROWS_DIFFER)) {
      terminal.out().println("To mend the tables, run again with --repair.");
    }
  }

  private static @Nullable String list(String title, List<String> items) {
    return items.isEmpty() ? null : title + ": " + String.join(", ", items);
  }
}
