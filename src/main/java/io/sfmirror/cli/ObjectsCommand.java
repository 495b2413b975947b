package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.total;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.command.Inventory;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.objects.Shard;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "List the org's objects, and how each would be replicated.",
    footer = {"", "Example:", "  sfmirror objects --objects '*__c'"})
final class ObjectsCommand extends ManyObjectsCommand {
  ObjectsCommand(Terminal terminal) {
    super(terminal);
  }

  /** This is where people find out what to list, so the list may still be empty. */
  @Override
  Config readConfig() {
    return ConfigReader.readWithoutObjects(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<Inventory.Entry> entries =
        new Inventory(wiring.config(), wiring.salesforce()).list(filter(Shard.ALL));
    if (json) {
      terminal
          .out()
          .println(
              Documents.of(
                  entries.stream().map(ObjectsCommand::entry).toList(), wiring.apiCalls(), null));
    } else {
      print(entries);
    }
    return ExitCode.OK;
  }

  private void print(List<Inventory.Entry> entries) {
    TextTable table =
        new TextTable(
            text("Object"),
            text("Selected"),
            total("Rows (about)"),
            text("Changes by"),
            text("Deletes by"));
    for (Inventory.Entry entry : entries) {
      table.add(
          entry.name(),
          entry.selected() ? "yes" : "no",
          entry.rows(),
          entry.changes(),
          entry.deletes());
      table.note(
          entry.obstacle() == null
              ? null
              : entry.name() + " is not replicated: " + entry.obstacle());
      table.note(entry.warning() == null ? null : entry.name() + " is costly: " + entry.warning());
    }
    table.print(terminal);
  }

  private static ObjectNode entry(Inventory.Entry entry) {
    return Documents.object()
        .put("name", entry.name())
        .put("selected", entry.selected())
        .put("rows", entry.rows())
        .put("changes", entry.changes())
        .put("deletes", entry.deletes())
        .put("reason", entry.obstacle())
        .put("warning", entry.warning());
  }
}
