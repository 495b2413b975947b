package io.sfmirror.cli;

import io.sfmirror.command.Accept;
import io.sfmirror.config.ConfigReader.Unneeded;
import io.sfmirror.config.NameLists;
import io.sfmirror.config.NamePattern;
import io.sfmirror.failure.Failure;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.ExitCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Accept open problems, and let the changes that they hold go ahead.",
    customSynopsis = "sfmirror accept [OPTIONS] OBJECT...",
    footer = {"", "Example:", "  sfmirror accept Opportunity --kind stale-column"})
final class AcceptCommand extends ConfigCommand {
  private static final Output<Accept.Result> OUTPUT =
      new Output<Accept.Result>()
          .and(Documents.NAME)
          .json("table", result -> result.outcome().table())
          .json("status", result -> result.outcome().status())
          .json("accepted", result -> Documents.PROBLEM.entries(result.accepted()))
          .json("problems", result -> Documents.PROBLEM.entries(result.outcome().problems()))
          .and(Documents.WARNINGS_AND_ERROR);

  @Parameters(
      arity = "1..*",
      paramLabel = "OBJECT",
      description = "The objects' API names; patterns work too.")
  List<String> objects = new ArrayList<>();

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "Only the problems of this kind, as status shows it.")
  @Nullable String kind;

  AcceptCommand(Terminal terminal) {
    super(terminal, Unneeded.LOGIN);
  }

  @Override
  ExitCode run(Wiring wiring) {
    List<NamePattern> names;
    ProblemKind only;
    try {
      names = NameLists.patterns(objects);
      only = kind == null ? null : ProblemKind.parse(kind);
      if (names.isEmpty()) {
        throw new IllegalArgumentException("The list of objects is empty");
      }
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          e.getMessage() + ".", "'sfmirror status' shows the objects and their problems.", e);
    }
    List<Accept.Result> results = new Accept(wiring.config(), wiring.target()).run(names, only);
    return report(wiring, results, OUTPUT, () -> print(results));
  }

  /** Problems that stay open because {@code --kind} left them out do not fail the command. */
  @Override
  ExitCode exitCodeForProblems() {
    return ExitCode.OK;
  }

  private void print(List<Accept.Result> results) {
    for (Accept.Result result : results) {
      for (Problem problem : result.accepted()) {
        terminal.println(
            "%s: accepted %s, open since %s."
                .formatted(result.outcome().name(), problem.kind(), problem.since()));
        terminal.println("  " + terminal.wrapped(problem.message(), 2));
      }
    }
    List<Problem> all = results.stream().flatMap(result -> result.accepted().stream()).toList();
    if (all.isEmpty()) {
      terminal.println(
          "Nothing was accepted: there is no open problem "
              + (kind == null ? "" : "of that kind ")
              + "to accept.");
    } else if (all.stream().anyMatch(problem -> problem.kind().group() == ProblemKind.Group.HOLD)) {
      terminal.println("What was held goes ahead in the next sync.");
    }
  }
}
