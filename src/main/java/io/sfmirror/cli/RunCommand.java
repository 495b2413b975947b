package io.sfmirror.cli;

import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.replication.Choice;
import io.sfmirror.replication.Mirror;
import io.sfmirror.replication.Schedule;
import io.sfmirror.replication.Scheduler;
import io.sfmirror.replication.Shard;
import io.sfmirror.replication.SyncOptions;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.text.Suggestions;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Stay up, and sync on a schedule.",
    footer = {"", "Example:", "  sfmirror run --every 5m --metrics-port 9464"})
final class RunCommand extends ConfigCommand {
  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "Sync now, and then at this interval.")
  @Nullable Duration every;

  @Option(
      names = "--cron",
      paramLabel = "EXPR",
      description = "Sync at the times of a five-field cron expression.")
  @Nullable String cron;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of --cron, such as Europe/Paris (default: UTC).")
  String timeZone = "UTC";

  @Option(
      names = "--metrics-port",
      paramLabel = "N",
      description = "Serve /metrics and /health on this port.")
  @Nullable Integer metricsPort;

  @Option(
      names = "--metrics-host",
      paramLabel = "HOST",
      description = "The address to serve them on (default: 127.0.0.1).")
  String metricsHost = "127.0.0.1";

  @Option(names = "--create-missing", description = "Create tables that do not exist yet.")
  boolean createMissing;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description = "Do share I (from 0) of N of the objects.")
  Shard shard = Shard.ALL;

  @Option(
      names = "--cycles",
      paramLabel = "N",
      description = "Stop after this many cycles, with the last one's exit code.")
  long cycles = Long.MAX_VALUE;

  RunCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  ExitCode run(Mirror mirror) {
    Schedule schedule = schedule();
    if (cycles < 1) {
      throw Failure.usage("--cycles must be 1 or more.");
    }
    SyncOptions options =
        new SyncOptions(
            createMissing ? Set.of(SyncOptions.Flag.CREATE_MISSING) : Set.of(), null, null, true);
    Choice choice = choice(shard);
    try (Metrics metrics =
        metricsPort == null ? null : new Metrics(metricsHost, metricsPort, mirror, choice)) {
      return Scheduler.run(
          mirror,
          choice,
          options,
          schedule,
          cycles,
          cycle -> {
            if (metrics != null) {
              metrics.record(cycle);
            }
            log(cycle, mirror);
          });
    }
  }

  private Schedule schedule() {
    refuseBoth(every != null, cron != null, "--every and --cron");
    refuseBoth(every != null, !timeZone.equals("UTC"), "--every and --time-zone");
    if (every != null) {
      return Schedule.every(every);
    }
    if (cron == null) {
      throw Failure.usage("run needs a schedule. Add --every 5m, or --cron '0 * * * *'.");
    }
    try {
      return Schedule.cron(cron, ZoneId.of(timeZone));
    } catch (DateTimeException e) {
      throw new Failure(
          ExitCode.USAGE,
          "--time-zone cannot be '"
              + timeZone
              + "'."
              + Suggestions.didYouMean(timeZone, ZoneId.getAvailableZoneIds())
              + " Name a zone such as Europe/Paris.",
          e);
    }
  }

  private void log(Scheduler.Cycle cycle, Mirror mirror) {
    Logger log = LoggerFactory.getLogger(RunCommand.class);
    String error =
        cycle.failure() == null ? null : terminal.secrets().redact(cycle.failure().getMessage());
    if (json) {
      terminal
          .out()
          .println(
              Documents.of(
                  cycle.results().stream().map(Documents::entry).toList(),
                  mirror.apiCalls(),
                  error));
    }
    if (error != null) {
      log.error("The cycle failed, and the next one tries again. {}", error);
      return;
    }
    Counts total = Counts.NONE;
    for (SyncResult result : cycle.results()) {
      Outcome outcome = result.outcome();
      total = total.then(result.counts());
      outcome.warnings().forEach(warning -> log.warn("{}: {}", outcome.name(), warning));
      if (outcome.status() == Status.FAILED) {
        log.error("{}: {}", outcome.name(), outcome.error());
      } else if (outcome.status() == Status.POSTPONED) {
        log.warn("{}: {}", outcome.name(), outcome.error());
      }
    }
    long synced =
        cycle.results().stream().filter(result -> result.outcome().status() == Status.OK).count();
    log.info(
        "Synced {} of {} objects in {} ms: {} inserted, {} updated, {} deleted, {} API calls",
        synced,
        cycle.results().size(),
        cycle.elapsed().toMillis(),
        total.inserted(),
        total.updated(),
        total.deleted(),
        mirror.apiCalls());
  }
}
