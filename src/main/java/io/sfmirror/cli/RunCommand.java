package io.sfmirror.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.daemon.Cycle;
import io.sfmirror.daemon.CycleListener;
import io.sfmirror.daemon.Health;
import io.sfmirror.daemon.Metrics;
import io.sfmirror.daemon.Monitored;
import io.sfmirror.daemon.Schedule;
import io.sfmirror.daemon.Scheduler;
import io.sfmirror.daemon.SyncCycles;
import io.sfmirror.events.EventSubscriber;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.Shard;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.Counts;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.Note;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.text.Plural;
import io.sfmirror.text.Suggestions;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Stay up, and sync on a schedule.",
    footer = {"", "Example:", "  sfmirror run --every 5m --metrics-port 9464"})
final class RunCommand extends ManyObjectsCommand {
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
  ExitCode run(Wiring wiring) {
    Schedule schedule = schedule();
    if (cycles < 1) {
      throw Failure.usage("--cycles must be 1 or more.", "Leave it out to run until stopped.");
    }
    ObjectFilter filter = filter(shard);
    SyncRequest request = SyncRequest.USUAL.withIf(createMissing, SyncRequest.Flag.CREATE_MISSING);
    Health health = new Health(schedule, Instant::now);
    Scheduler scheduler = new Scheduler(schedule, wiring.config().parallelism());
    try (Metrics metrics =
            metricsPort == null
                ? null
                : new Metrics(
                    metricsHost, metricsPort, wiring.config(), wiring.runner(), filter, health);
        EventSubscriber events =
            new EventSubscriber(
                wiring.config(),
                wiring.salesforce(),
                wiring.target(),
                wiring.features(),
                wiring.secrets(),
                scheduler,
                schedule.averageInterval(Instant.now()),
                metrics)) {
      if (events.isConfigured()) {
        // A stream starts after a poll, and the first start of --cron may be hours away.
        scheduler.startEarly();
      }
      List<CycleListener> listeners =
          Stream.<CycleListener>of(events, metrics, new CycleLog())
              .filter(Objects::nonNull)
              .toList();
      Wiring watched =
          metrics == null ? wiring : wiring.with(new Monitored(wiring.progress(), health, metrics));
      SyncCycles work = new SyncCycles(watched.sync(), filter, request, health, listeners);
      scheduler.run(cycles, work);
      return work.lastCode();
    } catch (Cancellation e) {
      // Being stopped is how this command usually ends.
      return ExitCode.OK;
    }
  }

  private Schedule schedule() {
    refuseBoth(every != null, cron != null, "--every and --cron");
    refuseBoth(every != null, !timeZone.equals("UTC"), "--every and --time-zone");
    if (every != null) {
      return Schedule.every(every);
    }
    if (cron == null) {
      throw Failure.usage("run needs a schedule.", "Add --every 5m, or --cron '0 * * * *'.");
    }
    try {
      return Schedule.cron(cron, ZoneId.of(timeZone));
    } catch (DateTimeException e) {
      throw Failure.usage(
          "--time-zone cannot be '"
              + timeZone
              + "'."
              + Suggestions.didYouMean(timeZone, ZoneId.getAvailableZoneIds()),
          "Name a zone such as Europe/Paris.",
          e);
    }
  }

  private final class CycleLog implements CycleListener {
    @Override
    public void cycleEnded(Cycle cycle) {
      log(cycle);
    }
  }

  private void log(Cycle cycle) {
    Logger log = LoggerFactory.getLogger(RunCommand.class);
    String error =
        cycle.failure() == null ? null : terminal.secrets().redact(cycle.failure().getMessage());
    if (json) {
      Output<SyncResult> output = SyncCommand.output(/* dryRun= */ false, terminal.secrets());
      ObjectNode document = Documents.of(output.entries(cycle.results()), cycle.apiCalls(), error);
      document.set("busy", Output.toJson(cycle.unfinished()));
      terminal.println(document.toString());
    }
    for (Note note : Note.allOf(cycle.results().stream().map(SyncResult::outcome).toList())) {
      if (!note.isOfSkipped()) {
        LogContext.log(note.objects(), () -> logNote(note.kind(), note.text()));
      }
    }
    if (error != null) {
      log.error("The cycle failed, and the next one tries again. {}", error);
      return;
    }
    long synced =
        cycle.results().stream().filter(result -> result.outcome().status() == Status.OK).count();
    Counts total =
        cycle.results().stream().map(SyncResult::counts).reduce(Counts.NONE, Counts::plus);
    long files =
        cycle.results().stream()
            .flatMap(result -> Stream.ofNullable(result.files()))
            .mapToLong(FileCounts::downloaded)
            .sum();
    log.info(
        "Synced {} of {} in {} ms: {} inserted, {} updated, {} deleted, {}{}{}",
        synced,
        Plural.of(cycle.results().size(), "object"),
        cycle.elapsed().toMillis(),
        total.inserted(),
        total.updated(),
        total.deleted(),
        files == 0 ? "" : Plural.of(files, "file") + ", ",
        Plural.of(cycle.apiCalls(), "API call"),
        cycle.unfinished().isEmpty()
            ? ""
            : ". Still busy: " + String.join(", ", cycle.unfinished()));
  }
}
