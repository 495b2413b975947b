package io.sfmirror.cli;

import io.sfmirror.command.Check;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.failure.Failure;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What the steps of {@code setup} share: the answers so far, and a way to try them out. */
final class SetupSession {
  private final Terminal terminal;
  private final Questions questions;
  private final Path configFile;
  private final ConfigDraft draft = new ConfigDraft();
  // The real one, plus the secrets that were typed.
  private final Map<String, String> environment;

  SetupSession(Terminal terminal, Questions questions, Path configFile) {
    this.terminal = terminal;
    this.questions = questions;
    this.configFile = configFile;
    this.environment = new HashMap<>(terminal.environment());
  }

  Terminal terminal() {
    return terminal;
  }

  ConfigDraft draft() {
    return draft;
  }

  Questions questions() {
    return questions;
  }

  Map<String, String> environment() {
    return environment;
  }

  /**
   * The draft as any command would read it. Its mistakes come without a line, as no file has them
   * yet.
   */
  Config config() {
    try {
      return ConfigReader.readUnsaved(
          configFile, draft.textWithoutKeyFile(), environment, terminal.secrets());
    } catch (Failure e) {
      throw new Failure(
          e.code(),
          e.getMessage().replaceAll("(?m)^" + Pattern.quote(configFile.toString()) + ":\\d+: ", ""),
          "",
          e);
    }
  }

  /** One step. It is told whether its last try failed, and then asks even for what options gave. */
  interface Step<T> {
    T attempt(boolean isRetry);
  }

  /** Repeats the step until it works. With nobody to ask, its first failure ends the command. */
  <T> T untilItWorks(String area, Step<T> step) {
    for (boolean isRetry = false; ; isRetry = true) {
      try {
        return step.attempt(isRetry);
      } catch (Failure e) {
        if (!questions.canAsk()) {
          throw e;
        }
        e.getMessage()
            .lines()
            .forEach(line -> show(List.of(Check.Finding.problem(area, e.code(), line))));
        say("Try again, or stop with Ctrl-C.");
      }
    }
  }

  void show(List<Check.Finding> findings) {
    findings.forEach(finding -> CheckCommand.print(finding, terminal));
  }

  void say(String text) {
    terminal.out().println(TextTable.wrap(text, 0));
  }
}
