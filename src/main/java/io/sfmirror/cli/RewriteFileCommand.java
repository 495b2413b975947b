package io.sfmirror.cli;

import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.report.ExitCode;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "Rewrite the DuckDB file, so that no removed value is left in it.",
    footer = {"", "Example:", "  sfmirror rewrite-file"})
final class RewriteFileCommand extends ConfigCommand {
  RewriteFileCommand(Terminal terminal) {
    super(terminal, Unneeded.LOGIN);
  }

  @Override
  ExitCode run(Wiring wiring) {
    Path file = wiring.target().rewriteFile();
    print(
        () -> Documents.of(List.of(), 0, null).put("file", file.toString()),
        () -> terminal.println("Rewrote " + file + "."));
    return ExitCode.OK;
  }
}
