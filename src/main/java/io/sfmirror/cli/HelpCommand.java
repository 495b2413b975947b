package io.sfmirror.cli;

import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.text.Suggestions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Explain a command.",
    footer = {"", "Example:", "  sfmirror help sync"})
final class HelpCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "COMMAND", description = "Without one, all are listed.")
  @Nullable String command;

  HelpCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() {
    CommandLine all = Main.commandLine(terminal, name -> true);
    CommandLine wanted = command == null ? all : all.getSubcommands().get(command);
    if (wanted == null) {
      throw Failure.usage(
          "There is no command '"
              + command
              + "'."
              + Suggestions.didYouMean(String.valueOf(command), all.getSubcommands().keySet()),
          "See: sfmirror help");
    }
    wanted.usage(terminal.out());
    return ExitCode.OK.number();
  }
}
