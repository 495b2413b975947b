package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;

import io.sfmirror.command.Remove;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.database.Removal;
import io.sfmirror.report.ExitCode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Drop all that sfmirror keeps of an object that is no longer selected.",
    customSynopsis = "sfmirror remove [OPTIONS] OBJECT",
    footer = {"", "Example:", "  sfmirror remove Lead --yes"})
final class RemoveCommand extends ConfigCommand {
  @Parameters(index = "0", paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  @Option(names = "--yes", description = "Go ahead. Without it, this only lists what would go.")
  boolean yes;

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "Its table, if that has not the usual name.")
  @Nullable String table;

  RemoveCommand(Terminal terminal) {
    super(terminal, Unneeded.LOGIN_AND_OBJECTS);
  }

  @Override
  ExitCode run(Wiring wiring) {
    Remove.Result result =
        new Remove(wiring.config(), wiring.target()).run(objectName(object), table, yes);
    Output<Removal> line =
        new Output<Removal>()
            .field("name", text("Table or folder"), Removal::name)
            .field("kind", text("Holds"), Removal::kind)
            .field(
                "count",
                number("Count"),
                removal -> removal.whyItStays() == null ? removal.count() : null)
            .field(
                "status",
                text("Status"),
                removal -> removal.whyItStays() != null ? "stays" : yes ? "removed" : "planned")
            .json("reason", Removal::whyItStays)
            .note(
                removal ->
                    removal.whyItStays() == null
                        ? null
                        : "It stays, as "
                            + removal.whyItStays()
                            + ". Erasures no longer reach it.");
    Output<Remove.Result> entry =
        new Output<Remove.Result>()
            .and(Documents.NAME)
            .json("table", found -> found.outcome().table())
            .json("status", found -> found.outcome().status())
            .json("removals", found -> line.entries(found.removals()))
            .and(Documents.WARNINGS_AND_ERROR);
    List<Remove.Result> results = List.of(result);
    return report(
        results,
        () -> Documents.of(entry.entries(results), 0, null).put("dryRun", !yes),
        () -> {
          line.print(result.removals(), terminal);
          terminal.say(
              yes
                  ? "Erasures stay, and keep their records out if the object is replicated again. "
                      + wiring.target().whereOldValuesRemain()
                  : "Nothing was changed. Salesforce cannot give back past versions or the files of"
                      + " deleted records. To go ahead, add --yes.");
        });
  }
}
