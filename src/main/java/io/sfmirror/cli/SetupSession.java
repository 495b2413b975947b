package io.sfmirror.cli;

import io.sfmirror.command.OrgSurvey;
import io.sfmirror.config.Config;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Finding;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** What the steps of {@code setup} share: the answers so far, and a way to try them out. */
final class SetupSession {
  final Terminal terminal;
  final Questions questions;
  final ConfigDraft draft = new ConfigDraft();
  // The process's environment, plus the secrets that were typed.
  final Map<String, String> environment;
  private final Path configFile;

  SetupSession(Terminal terminal, Questions questions, Path configFile) {
    this.terminal = terminal;
    this.questions = questions;
    this.configFile = configFile;
    this.environment = new HashMap<>(terminal.environment());
  }

  /**
   * The draft as any command would read it. Its mistakes come without a line, as no file has them
   * yet.
   */
  Config config() {
    try {
      return Wiring.configReader(environment, terminal.secrets())
          .readUnsaved(configFile, draft.textWithoutKeyFile());
    } catch (Failure e) {
      throw new Failure(
          e.code(),
          e.getMessage().replaceAll("(?m)^" + Pattern.quote(configFile.toString()) + ":\\d+: ", ""),
          "",
          e);
    }
  }

  /** Tries the draft's objects on the org alone. It opens no connection to the database. */
  OrgSurvey.Choice examine(OrgSurvey org) {
    Config config = config();
    return org.examine(config, Wiring.featuresOf(config));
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
        e.getMessage().lines().forEach(line -> show(Finding.problem(area, e.code(), line)));
        terminal.say("Try again, or stop with Ctrl-C.");
      }
    }
  }

  void show(Finding finding) {
    CheckCommand.print(finding, terminal);
  }

  void say(String text) {
    terminal.say(text);
  }
}
