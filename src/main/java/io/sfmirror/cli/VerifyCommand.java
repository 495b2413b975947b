package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.report.VerifyResult.Evidence;
import io.sfmirror.report.VerifyResult.LeftOut;
import io.sfmirror.text.Plural;
import io.sfmirror.verify.ObjectVerify;
import io.sfmirror.verify.Verify;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Compare the tables with Salesforce.",
    footer = {"", "Example:", "  sfmirror verify --deep --repair"})
final class VerifyCommand extends ManyObjectsCommand {
  private static final Output<LeftOut> LEFT_OUT =
      new Output<LeftOut>().json("what", LeftOut::what).json("why", LeftOut::why);

  private static final Output<Evidence> EVIDENCE =
      new Output<Evidence>()
          .json("orgId", Evidence::orgId)
          .json("comparedAt", evidence -> Watermark.of(evidence.comparedAt()))
          .json("rows", Evidence::rows)
          .json("columns", Evidence::columns)
          .json("leftOut", evidence -> LEFT_OUT.entries(evidence.leftOut()));

  private static final Output<VerifyResult> OUTPUT =
      new Output<VerifyResult>()
          .and(Documents.NAME)
          .json("table", result -> result.outcome().table())
          .field(
              "status",
              text("Result"),
              result -> Documents.status(result.outcome(), result.outcome().status()),
              VerifyResult::verdict)
          .column(
              total("Rows"), result -> result.evidence() == null ? 0L : result.evidence().rows())
          .column(
              number("Columns"),
              result -> result.evidence() == null ? null : result.evidence().columns().size())
          .field("missing", total("Missing"), VerifyResult::missing)
          .field("extra", total("Extra"), VerifyResult::extra)
          .field("different", total("Different"), VerifyResult::different)
          .json("duplicates", VerifyResult::duplicates)
          .note(
              result ->
                  count(result.duplicates(), "Id is", "Ids are", "in the table more than once"))
          .json("versions", VerifyResult::versions)
          .note(
              result ->
                  count(
                      result.versions(),
                      "Id has",
                      "Ids have",
                      "no current version that matches the table"))
          .json("files", VerifyResult::files)
          .note(
              result ->
                  count(
                      result.files(),
                      "file is",
                      "files are",
                      "missing, damaged or failing to download"))
          .field("pending", total("Pending"), VerifyResult::pending)
          .json("repaired", VerifyResult::repaired)
          .json("samples", VerifyResult::samples)
          .notes(
              result ->
                  result.samples().entrySet().stream()
                      .flatMap(ids -> list(ids.getKey() + ", such as", ids.getValue())))
          .json("fields", VerifyResult::fields)
          .notes(result -> list("differs in", result.fields()))
          .and(Documents.WARNINGS_ERROR_AND_PROBLEMS)
          .jsonFields(result -> failureWithoutProblem(result.outcome()))
          .jsonFields(result -> EVIDENCE.entryOrNull(result.evidence()))
          .notes(
              result ->
                  Stream.ofNullable(result.evidence())
                      .flatMap(evidence -> evidence.leftOut().stream())
                      .map(item -> "left out: " + item));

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
        new Verify(wiring.runner())
            .run(
                filter(Shard.ALL), new ObjectVerify.Options(deep, maxLag), repair ? request : null);
    return report(wiring, results, OUTPUT, () -> print(results, wiring));
  }

  @Override
  ExitCode exitCodeForProblems() {
    return ExitCode.DIFFERENT;
  }

  private void print(List<VerifyResult> results, Wiring wiring) {
    OUTPUT.print(results, terminal);
    results.stream()
        .flatMap(result -> Stream.ofNullable(result.evidence()))
        .findFirst()
        .ifPresent(
            evidence ->
                terminal.println(
                    "Compared with org %s as of %s."
                        .formatted(
                            evidence.orgId(),
                            evidence.comparedAt().truncatedTo(ChronoUnit.SECONDS))));
    printTimeAndCalls(wiring);
    if (results.stream().anyMatch(result -> result.outcome().code() == Failure.Code.ROWS_DIFFER)) {
      terminal.println("To mend the tables, run again with --repair.");
    }
  }

  /**
   * Computed fields can differ without a problem being opened. The entry says "failed" all the
   * same.
   */
  private static Map<String, Object> failureWithoutProblem(Outcome outcome) {
    return outcome.code() == Failure.Code.ROWS_DIFFER && outcome.problems().isEmpty()
        ? Map.of("status", Status.FAILED, "error", "The table differs from Salesforce.")
        : Map.of();
  }

  private static @Nullable String count(long count, String one, String many, String rest) {
    return count == 0 ? null : Plural.of(count, one, many) + " " + rest;
  }

  private static Stream<String> list(String title, List<String> items) {
    return items.isEmpty() ? Stream.empty() : Stream.of(title + ": " + String.join(", ", items));
  }
}
