package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.command.Erase;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Remove records from every table, and keep them out.",
    customSynopsis = "sfmirror erase [OPTIONS] OBJECT ID...",
    footer = {"", "Example:", "  sfmirror erase Contact 003D000000QV9n2"})
final class EraseCommand extends ConfigCommand {
  @Parameters(index = "0", paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "ID",
      description = "The records' Ids, of 15 or 18 characters.")
  List<String> ids = new ArrayList<>();

  @Option(names = "--undo", description = "Let the next sync read these records again.")
  boolean undo;

  EraseCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  Config readConfig() {
    return ConfigReader.readWithoutLogin(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  ExitCode run(Wiring wiring) {
    Erase erase = new Erase(wiring.config(), wiring.target(), wiring.secrets());
    List<Erase.Result> results =
        undo ? erase.undo(object, ids(ids)) : erase.erase(object, ids(ids));
    return report(
        wiring,
        results,
        result ->
            Documents.entry(
                result.outcome(), entry -> entry.put(undo ? "restored" : "erased", result.rows())),
        () -> print(results));
  }

  private void print(List<Erase.Result> results) {
    TextTable table =
        new TextTable(
            text("Object"), text("Table"), text("Status"), total(undo ? "Restored" : "Erased"));
    results.forEach(
        result ->
            table.add(
                result.outcome().name(),
                result.outcome().table(),
                result.outcome().status(),
                result.rows()));
    table.print(terminal);
    if (!undo) {
      terminal
          .out()
          .println("Recorded in sfmirror_erasures. Any versions and files of theirs go too.");
      terminal.out().println("To let syncs read them again, add --undo.");
    } else if (results.get(0).rows() > 0) {
      terminal.out().println("The next sync reads what Salesforce still has of them.");
    }
  }
}
