package io.sfmirror.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.config.NameLists;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.Note;
import io.sfmirror.report.Progress;
import io.sfmirror.report.Report;
import io.sfmirror.rows.Ids;
import io.sfmirror.text.Plural;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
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

  @Option(names = "--json", order = 102, description = "Print the result as one JSON document.")
  boolean json;

  @Option(names = "--log-json", order = 103, description = "Write the log as JSON lines.")
  boolean logJson;

  @Option(
      names = "--verbose",
      order = 104,
      description = "Log SOQL, API calls, SQL and stack traces.")
  boolean verbose;

  private final Unneeded unneeded;
  private final long startNanos = System.nanoTime();

  ConfigCommand(Terminal terminal, Unneeded unneeded) {
    super(terminal);
    this.unneeded = unneeded;
  }

  abstract ExitCode run(Wiring wiring);

  Config readConfig() {
    return configReader().read(configFile, unneeded);
  }

  ConfigReader configReader() {
    return Wiring.configReader(terminal.environment(), terminal.secrets());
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
          e, json, wiring == null ? 0 : wiring.apiCalls(), line -> note(Note.ERROR, line));
    } finally {
      if (wiring != null) {
        wiring.target().close();
      }
    }
  }

  /** Prints the document or the text, then the warnings and errors, and returns the exit code. */
  <R extends Report> ExitCode report(
      Wiring wiring, List<R> reports, Output<R> output, Runnable text) {
    return report(
        reports, () -> Documents.of(output.entries(reports), wiring.apiCalls(), null), text);
  }

  /** The same, for a document with fields of its own. */
  ExitCode report(List<? extends Report> reports, Supplier<ObjectNode> document, Runnable text) {
    print(document, text);
    for (Note note : Note.allOf(reports.stream().map(Report::outcome).toList())) {
      if (!(json && note.isOfSkipped())) {
        LogContext.log(note.objects(), () -> note(note.kind(), note.text()));
      }
    }
    return ExitCode.of(reports, exitCodeForProblems());
  }

  /** Prints the result as JSON or as text, whichever was asked for. */
  void print(Supplier<ObjectNode> document, Runnable text) {
    if (json) {
      terminal.println(document.get().toString());
    } else {
      text.run();
    }
  }

  /** What the command exits with while a table that it reports on has an open problem. */
  ExitCode exitCodeForProblems() {
    return ExitCode.PARTIAL;
  }

  /** The last line under a table of results. */
  void printTimeAndCalls(Wiring wiring) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    terminal.println(
        "Finished at %s, after %s and %s."
            .formatted(
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                time(elapsed),
                Plural.of(wiring.apiCalls(), "API call")));
  }

  static String time(Duration elapsed) {
    return elapsed.toMinutes() > 0
        ? Times.format(elapsed)
        : String.format(Locale.ROOT, "%.1fs", elapsed.toMillis() / 1000.0);
  }

  /** For a command that works on one object. */
  static String objectName(String typed) {
    if (!typed.strip().matches("\\w+")) {
      throw Failure.usage(
          "'" + typed + "' is not the name of one object.", "Give its API name, such as Account.");
    }
    return typed.strip();
  }

  /** Ids as users give them: with commas or spaces between them, in 15 or 18 characters. */
  static List<String> ids(List<String> typed) {
    try {
      List<String> ids =
          typed.stream()
              .flatMap(list -> NameLists.split(list.replace(' ', ',').replace('\r', ',')).stream())
              .map(Ids::parse)
              .distinct()
              .toList();
      if (ids.isEmpty()) {
        throw new IllegalArgumentException("The list of Ids is empty");
      }
      return ids;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          e.getMessage() + ".", "Copy each Id from its record's URL, or from the table.", e);
    }
  }

  void note(String kind, String message) {
    if (logJson) {
      logNote(kind, message);
    } else {
      terminal.printNote(kind, kind + ": " + message);
    }
  }

  static void logNote(String kind, String message) {
    LoggerFactory.getLogger(ConfigCommand.class)
        .atLevel(kind.equals(Note.ERROR) ? Level.ERROR : Level.WARN)
        .log("{}", message);
  }

  static void refuseBoth(boolean one, boolean other, String options) {
    if (one && other) {
      throw Failure.usage(options + " contradict each other.", "Give one of them.");
    }
  }
}
