package io.sfmirror.cli;

import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.simulator.EventBus;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgServer;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.simulator.SimulatedOrg;
import io.sfmirror.text.Plural;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Serve a simulated org on loopback, and print a config for it.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {"", "Example:", "  sfmirror simulate --rows 50000 --changes 5 > simulated.yaml"})
final class SimulateCommand extends Subcommand {
  private static final int MOST_OBJECTS = 1000;
  private static final int BYTES_A_ROW = 1500;
  // The memory that a file takes, in rows: its document, version and link, and one for the
  // contents.
  private static final int ROWS_A_FILE = 4;

  @Option(
      names = "--objects",
      paramLabel = "N",
      description = "How many objects the org has (default: 3).")
  int objects = 3;

  @Option(names = "--rows", paramLabel = "N", description = "Rows per object (default: 1000).")
  int rows = 1000;

  @Option(
      names = "--files",
      paramLabel = "N",
      description = "Files to serve, as ContentVersion and Attachment (default: none).")
  int files;

  @Option(
      names = "--changes",
      paramLabel = "N",
      description = "Random changes a second, with their change events (default: none).")
  int changes;

  @Option(
      names = "--latency",
      paramLabel = "DURATION",
      description = "Added to every call, such as 200ms (default: none).")
  Duration latency = Duration.ZERO;

  @Option(
      names = "--job-time",
      paramLabel = "DURATION",
      description = "How long a Bulk job runs, such as 7s (default: no time).")
  Duration jobTime = Duration.ZERO;

  @Option(
      names = "--speed",
      paramLabel = "KB",
      description = "Kilobytes a second on each connection (default: no limit).")
  int speed;

  @Option(names = "--port", paramLabel = "N", description = "The port (default: a free one).")
  int port;

  @Option(
      names = "--events-port",
      paramLabel = "N",
      description = "The port for change events (default: a free one).")
  int eventsPort;

  SimulateCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() {
    if (objects < 1
        || objects > MOST_OBJECTS
        || rows < 0
        || files < 0
        || changes < 0
        || speed < 0) {
      throw Failure.usage(
          "A number is out of range.",
          "--objects takes 1 to "
              + MOST_OBJECTS
              + "; --rows, --files, --changes and --speed take 0 or more.");
    }
    long needed = ((long) objects * rows + (long) files * ROWS_A_FILE) * BYTES_A_ROW;
    if (needed > Runtime.getRuntime().maxMemory()) {
      throw Failure.usage(
          "The simulated org is held in memory, and this one needs about "
              + (needed >> 20)
              + " MB.",
          "Ask for fewer rows, or raise Java's -Xmx.");
    }
    SimulatedOrg org = new SimulatedOrg(Instant::now);
    // The rows are a day old, so that a second sync is idle.
    org.advance(Duration.ofDays(-1));
    SampleOrg sample = new SampleOrg(org, objects, rows);
    if (files > 0) {
      sample.addFiles(files);
    }
    org.advance(Duration.ofDays(1));
    org.setNetwork(new LinkModel(latency, jobTime, speed * 1000L));
    try (OrgServer simulator = new OrgServer(org, port)) {
      // A file of its own, so that a rehearsal never meets the tables of a real org.
      terminal
          .out()
          .print(
              (changes > 0 ? serveEvents(simulator, org, sample) : config(simulator, "\"*\""))
                  + "newObjects: create\n"
                  + "target:\n  url: jdbc:duckdb:simulated.duckdb\n"
                  + (files > 0 ? "defaults:\n  blobs: simulated-files\n" : ""));
      terminal.out().flush();
      terminal
          .err()
          .println(
              "Serving "
                  + Plural.of(objects, "object")
                  + " of "
                  + Plural.of(rows, "row")
                  + (files > 0 ? ", and " + Plural.of(files, "file") + "," : "")
                  + " at "
                  + simulator.url()
                  + " until Ctrl-C.");
      while (true) {
        Thread.sleep(1000);
        for (int i = 0; i < changes; i++) {
          sample.change();
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      throw cannotServe("--port", port, e);
    } catch (InterruptedException e) {
      return ExitCode.OK.number();
    }
  }

  private static Failure cannotServe(String option, int port, Exception cause) {
    return Failure.usage(
        "Cannot serve on port " + port + " (" + cause.getMessage() + ").",
        "Choose another " + option + ".",
        cause);
  }

  /**
   * Turns Change Data Capture on for as many objects as an org can, and returns a config for that.
   */
  private String serveEvents(OrgServer simulator, SimulatedOrg org, SampleOrg sample) {
    StringBuilder entries = new StringBuilder("objects:\n  - \"*\"\n");
    for (String object : sample.objectNames().stream().limit(EventBus.MOST_OBJECTS).toList()) {
      org.events().capture(object);
      entries.append("  - name: ").append(object).append("\n    events: true\n");
    }
    // A real org's allocation would be spent within hours, or at a high --changes within minutes.
    org.events().limitDeliveries(0, Duration.ofDays(2).toSeconds() * changes);
    try {
      return login(simulator)
          + "  eventsUrl: "
          + simulator.serveEvents(eventsPort).url()
          + "\n"
          + entries;
    } catch (IOException | IllegalArgumentException e) {
      throw cannotServe("--events-port", eventsPort, e);
    }
  }

  static String config(OrgServer simulator, String objects) {
    return login(simulator) + "objects: [" + objects + "]\n";
  }

  private static String login(OrgServer simulator) {
    return String.join(
        "\n",
        "salesforce:",
        "  url: " + simulator.url(),
        "  clientId: " + Logins.CLIENT_ID,
        "  clientSecret: " + Logins.CLIENT_SECRET,
        "");
  }
}
