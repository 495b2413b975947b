package io.sfmirror.cli;

import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.failure.Failure;
import io.sfmirror.history.CsvFormat;
import io.sfmirror.history.Export;
import io.sfmirror.report.ExitCode;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Print records as they were at a past time, as CSV.",
    customSynopsis = "sfmirror export [OPTIONS] OBJECT --as-of TIME --for PROGRAM",
    footer = {
      "",
      "Example:",
      "  sfmirror export Contact --as-of 2026-03-04 --deleted --for data-loader > a.csv"
    })
final class ExportCommand extends ConfigCommand {
  private static final Output<Export.Result> RESULT =
      new Output<Export.Result>()
          .and(Documents.NAME)
          .json("table", result -> result.outcome().table())
          .json("status", result -> result.outcome().status())
          .json("records", Export.Result::records)
          .json("lastSync", Export.Result::lastSync)
          .and(Documents.WARNINGS_AND_ERROR);

  @Parameters(index = "0", paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  @Option(
      names = "--as-of",
      required = true,
      paramLabel = "TIME",
      description = "Such as 2026-03-04T09:00:00Z. UTC unless it has an offset.")
  Instant time = Instant.EPOCH;

  @Option(
      names = "--for",
      required = true,
      paramLabel = "PROGRAM",
      description = "data-loader or spreadsheet.")
  String program = "";

  @Option(names = "--id", paramLabel = "ID,...", description = "Only these records.")
  List<String> ids = new ArrayList<>();

  @Option(names = "--deleted", description = "Only the records that have been deleted since.")
  boolean deleted;

  @Option(names = "--changed", description = "Only the records that have other values now.")
  boolean changed;

  ExportCommand(Terminal terminal) {
    super(terminal, Unneeded.LOGIN);
  }

  @Override
  ExitCode run(Wiring wiring) {
    refuseBoth(deleted, changed, "--deleted and --changed");
    CsvFormat format =
        switch (program.toLowerCase(Locale.ROOT)) {
          case "data-loader" -> CsvFormat.DATA_LOADER;
          case "spreadsheet" -> CsvFormat.SPREADSHEET;
          default ->
              throw Failure.usage(
                  "--for cannot be '" + program + "'.", "Choose data-loader or spreadsheet.");
        };
    Export.Selection selection =
        deleted
            ? Export.Selection.DELETED
            : changed ? Export.Selection.CHANGED : Export.Selection.ALL;
    Export.Request request =
        new Export.Request(
            objectName(object), time, ids.isEmpty() ? List.of() : ids(ids), selection, format);
    StringBuilder text = new StringBuilder();
    Export.Result result =
        Export.run(
            wiring.config(),
            wiring.target(),
            wiring.features(),
            request,
            json ? text::append : terminal.out()::print);
    // A full disk must not leave half a file that passes for a whole one.
    if (terminal.out().checkError()) {
      throw Failure.usage(
          "The CSV could not be written to its end.", "Check the free space, and export again.");
    }
    List<Export.Result> results = List.of(result);
    return report(
        results,
        () -> Documents.of(RESULT.entries(results), 0, null).put("text", text.toString()),
        () -> summarize(result, format));
  }

  /** On stderr, as stdout has the CSV. */
  private void summarize(Export.Result result, CsvFormat format) {
    LoggerFactory.getLogger(ExportCommand.class)
        .info(
            "Exported {} as of {}{}.{}",
            Plural.of(result.records(), "record"),
            time,
            deleted || changed ? ", compared with the sync of " + result.lastSync() : "",
            format == CsvFormat.DATA_LOADER
                ? " In Data Loader's settings, turn on Use Bulk API and UTF-8 for reading, leave"
                    + " Insert null values off, and set the time zone to GMT."
                : "");
  }
}
