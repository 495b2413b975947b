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
import io.sfmirror.report.Counts;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Note;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.text.Plural;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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
    return report(
        wiring,
        results,
        result ->
            dryRun
                ? Documents.withoutProblems(result, terminal.secrets())
                : Documents.entry(result, terminal.secrets()),
        dryRun ? () -> printPlans(results) : () -> print(results, wiring));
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

  private void print(List<SyncResult> results, Wiring wiring) {
    TextTable table =
        new TextTable(
            text("Object"),
            text("Status"),
            total("Read"),
            total("Inserted"),
            total("Updated"),
            total("Deleted"),
            total("Rejected"),
            number("Time"));
    for (SyncResult result : results) {
      Counts counts = result.counts();
      table.add(
          result.outcome().name(),
          result.outcome().hasOnlyProblems() ? Note.PROBLEM : result.outcome().status(),
          counts.extracted(),
          counts.inserted(),
          counts.updated(),
          counts.deleted(),
          counts.rejected(),
          time(result.elapsed()));
      FileCounts files = result.files();
      table.note(
          files == null || files.equals(FileCounts.NONE)
              ? null
              : Plural.of(files.downloaded(), "file") + " downloaded, " + files.owed() + " owed");
    }
    table.print(terminal);
    printTimeAndCalls(wiring);
  }

  private void printPlans(List<SyncResult> results) {
    PrintWriter out = terminal.out();
    for (SyncResult result : results) {
      if (result.outcome().status() == Status.OK) {
        String window =
            result.windowStart() == null ? "everything" : "from " + result.windowStart();
        out.println(
            "-- "
                + result.outcome().name()
                + " into "
                + result.outcome().table()
                + ", window: "
                + window);
        for (int i = 0; i < result.plan().size(); i++) {
          printStep(out, i + 1, result.plan().get(i));
        }
        out.println();
      }
    }
  }

  private void printStep(PrintWriter out, int number, SyncResult.PlannedStep step) {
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
}
