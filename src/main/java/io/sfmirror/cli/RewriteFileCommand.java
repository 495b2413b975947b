package io.sfmirror.cli;

import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "Rewrite the DuckDB file, so that no removed value is left in it.",
    footer = {"", "Example:", "  sfmirror rewrite-file"})
final class RewriteFileCommand extends ConfigCommand {
  RewriteFileCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  Config readConfig() {
    return ConfigReader.readWithoutLogin(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  ExitCode run(Wiring wiring) {
    Path file = wiring.target().rewriteFile();
    terminal
        .out()
        .println(
            json
                ? Documents.of(List.of(), 0, null).put("file", file.toString())
                : "Rewrote " + file + ".");
    return ExitCode.OK;
  }
}
