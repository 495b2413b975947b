package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.wrapped;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.command.FieldList;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.NamePattern;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Treatment;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.text.Plural;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "List an object's fields, and how each is kept fresh.",
    footer = {"", "Example:", "  sfmirror fields Contact"})
final class FieldsCommand extends ConfigCommand {
  @Parameters(paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  FieldsCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  Config readConfig() {
    return ConfigReader.readWithoutObjects(configFile, terminal.environment(), terminal.secrets());
  }

  @Override
  ExitCode run(Wiring wiring) {
    if (!object.matches("\\w+")) {
      throw Failure.usage(
          "'" + object + "' is not an object's API name.",
          "Give one such as Account or Invoice__c; 'sfmirror objects' lists them.");
    }
    FieldList.Result result =
        new FieldList(wiring.config(), wiring.salesforce(), wiring.target(), wiring.preflight())
            .list(new NamePattern(object));
    if (json) {
      terminal.out().println(Documents.of(List.of(entry(result)), wiring.apiCalls(), null));
    } else {
      print(result);
    }
    return ExitCode.OK;
  }

  private static ObjectNode entry(FieldList.Result result) {
    ObjectNode entry = Documents.object().put("name", result.object()).put("table", result.table());
    ArrayNode fields = entry.putArray("fields");
    for (FieldList.Entry field : result.fields()) {
      ArrayNode privacy =
          fields
              .addObject()
              .put("name", field.name())
              .put("label", field.label())
              .put("type", field.type())
              .put("column", field.column())
              .put("hashed", field.hashed())
              .put("freshness", field.freshness())
              .putArray("privacy");
      field
          .protection()
          .forEach(
              rule ->
                  privacy
                      .addObject()
                      .put("treatment", treatment(rule))
                      .put("rows", rows(rule))
                      .put("rule", rule.rule())
                      .put("reason", rule.reason()));
    }
    return entry;
  }

  private void print(FieldList.Result result) {
    TextTable table =
        new TextTable(text("Field"), text("Type"), text("Column"), wrapped("Kept fresh by"));
    for (FieldList.Entry field : result.fields()) {
      table.add(
          field.name(),
          field.type(),
          field.column(),
          field.freshness() + (field.hashed() ? "; hashed" : ""));
      field.protection().forEach(rule -> table.note(sentence(rule)));
    }
    table.print(terminal);
    long columns = result.fields().stream().filter(field -> field.column() != null).count();
    terminal
        .out()
        .println(
            TextTable.wrap(
                "%s, of which %s has %s."
                    .formatted(Plural.of(result.fields().size(), "field"), result.table(), columns),
                0));
  }

  private static String treatment(Protection.Entry rule) {
    if (rule.hold() == ProblemKind.NEW_FIELD) {
      return rule.onArrival() == Treatment.NONE ? "accepted" : "waiting";
    }
    return rule.whenStored() == Treatment.HASH ? "hashed" : "excluded";
  }

  /** Null for all rows. */
  private static @Nullable String rows(Protection.Entry rule) {
    Cells.Condition condition = rule.cells().condition();
    return condition == null ? null : condition.field() + " is " + condition.value();
  }

  /** Such as "hashed by the rule Contact.Email: it shows Contact.Email". */
  private static String sentence(Protection.Entry rule) {
    String rows = rows(rule);
    return treatment(rule)
        + (rows == null ? "" : " where " + rows)
        + (rule.rule() == null ? "" : " by the rule " + rule.rule())
        + ": it "
        + rule.reason();
  }
}
