package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.optional;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.database.Follower;
import io.sfmirror.privacy.Erase;
import io.sfmirror.privacy.UndoErasure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Note;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.WordUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Remove records and their content everywhere, and keep them out.",
    customSynopsis = "sfmirror erase [OPTIONS] OBJECT ID...",
    footer = {"", "Example:", "  sfmirror erase --related --dry-run Contact 003D000000QV9n2"})
final class EraseCommand extends ConfigCommand {
  private static final Output<Erase.Result> UNDONE =
      new Output<Erase.Result>()
          .and(Documents.NAME)
          .field("table", text("Table"), result -> result.outcome().table())
          .field("status", text("Status"), result -> result.outcome().status())
          .field("restored", total("Restored"), Erase.Result::rows)
          .and(Documents.WARNINGS_AND_ERROR);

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
    super(terminal, Unneeded.LOGIN);
  }

  @Override
  ExitCode run(Wiring wiring) {
    refuseBoth(undo, dryRun, "--undo and --dry-run");

    if (undo) {
      List<Erase.Result> results =
          new UndoErasure(wiring.config(), wiring.target()).undo(object, ids(ids));
      return report(wiring, results, UNDONE, () -> printUndone(results));
    }
    boolean lacksConsent = related && !yes && !dryRun;
    boolean changesNothing = dryRun || lacksConsent;
    List<Erase.Result> results =
        new Erase(wiring.config(), wiring.target(), wiring.secrets())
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
                Documents.of(receipt(results, changesNothing).entries(results), 0, error)
                    .put("dryRun", changesNothing)
                    .put("oldValues", remains),
            () -> printReceipt(results, changesNothing, remains));
    if (error != null) {
      note(Note.ERROR, error);
      return ExitCode.USAGE;
    }
    return code;
  }

  private void printReceipt(List<Erase.Result> results, boolean isPlan, String remains) {
    receipt(results, isPlan).print(results, terminal);
    if (results.stream().anyMatch(result -> result.stillPointing() > 0)) {
      terminal.say(
          related
              ? "The rows that still point to them are of the same object, name an owner or editor,"
                  + " or are of a document that others have too."
              : "To take the rows that point to them too, add --related.");
    }
    if (isPlan) {
      terminal.say("This is what would be erased. Nothing was changed.");
    } else {
      terminal.say(
          "Recorded in sfmirror_erasures at "
              + Instant.now().truncatedTo(ChronoUnit.SECONDS)
              + ". To let syncs read them again, add --undo.");
      terminal.say(remains);
    }
  }

  private void printUndone(List<Erase.Result> results) {
    UNDONE.print(results, terminal);
    if (results.stream().anyMatch(result -> result.rows() > 0)) {
      terminal.say("The next sync reads what Salesforce still has of them.");
    }
  }

  /**
   * The table has a column for the rows, and one for each other kind of copy of which there are
   * any.
   */
  private static Output<Erase.Result> receipt(List<Erase.Result> results, boolean isPlan) {
    Output<Erase.Result> output =
        new Output<Erase.Result>()
            .json("name", result -> result.outcome().name())
            .field("table", text("Table"), result -> result.outcome().table())
            .column(optional("Object"), result -> result.outcome().name())
            .field(
                "status",
                text("Status"),
                result -> result.outcome().status(),
                result -> isPlan ? "planned" : result.outcome().status())
            .jsonFields(EraseCommand::countsByJsonName);
    results.stream()
        .flatMap(result -> result.copies().keySet().stream())
        .distinct()
        .filter(
            name ->
                name.equals(Follower.ROWS)
                    || results.stream()
                        .anyMatch(result -> result.copies().getOrDefault(name, 0L) > 0))
        .forEach(
            name ->
                output.column(
                    total(WordUtils.capitalize(name)),
                    result -> result.copies().getOrDefault(name, 0L)));
    return output
        .field("stillPointing", total("Still pointing"), Erase.Result::stillPointing)
        .and(Documents.WARNINGS_AND_ERROR);
  }

  private static Map<String, Long> countsByJsonName(Erase.Result result) {
    Map<String, Long> counts = new LinkedHashMap<>();
    result
        .copies()
        .forEach((name, count) -> counts.put(name.equals(Follower.ROWS) ? "erased" : name, count));
    return counts;
  }
}
