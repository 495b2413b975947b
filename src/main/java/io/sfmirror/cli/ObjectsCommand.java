package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import io.sfmirror.command.Inventory;
import io.sfmirror.command.Inventory.Entry;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.ExitCode;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "List the org's objects, and how each would be replicated.",
    footer = {"", "Example:", "  sfmirror objects --objects '*__c'"})
final class ObjectsCommand extends ManyObjectsCommand {
  private static final Output<Entry> OUTPUT =
      new Output<Entry>()
          .field("name", text("Object"), Entry::name)
          .field(
              "selected",
              text("Selected"),
              Entry::selected,
              entry -> entry.selected() ? "yes" : "no")
          .field("rows", total("Rows (about)"), Entry::rows)
          .field("changes", text("Changes by"), Entry::changes)
          .field("deletes", text("Deletes by"), Entry::deletes)
          .json("reason", Entry::obstacle)
          .note(
              entry ->
                  entry.obstacle() == null
                      ? null
                      : entry.name() + " is not replicated: " + entry.obstacle())
          .json("warning", Entry::warning)
          .note(
              entry ->
                  entry.warning() == null ? null : entry.name() + " is costly: " + entry.warning());

  ObjectsCommand(Terminal terminal) {
    // This is where people find out what to list, so the list may still be empty.
    super(terminal, Unneeded.OBJECTS);
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<Entry> entries =
        new Inventory(wiring.config(), wiring.salesforce(), wiring.features())
            .list(filter(Shard.ALL));
    print(
        () -> Documents.of(OUTPUT.entries(entries), wiring.apiCalls(), null),
        () -> OUTPUT.print(entries, terminal));
    return ExitCode.OK;
  }
}
