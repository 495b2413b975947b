package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.config.Config;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Note;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.secret.Secrets;
import io.sfmirror.text.Plural;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Merge what has changed in Salesforce into the tables.",
    footer = {"", "Example:", "  sfmirror sync --objects Account,Contact --json"})
final class SyncCommand extends ManyObjectsCommand {
  @Option(names = "--create-missing", description = "Create tables that do not exist yet.")
  boolean createMissing;

  @Option(names = "--full", description = "Read everything, and treat absent rows as deleted.")
  boolean full;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Read from this time on; UTC unless it has an offset.")
  @Nullable Instant since;

  @Option(
      names = "--id",
      paramLabel = "ID,...",
      description = "Also read these records again. --objects must name one object.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--dry-run",
      description = "Print what a run would read and why, and its SQL. Write nothing.")
  boolean dryRun;

  @Option(names = "--keep-work-tables", description = "Leave the work tables until the next run.")
  boolean keepWorkTables;

  @Option(names = "--reconcile", description = "Compare all Ids and stamps with Salesforce now.")
  boolean reconcile;

  @Option(names = "--refresh-formulas", description = "Read formula fields again now.")
  boolean refreshFormulas;

  @Option(
      names = "--allow-mass-delete",
      description = "Let deletes go ahead that would be held, in this run.")
  boolean allowMassDelete;

  @Option(
      names = "--accept-org",
      paramLabel = "ID",
      description = "Reload from this org, after a sandbox refresh.")
  @Nullable String acceptOrg;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description = "Do share I (from 0) of N of the objects.")
  Shard shard = Shard.ALL;

  SyncCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  ExitCode run(Wiring wiring) {
    refuseBoth(full, since != null, "--full and --since");
    SyncRequest request =
        new SyncRequest(Set.of(), since, acceptOrg, List.of())
            .withIf(createMissing, SyncRequest.Flag.CREATE_MISSING)
            .withIf(full, SyncRequest.Flag.FULL)
            .withIf(keepWorkTables, SyncRequest.Flag.KEEP_WORK_TABLES)
            .withIf(reconcile, SyncRequest.Flag.RECONCILE)
            .withIf(refreshFormulas, SyncRequest.Flag.REFRESH_FORMULAS)
            .withIf(allowMassDelete, SyncRequest.Flag.ALLOW_MASS_DELETE);
    SyncRequest withIds = ids.isEmpty() ? request : readingAgain(request, wiring.config());
    List<SyncResult> results =
        dryRun
            ? wiring.sync().dryRun(filter(shard), withIds)
            : wiring.sync().run(filter(shard), withIds);
    Output<SyncResult> output = output(dryRun, terminal.secrets());
    if (dryRun) {
      return report(wiring, results, output, () -> printPlans(results));
    }
    return report(
        wiring,
        results,
        output,
        () -> {
          output.print(results, terminal);
          printTimeAndCalls(wiring);
        });
  }

  /** Salesforce's version of these records wins, whatever stamps the table has for them. */
  private SyncRequest readingAgain(SyncRequest request, Config config) {
    List<NamePattern> named = filter(shard).only();
    if (named.size() != 1 || named.get(0).isWildcard()) {
      throw Failure.usage(
          "--id is for the records of one object.",
          "Name it, as in: sync --objects Account --id 001D000000IqhSL");
    }
    ObjectEntry entry = config.entryFor(named.get(0).toString());
    if (entry != null && !entry.settings().enabled()) {
      throw Failure.usage(
          named.get(0) + " is paused, so --id would read nothing.",
          "Remove its 'enabled: false' first.");
    }
    return request
        .withIds(ids(ids))
        .with(SyncRequest.Flag.OVERWRITE_NEWER, SyncRequest.Flag.DOWNLOAD_AGAIN);
  }

  private void printPlans(List<SyncResult> results) {
    PrintWriter out = terminal.out();
    for (SyncResult result : results) {
      if (result.outcome().status() == Status.OK) {
        String window =
            result.windowStart() == null ? "everything" : "from " + result.windowStart();
        Outcome object = result.outcome();
        out.println("-- " + object.name() + " into " + object.table() + ", window: " + window);
        for (int i = 0; i < result.plan().size(); i++) {
          printStep(out, i + 1, result.plan().get(i));
        }
        out.println();
      }
    }
  }

  private void printStep(PrintWriter out, int number, PlannedStep step) {
    out.println("-- " + number + ". " + step.name() + ": " + step.reason());
    if (step.soql() != null) {
      // A 'where' may span lines, and each has to stay a comment.
      out.println("-- SOQL: " + terminal.secrets().redact(step.soql()).replace("\n", "\n--   "));
    }
    if (step.rows() != null) {
      out.println(
          "-- Rows: " + step.rows() + (step.rows() == 0 ? ", so this query is not sent" : ""));
    }
    step.sql().forEach(statement -> out.println(statement + ";"));
  }

  /** A dry run finds only some of the problems, and reports those as warnings. */
  static Output<SyncResult> output(boolean dryRun, Secrets secrets) {
    Output<FileCounts> files =
        new Output<FileCounts>().and(Documents.FILES).json("downloaded", FileCounts::downloaded);
    return new Output<SyncResult>()
        .and(Documents.NAME)
        .json("table", result -> result.outcome().table())
        .field(
            "status",
            text("Status"),
            result ->
                dryRun
                    ? result.outcome().status()
                    : Documents.status(result.outcome(), result.outcome().status()),
            result -> result.outcome().hasOnlyProblems() ? Note.PROBLEM : result.outcome().status())
        .field("extracted", total("Read"), result -> result.counts().extracted())
        .field("inserted", total("Inserted"), result -> result.counts().inserted())
        .field("updated", total("Updated"), result -> result.counts().updated())
        .field("deleted", total("Deleted"), result -> result.counts().deleted())
        .field("rejected", total("Rejected"), result -> result.counts().rejected())
        .column(number("Time"), result -> time(result.elapsed()))
        .json("windowStart", SyncResult::windowStart)
        .json("watermark", SyncResult::watermark)
        .jsonIfPresent("upkeep", result -> Documents.upkeep(result.upkeep()))
        .jsonIfPresent("files", result -> files.entryOrNull(result.files()))
        .note(result -> describe(result.files()))
        .jsonFields(result -> result.plan().isEmpty() ? null : plan(secrets).entry(result.plan()))
        .and(dryRun ? Documents.WARNINGS_AND_ERROR : Documents.WARNINGS_ERROR_AND_PROBLEMS);
  }

  private static @Nullable String describe(@Nullable FileCounts files) {
    return files == null || files.equals(FileCounts.NONE)
        ? null
        : Plural.of(files.downloaded(), "file") + " downloaded, " + files.pending() + " owed";
  }

  private static Output<List<PlannedStep>> plan(Secrets secrets) {
    // A 'where' may come from a secret file.
    Output.Value<PlannedStep> soql =
        step -> step.soql() == null ? null : secrets.redact(step.soql());
    Output<PlannedStep> steps =
        new Output<PlannedStep>()
            .json("step", PlannedStep::name)
            .json("reason", PlannedStep::reason)
            .json("soql", soql)
            .json("rows", PlannedStep::rows)
            .json("sql", PlannedStep::sql);
    return new Output<List<PlannedStep>>()
        .json(
            "statements",
            plan ->
                plan.stream()
                    .flatMap(
                        step ->
                            Stream.concat(Stream.ofNullable(soql.of(step)), step.sql().stream()))
                    .toList())
        .json("plan", steps::entries);
  }
}
