package io.sfmirror.command;

import io.sfmirror.config.Config;
import io.sfmirror.config.NamePattern;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ProblemList;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.Shard;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Accepts tables' open problems. It needs the database alone, and takes no lock. */
public record Accept(Config config, Target target) {
  /** What was accepted for one table. Its outcome has the problems that stay open. */
  public record Result(Outcome outcome, List<Problem> accepted) implements Report {}

  /** Without a kind, it accepts them all. A mistyped name stops it before it has accepted any. */
  public List<Result> run(List<NamePattern> names, @Nullable ProblemKind kind) {
    Checkpoints checkpoints;
    try (Inspector inspector = target.inspect()) {
      checkpoints = inspector.checkpoints();
    }
    List<ConfiguredObject> objects = select(names, checkpoints);
    if (objects.stream().anyMatch(object -> !checkpoints.problemsOf(object.table()).isEmpty())) {
      target.prepare();
    }
    return objects.stream()
        .map(
            object ->
                checkpoints.problemsOf(object.table()).isEmpty()
                    ? result(object, List.of(), List.of(), null)
                    : target.withProblems(object.table(), stored -> accept(object, kind, stored)))
        .toList();
  }

  private List<ConfiguredObject> select(List<NamePattern> names, Checkpoints checkpoints) {
    Map<String, String> objectsByTable = new HashMap<>();
    checkpoints
        .includingDropped()
        .forEach((table, checkpoint) -> objectsByTable.put(table, checkpoint.object()));
    // A table that has lost its checkpoint is known only by its problems.
    names.stream()
        .filter(name -> !name.isWildcard())
        .map(NamePattern::toString)
        .filter(name -> !checkpoints.problemsOf(target.names().table(name)).isEmpty())
        .forEach(name -> objectsByTable.putIfAbsent(target.names().table(name), name));
    List<ConfiguredObject> configured =
        ObjectList.resolve(config, List.of(), objectsByTable, target.names());
    List<String> known = configured.stream().map(ConfiguredObject::name).toList();
    for (NamePattern name : names) {
      if (known.stream().noneMatch(name::matches)) {
        throw Failure.usage(
            name
                + " is none of the objects that the config selects, so nothing was accepted."
                + Suggestions.didYouMean(name.toString(), known),
            "Give the object's API name, as 'sfmirror status' shows it.");
      }
    }
    // No check shows a paused object's problems, so a pattern must not let its held changes go
    // ahead.
    ObjectFilter filter = new ObjectFilter(names, Shard.ALL);
    return configured.stream()
        .filter(
            object ->
                object.settings().enabled()
                    ? filter.has(object.name())
                    : filter.hasByName(object.name()))
        .toList();
  }

  private static Result accept(
      ConfiguredObject object, @Nullable ProblemKind kind, ProblemList stored) {
    List<Problem> accepted = new ArrayList<>();
    List<Problem> left = new ArrayList<>();
    String refusal = null;
    for (Problem problem : stored.review()) {
      if (object.settings().accepts(problem)) {
        continue;
      }
      if (kind != null && problem.kind() != kind) {
        left.add(problem);
      } else if (problem.kind().group() == ProblemKind.Group.REFUSAL) {
        left.add(problem);
        refusal = problem.kind() + " cannot be accepted. " + problem.message();
      } else {
        stored.accept(problem, ProblemList.AcceptedBy.COMMAND);
        accepted.add(problem);
      }
    }
    return result(object, accepted, left, refusal);
  }

  private static Result result(
      ConfiguredObject object,
      List<Problem> accepted,
      List<Problem> left,
      @Nullable String refusal) {
    return new Result(
        new Outcome(
            object.name(),
            object.table(),
            refusal == null ? Status.OK : Status.FAILED,
            refusal == null ? null : Code.UNSAFE_CHANGE,
            List.of(),
            refusal,
            object.settings().openAmong(left)),
        accepted);
  }
}
