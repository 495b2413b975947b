package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.wrapped;

import io.sfmirror.command.FieldList;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.config.NamePattern;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Treatment;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.ExitCode;
import io.sfmirror.text.Plural;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "List an object's fields, and how each is kept fresh.",
    footer = {"", "Example:", "  sfmirror fields Contact"})
final class FieldsCommand extends ConfigCommand {
  private static final Output<Protection.Entry> RULE =
      new Output<Protection.Entry>()
          .json("treatment", FieldsCommand::treatment)
          .json("rows", FieldsCommand::rows)
          .json("rule", Protection.Entry::rule)
          .json("reason", Protection.Entry::reason);

  private static final Output<FieldList.Entry> FIELD =
      new Output<FieldList.Entry>()
          .field("name", text("Field"), FieldList.Entry::name)
          .json("label", FieldList.Entry::label)
          .field("type", text("Type"), FieldList.Entry::type)
          .field("column", text("Column"), FieldList.Entry::column)
          .json("hashed", FieldList.Entry::hashed)
          .field(
              "freshness",
              wrapped("Kept fresh by"),
              FieldList.Entry::freshness,
              field -> field.freshness() + (field.hashed() ? "; hashed" : ""))
          .json("privacy", field -> RULE.entries(field.protection()))
          .notes(field -> field.protection().stream().map(FieldsCommand::sentence));

  private static final Output<FieldList.Result> OUTPUT =
      new Output<FieldList.Result>()
          .json("name", FieldList.Result::object)
          .json("table", FieldList.Result::table)
          .json("fields", result -> FIELD.entries(result.fields()));

  @Parameters(paramLabel = "OBJECT", description = "The object's API name.")
  String object = "";

  FieldsCommand(Terminal terminal) {
    super(terminal, Unneeded.OBJECTS);
  }

  @Override
  ExitCode run(Wiring wiring) {
    if (!object.matches("\\w+")) {
      throw Failure.usage(
          "'" + object + "' is not an object's API name.",
          "Give one such as Account or Invoice__c; 'sfmirror objects' lists them.");
    }
    FieldList.Result result =
        new FieldList(wiring.config(), wiring.runner()).list(new NamePattern(object));
    print(
        () -> Documents.of(List.of(OUTPUT.entry(result)), wiring.apiCalls(), null),
        () -> print(result));
    return ExitCode.OK;
  }

  private void print(FieldList.Result result) {
    FIELD.print(result.fields(), terminal);
    long columns = result.fields().stream().filter(field -> field.column() != null).count();
    terminal.say(
        "%s, of which %s has %s."
            .formatted(Plural.of(result.fields().size(), "field"), result.table(), columns));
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
