package io.sfmirror.cli;

import io.sfmirror.report.ExitCode;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    description = "Print a script that completes commands in bash and zsh.",
    abbreviateSynopsis = true,
    footer = {"", "Example:", "  sfmirror completion > ~/.sfmirror.bash"})
final class CompletionCommand extends Subcommand {

  CompletionCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() {
    terminal.out().print(AutoComplete.bash("sfmirror", Main.commandLine(terminal, name -> true)));
    return ExitCode.OK.number();
  }
}
