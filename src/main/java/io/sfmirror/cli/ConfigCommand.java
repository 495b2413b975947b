package io.sfmirror.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.NameLists;
import io.sfmirror.config.NamePattern;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Progress;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * What the commands that read a config share: options, connections and the reporting of failures.
 */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class ConfigCommand extends Subcommand {

  @Option(
      names = {"-c", "--config"},
      order = 100,
      paramLabel = "FILE",
      description = "The config file (default: sfmirror.yaml).")
  Path configFile = Path.of("sfmirror.yaml");

  @Option(
      names = "--objects",
      order = 101,
      paramLabel = "A,B",
      description = "Only these objects; patterns work too.")
  List<String> objects = new ArrayList<>();

  @Option(names = "--json", order = 102, description = "Print the result as one JSON document.")
  boolean json;

  @Option(names = "--log-json", order = 103, description = "Write the log as JSON lines.")
  boolean logJson;

  @Option(names = "--verbose", order = 104, description = "Log statements and stack traces.")
  boolean verbose;

  ConfigCommand(Terminal terminal) {
    super(terminal);
  }

  abstract ExitCode run(Wiring wiring);

  Config readConfig() {
    return ConfigReader.read(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  public Integer call() {
    Logs.install(terminal, verbose, logJson);
    Wiring wiring = null;
    try {
      Progress progress =
          terminal.isInteractive() && !verbose && !logJson
              ? ProgressDisplay.bars()
              : ProgressDisplay.lines();
      wiring = Wiring.of(readConfig(), terminal, progress);
      terminal.onStop(wiring.target()::cancel);
      return run(wiring).number();
    } catch (RuntimeException | Error e) {
      LoggerFactory.getLogger(ConfigCommand.class).debug("The command failed", e);
      return terminal.fail(
          e, json, wiring == null ? 0 : wiring.apiCalls(), line -> note("error", line));
    } finally {
      if (wiring != null) {
        wiring.target().close();
      }
    }
  }

  ObjectFilter filter(Shard shard) {
    try {
      List<NamePattern> names =
          objects.stream()
              .flatMap(list -> NameLists.split(list).stream())
              .map(NamePattern::new)
              .toList();
      if (names.isEmpty() && !objects.isEmpty()) {
        throw new IllegalArgumentException(
            "the list is empty; name some objects, or leave the option out");
      }
      return new ObjectFilter(names, shard);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Failure.Code.USAGE,
          "--objects: " + e.getMessage() + ".",
          "Write names or patterns with commas between them.",
          e);
    }
  }

  /** Prints the document or the text, then the warnings and errors, and returns the exit code. */
  <R extends Report> ExitCode report(
      Wiring wiring, List<R> reports, Function<R, ObjectNode> entry, Runnable text) {
    if (json) {
      terminal
          .out()
          .println(Documents.of(reports.stream().map(entry).toList(), wiring.apiCalls(), null));
    } else {
      text.run();
    }
    for (Report report : reports) {
      Outcome outcome = report.outcome();
      outcome.warnings().forEach(warning -> note("warning", outcome.name() + ": " + warning));
      if (outcome.error() != null && !(json && outcome.status() == Status.SKIPPED)) {
        note(
            outcome.status() == Status.FAILED ? "error" : outcome.status().toString(),
            outcome.name() + ": " + outcome.error());
      }
    }
    return ExitCode.of(reports);
  }

  private void note(String kind, String message) {
    if (logJson) {
      LoggerFactory.getLogger(ConfigCommand.class)
          .atLevel(kind.equals("error") ? org.slf4j.event.Level.ERROR : org.slf4j.event.Level.WARN)
          .log("{}", message);
    } else {
      terminal.err().println(kind + ": " + message);
    }
  }

  static void refuseBoth(boolean one, boolean other, String options) {
    if (one && other) {
      throw Failure.usage(options + " contradict each other.", "Give one of them.");
    }
  }
}
