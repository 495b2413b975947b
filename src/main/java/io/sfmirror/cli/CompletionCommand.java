package io.sfmirror.cli;

import io.sfmirror.model.ExitCode;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Print a script that completes commands in bash and zsh.",
    abbreviateSynopsis = true,
    footer = {"", "Example:", "  sfmirror completion > ~/.sfmirror.bash"})
final class CompletionCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  CompletionCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    terminal.out().print(AutoComplete.bash("sfmirror", Main.commandLine(terminal, name -> true)));
    return ExitCode.OK.number();
  }
}
