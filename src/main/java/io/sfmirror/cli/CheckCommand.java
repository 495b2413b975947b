package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.replication.Check;
import io.sfmirror.replication.Mirror;
import io.sfmirror.replication.Shard;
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
final class CheckCommand extends ConfigCommand {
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
  ExitCode run(Mirror mirror) {
    List<Check.Finding> findings = new ArrayList<>();
    problems.forEach(
        problem ->
            findings.add(
                new Check.Finding(
                    "config",
                    Check.Level.PROBLEM,
                    ExitCode.USAGE,
                    terminal.secrets().redact(problem))));
    if (problems.isEmpty()) {
      findings.add(
          new Check.Finding("config", Check.Level.OK, ExitCode.OK, configFile + " is valid."));
    }
    Check check = new Check(mirror);
    check.run(requireNonNull(draft), choice(Shard.ALL), every);
    findings.addAll(check.findings());
    if (json) {
      terminal.out().println(document(findings, check.estimate(), mirror.apiCalls()));
    } else {
      findings.forEach(
          finding ->
              terminal
                  .out()
                  .printf(
                      Locale.ROOT,
                      "%-8s %-11s %s%n",
                      level(finding),
                      finding.area(),
                      finding.message()));
    }
    return findings.stream().map(Check.Finding::code).reduce(ExitCode.OK, ExitCode::and);
  }

  private static ObjectNode document(
      List<Check.Finding> findings, Check.@Nullable Estimate estimate, long apiCalls) {
    String problems =
        findings.stream()
            .filter(finding -> finding.level() == Check.Level.PROBLEM)
            .map(Check.Finding::message)
            .collect(joining("\n"));
    ObjectNode document = Documents.of(List.of(), apiCalls, problems.isEmpty() ? null : problems);
    ArrayNode list = document.putArray("findings");
    findings.forEach(
        finding ->
            list.addObject()
                .put("area", finding.area())
                .put("level", level(finding))
                .put("message", finding.message()));
    if (estimate != null) {
      document.putObject("dailyApiCalls").put("idle", estimate.idle()).put("busy", estimate.busy());
    }
    return document;
  }

  private static String level(Check.Finding finding) {
    return finding.level().name().toLowerCase(Locale.ROOT);
  }
}
