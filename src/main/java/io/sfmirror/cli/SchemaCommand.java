package io.sfmirror.cli;

import io.sfmirror.command.SchemaModel;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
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
    super(terminal);
  }

  @Override
  Config readConfig() {
    return ConfigReader.readWithoutLogin(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  ExitCode run(Wiring wiring) {
    Function<SchemaModel, String> writer =
        switch (format.toLowerCase(Locale.ROOT)) {
          case "dbt" -> DbtSources::of;
          case "mermaid" -> MermaidDiagram::of;
          default ->
              throw Failure.usage("--format cannot be '" + format + "'.", "Choose dbt or mermaid.");
        };
    String text =
        writer.apply(SchemaModel.read(wiring.config(), wiring.target(), filter(Shard.ALL)));
    if (json) {
      terminal.out().println(Documents.of(List.of(), 0, null).put("text", text));
    } else {
      terminal.out().print(text);
    }
    return ExitCode.OK;
  }
}
