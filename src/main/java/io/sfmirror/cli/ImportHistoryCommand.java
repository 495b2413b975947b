package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.failure.Failure;
import io.sfmirror.history.HistoryImport;
import io.sfmirror.report.ExitCode;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Copy another tool's versions of an object in front of sfmirror's.",
    customSynopsis = "sfmirror import-history [OPTIONS] OBJECT --from TABLE",
    footer = {"", "Example:", "  sfmirror import-history Opportunity --from opportunity_old"})
final class ImportHistoryCommand extends ConfigCommand {
  private static final Output<HistoryImport.Result> RESULT =
      new Output<HistoryImport.Result>()
          .and(Documents.NAME)
          .json("table", result -> result.outcome().table())
          .field("status", text("Status"), result -> result.outcome().status())
          .field("read", total("Read"), HistoryImport.Result::read)
          .field("imported", total("Imported"), HistoryImport.Result::imported)
          .field("leftOut", total("Records left out"), HistoryImport.Result::leftOut)
          .field("completeFrom", text("Complete from"), HistoryImport.Result::completeFrom)
          .and(Documents.WARNINGS_AND_ERROR);

  @Parameters(index = "0", paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  @Option(
      names = "--from",
      required = true,
      paramLabel = "TABLE",
      description = "The other tool's table, as TABLE or SCHEMA.TABLE. It is only read.")
  String from = "";

  ImportHistoryCommand(Terminal terminal) {
    super(terminal, Unneeded.NOTHING);
  }

  @Override
  ExitCode run(Wiring wiring) {
    String name = objectName(object);
    if (wiring.config().entryFor(name) == null) {
      throw Failure.usage(
          "The config does not select " + name + ".",
          "List it under 'objects' with 'history: true', and run sync first.");
    }
    List<HistoryImport.Result> results = HistoryImport.run(wiring.runner(), name, from);
    return report(wiring, results, RESULT, () -> RESULT.print(results, terminal));
  }
}
