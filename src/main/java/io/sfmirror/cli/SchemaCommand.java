package io.sfmirror.cli;

import io.sfmirror.command.SchemaModel;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.database.state.PublishedField;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.ExitCode;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Print the tables as dbt sources, or as a diagram of their lookups.",
    footer = {"", "Example:", "  sfmirror schema --format dbt > models/salesforce.yml"})
final class SchemaCommand extends ManyObjectsCommand {
  @Option(
      names = "--format",
      required = true,
      paramLabel = "FORMAT",
      description = "dbt or mermaid.")
  String format = "";

  SchemaCommand(Terminal terminal) {
    super(terminal, Unneeded.LOGIN);
  }

  @Override
  ExitCode run(Wiring wiring) {
    Function<SchemaModel, String> writer =
        switch (format.toLowerCase(Locale.ROOT)) {
          case "dbt" -> DbtSources::of;
          case "mermaid" -> SchemaCommand::mermaid;
          default ->
              throw Failure.usage("--format cannot be '" + format + "'.", "Choose dbt or mermaid.");
        };
    String text =
        writer.apply(SchemaModel.read(wiring.config(), wiring.target(), filter(Shard.ALL)));
    print(
        () -> Documents.of(List.of(), 0, null).put("text", text), () -> terminal.out().print(text));
    return ExitCode.OK;
  }

  /** The tables and their lookups as an entity relationship diagram. */
  private static String mermaid(SchemaModel model) {
    StringBuilder text = new StringBuilder("erDiagram\n");
    model.tables().forEach(table -> text.append("  ").append(mermaidName(table)).append('\n'));
    for (SchemaModel.Table child : model.tables()) {
      for (PublishedField field : child.fields()) {
        for (SchemaModel.Table parent : model.parentsOf(field)) {
          text.append(
              "  %s |o--o{ %s : \"%s\"\n"
                  .formatted(mermaidName(parent), mermaidName(child), field.columnName()));
        }
      }
    }
    return text.toString();
  }

  /** Mermaid has no way to write a quote, a percent sign or a backslash in a name. */
  private static String mermaidName(SchemaModel.Table table) {
    return "\"" + table.name().replaceAll("[\"%\\\\\\p{Cntrl}]", "_") + "\"";
  }
}
