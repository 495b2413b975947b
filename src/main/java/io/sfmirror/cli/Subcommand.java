package io.sfmirror.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** What every command has: its terminal, and {@code --help} as its last option. */
abstract class Subcommand implements Callable<Integer> {
  final Terminal terminal;

  @Option(
      names = {"-h", "--help"},
      order = 105,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  Subcommand(Terminal terminal) {
    this.terminal = terminal;
  }
}
