package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.command.ApiEstimate;
import io.sfmirror.command.Check;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Test the config, both logins and the privileges.",
    footer = {"", "Example:", "  sfmirror check --every 5m"})
final class CheckCommand extends ManyObjectsCommand {
  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "The interval to estimate API calls for (default: 15m).")
  Duration every = Duration.ofMinutes(15);

  private final List<String> problems = new ArrayList<>();
  private ConfigReader.@Nullable Draft draft;

  CheckCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  Config readConfig() {
    draft =
        ConfigReader.readLeniently(
            configFile, terminal.environment(), terminal.secrets(), problems);
    return draft.config();
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<Check.Finding> findings = new ArrayList<>();
    problems.forEach(
        problem -> findings.add(Check.Finding.problem("config", Failure.Code.USAGE, problem)));
    if (problems.isEmpty()) {
      findings.add(Check.Finding.note("config", Check.Level.OK, configFile + " is valid."));
    }
    Check.Result result =
        new Check(
                wiring.config(),
                wiring.runner(),
                wiring.salesforce(),
                wiring.target(),
                wiring.privacy())
            .run(requireNonNull(draft), filter(Shard.ALL), every);
    findings.addAll(result.findings());
    if (json) {
      terminal.out().println(document(findings, result.estimate(), wiring.apiCalls()));
    } else {
      findings.forEach(finding -> print(finding, terminal));
    }
    return findings.stream().map(CheckCommand::exitCode).reduce(ExitCode.OK, ExitCode::and);
  }

  /** Anywhere but on a terminal, a finding stays one line, for grep. */
  static void print(Check.Finding finding, Terminal terminal) {
    String level = level(finding);
    String rest =
        String.format(Locale.ROOT, "%s %-11s ", " ".repeat(8 - level.length()), finding.area());
    String message = terminal.secrets().redact(finding.message());
    terminal
        .out()
        .println(
            terminal.coloured(level)
                + rest
                + (terminal.isInteractive()
                    ? TextTable.wrap(message, level.length() + rest.length())
                    : message));
  }

  private static ExitCode exitCode(Check.Finding finding) {
    if (finding.code() == null) {
      return ExitCode.OK;
    }
    return finding.ofOneObject()
        ? ExitCode.ofObject(finding.code())
        : ExitCode.ofCommand(finding.code());
  }

  private String message(Check.Finding finding) {
    return terminal.secrets().redact(finding.message());
  }

  private ObjectNode document(
      List<Check.Finding> findings, @Nullable ApiEstimate estimate, long apiCalls) {
    String problems =
        findings.stream()
            .filter(finding -> finding.level() == Check.Level.PROBLEM)
            .map(this::message)
            .collect(joining("\n"));
    ObjectNode document = Documents.of(List.of(), apiCalls, problems.isEmpty() ? null : problems);
    ArrayNode list = document.putArray("findings");
    findings.forEach(
        finding ->
            list.addObject()
                .put("area", finding.area())
                .put("level", level(finding))
                .put("message", message(finding)));
    if (estimate != null) {
      document
          .putObject("dailyApiCalls")
          .put("idle", estimate.idle())
          .put("busy", estimate.busy())
          .put("deepReconcile", estimate.deepReconcile());
    }
    return document;
  }

  private static String level(Check.Finding finding) {
    return finding.level().name().toLowerCase(Locale.ROOT);
  }
}
