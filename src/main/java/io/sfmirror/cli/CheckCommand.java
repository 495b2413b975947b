package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.command.ApiEstimate;
import io.sfmirror.command.Check;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Finding;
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
  private static final Output<ApiEstimate> DAILY_CALLS =
      new Output<ApiEstimate>()
          .json("idle", ApiEstimate::idle)
          .json("busy", ApiEstimate::busy)
          .json("deepReconcile", ApiEstimate::deepReconcile);

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "The interval to estimate API calls for (default: 15m).")
  Duration every = Duration.ofMinutes(15);

  private ConfigReader.@Nullable Draft draft;

  CheckCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  Config readConfig() {
    draft = configReader().readLeniently(configFile);
    return draft.config();
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<String> problems = requireNonNull(draft).problems();
    List<Finding> findings = new ArrayList<>();
    problems.forEach(
        problem -> findings.add(Finding.problem("config", Failure.Code.USAGE, problem)));
    if (problems.isEmpty()) {
      findings.add(Finding.note("config", Finding.Level.OK, configFile + " is valid."));
    }
    Check.Result result =
        new Check(wiring.runner()).run(requireNonNull(draft), filter(Shard.ALL), every);
    findings.addAll(result.findings());
    print(
        () -> document(findings, result.estimate(), wiring.apiCalls()),
        () -> findings.forEach(finding -> print(finding, terminal)));
    return findings.stream().map(CheckCommand::exitCode).reduce(ExitCode.OK, ExitCode::and);
  }

  static void print(Finding finding, Terminal terminal) {
    String level = level(finding);
    String rest =
        String.format(Locale.ROOT, "%s %-11s ", " ".repeat(8 - level.length()), finding.area());
    String message = terminal.secrets().redact(finding.message());
    terminal.println(
        terminal.coloured(level)
            + rest
            + terminal.wrapped(message, level.length() + rest.length()));
  }

  private static ExitCode exitCode(Finding finding) {
    if (finding.code() == null) {
      return ExitCode.OK;
    }
    return finding.ofOneObject()
        ? ExitCode.ofObject(finding.code())
        : ExitCode.ofCommand(finding.code());
  }

  private String message(Finding finding) {
    return terminal.secrets().redact(finding.message());
  }

  private static String level(Finding finding) {
    return finding.level().name().toLowerCase(Locale.ROOT);
  }

  private ObjectNode document(
      List<Finding> findings, @Nullable ApiEstimate estimate, long apiCalls) {
    String problems =
        findings.stream()
            .filter(finding -> finding.level() == Finding.Level.PROBLEM)
            .map(this::message)
            .collect(joining("\n"));
    ObjectNode document = Documents.of(List.of(), apiCalls, problems.isEmpty() ? null : problems);
    Output<Finding> finding =
        new Output<Finding>()
            .json("area", Finding::area)
            .json("level", CheckCommand::level)
            .json("message", this::message);
    document.putArray("findings").addAll(finding.entries(findings));
    return estimate == null ? document : document.set("dailyApiCalls", DAILY_CALLS.entry(estimate));
  }
}
