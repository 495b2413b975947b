package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.optional;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.privacy.Erase;
import io.sfmirror.privacy.UndoErasure;
import io.sfmirror.report.Note;
import io.sfmirror.target.Follower;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.text.WordUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Remove records and their content everywhere, and keep them out.",
    customSynopsis = "sfmirror erase [OPTIONS] OBJECT ID...",
    footer = {"", "Example:", "  sfmirror erase --related --dry-run Contact 003D000000QV9n2"})
final class EraseCommand extends ConfigCommand {
  @Parameters(index = "0", paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "ID",
      description = "The records' Ids, of 15 or 18 characters.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--related",
      description = "Also take the rows that point to them. It needs --yes.")
  boolean related;

  @Option(names = "--yes", description = "Go ahead with --related.")
  boolean yes;

  @Option(names = "--dry-run", description = "Show what would go, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--undo",
      description = "Let the next sync read them again, and all that went with them.")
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
    refuseBoth(undo, dryRun, "--undo and --dry-run");

    if (undo) {
      List<Erase.Result> results = new UndoErasure(wiring.privacy()).undo(object, ids(ids));
      return report(
          wiring,
          results,
          result ->
              Documents.entry(result.outcome(), entry -> entry.put("restored", result.rows())),
          () -> printUndone(results));
    }
    boolean lacksConsent = related && !yes && !dryRun;
    boolean changesNothing = dryRun || lacksConsent;
    List<Erase.Result> results =
        new Erase(wiring.privacy(), wiring.secrets())
            .erase(object, ids(ids), related, changesNothing);
    String remains = wiring.target().whereOldValuesRemain();
    String error =
        lacksConsent
            ? "Nothing was erased, as --related takes other records too. To go ahead, add --yes."
            : null;
    ExitCode code =
        report(
            results,
            () ->
                Documents.of(results.stream().map(EraseCommand::entry).toList(), 0, error)
                    .put("dryRun", changesNothing)
                    .put("oldValues", remains),
            () -> printReceipt(results, changesNothing, remains));
    if (error != null) {
      terminal.printNote(Note.ERROR, Note.ERROR + ": " + error);
      return ExitCode.USAGE;
    }
    return code;
  }

  private static ObjectNode entry(Erase.Result result) {
    return Documents.entry(
        result.outcome(),
        entry -> {
          result
              .copies()
              .forEach(
                  (name, count) -> entry.put(name.equals(Follower.ROWS) ? "erased" : name, count));
          entry.put("stillPointing", result.stillPointing());
        });
  }

  private void printReceipt(List<Erase.Result> results, boolean isPlan, String remains) {
    List<String> copies =
        results.stream()
            .flatMap(result -> result.copies().keySet().stream())
            .distinct()
            .filter(
                name ->
                    name.equals(Follower.ROWS)
                        || results.stream()
                            .anyMatch(result -> result.copies().getOrDefault(name, 0L) > 0))
            .toList();
    List<TextTable.Heading> headings =
        new ArrayList<>(List.of(text("Table"), optional("Object"), text("Status")));
    copies.forEach(name -> headings.add(total(WordUtils.capitalize(name))));
    headings.add(total("Still pointing"));
    TextTable table = new TextTable(headings.toArray(TextTable.Heading[]::new));
    for (Erase.Result result : results) {
      List<Object> cells =
          new ArrayList<>(
              List.of(
                  result.outcome().table(),
                  result.outcome().name(),
                  isPlan ? "planned" : result.outcome().status()));
      copies.forEach(name -> cells.add(result.copies().getOrDefault(name, 0L)));
      cells.add(result.stillPointing());
      table.add(cells.toArray());
    }
    table.print(terminal);
    if (results.stream().anyMatch(result -> result.stillPointing() > 0)) {
      say(
          related
              ? "The rows that still point to them are of the same object, name an owner or editor,"
                  + " or are of a document that others have too."
              : "To take the rows that point to them too, add --related.");
    }
    if (isPlan) {
      say("This is what would be erased. Nothing was changed.");
    } else {
      say(
          "Recorded in sfmirror_erasures at "
              + Instant.now().truncatedTo(ChronoUnit.SECONDS)
              + ". To let syncs read them again, add --undo.");
      say(remains);
    }
  }

  private void printUndone(List<Erase.Result> results) {
    TextTable table =
        new TextTable(text("Object"), text("Table"), text("Status"), total("Restored"));
    results.forEach(
        result ->
            table.add(
                result.outcome().name(),
                result.outcome().table(),
                result.outcome().status(),
                result.rows()));
    table.print(terminal);
    if (results.stream().anyMatch(result -> result.rows() > 0)) {
      say("The next sync reads what Salesforce still has of them.");
    }
  }

  private void say(String text) {
    terminal.out().println(TextTable.wrap(text, 0));
  }
}
