package io.sfmirror.cli;

import io.sfmirror.failure.ExitCode;
import io.sfmirror.replication.Mirror;
import io.sfmirror.replication.Shard;
import io.sfmirror.replication.Sync;
import io.sfmirror.replication.SyncOptions;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Merge what has changed in Salesforce into the tables.",
    footer = {"", "Example:", "  sfmirror sync --objects Account,Contact --json"})
final class SyncCommand extends ConfigCommand {
  @Option(names = "--create-missing", description = "Create tables that do not exist yet.")
  boolean createMissing;

  @Option(names = "--full", description = "Read everything, and treat absent rows as deleted.")
  boolean full;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Read from this time on; UTC unless it has an offset.")
  @Nullable Instant since;

  @Option(names = "--dry-run", description = "Print the windows, SOQL and SQL, and write nothing.")
  boolean dryRun;

  @Option(names = "--keep-work-tables", description = "Leave the work tables until the next run.")
  boolean keepWorkTables;

  @Option(names = "--refresh-formulas", description = "Read formula fields again now.")
  boolean refreshFormulas;

  @Option(
      names = "--allow-mass-delete",
      description = "Delete rows even if many vanished without a trace.")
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
  ExitCode run(Mirror mirror) {
    refuseBoth(full, since != null, "--full and --since");
    Set<SyncOptions.Flag> flags =
        Map.of(
                SyncOptions.Flag.CREATE_MISSING, createMissing,
                SyncOptions.Flag.FULL, full,
                SyncOptions.Flag.DRY_RUN, dryRun,
                SyncOptions.Flag.KEEP_WORK_TABLES, keepWorkTables,
                SyncOptions.Flag.REFRESH_FORMULAS, refreshFormulas,
                SyncOptions.Flag.ALLOW_MASS_DELETE, allowMassDelete)
            .entrySet()
            .stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    List<SyncResult> results =
        Sync.run(mirror, choice(shard), new SyncOptions(flags, since, acceptOrg, false));
    return report(
        mirror,
        results,
        Documents::entry,
        dryRun ? () -> printPlans(results) : () -> print(results, mirror.apiCalls()));
  }

  private void print(List<SyncResult> results, long apiCalls) {
    TextTable table =
        new TextTable(
            "Object",
            "Status",
            ">Read",
            ">Inserted",
            ">Updated",
            ">Deleted",
            ">Rejected",
            "Watermark",
            ">Seconds");
    for (SyncResult result : results) {
      Counts counts = result.counts();
      table.add(
          result.outcome().name(),
          result.outcome().status(),
          counts.extracted(),
          counts.inserted(),
          counts.updated(),
          counts.deleted(),
          counts.rejected(),
          result.watermark(),
          String.format(Locale.ROOT, "%.1f", result.elapsed().toMillis() / 1000.0));
    }
    table.print(terminal.out());
    terminal.out().println(apiCalls + " API calls");
  }

  private void printPlans(List<SyncResult> results) {
    for (SyncResult result : results) {
      if (result.outcome().status() == Status.OK) {
        String window =
            result.windowStart() == null ? "everything" : "from " + result.windowStart();
        terminal
            .out()
            .println(
                "-- "
                    + result.outcome().name()
                    + " into "
                    + result.outcome().table()
                    + ", window: "
                    + window);
        result
            .statements()
            .forEach(
                statement ->
                    terminal
                        .out()
                        .println(
                            statement.startsWith("SELECT")
                                ? "-- SOQL: " + statement
                                : statement + ";"));
        terminal.out().println();
      }
    }
  }
}
