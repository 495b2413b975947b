package io.sfmirror.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.secret.Secrets;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON that {@code --json} prints. Fields are only ever added. */
final class Documents {
  private Documents() {}

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  static ArrayNode strings(Collection<String> values) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    values.forEach(array::add);
    return array;
  }

  /** The outer shape that all commands share. */
  static ObjectNode of(List<ObjectNode> objects, long apiCalls, @Nullable String error) {
    ObjectNode document = object();
    document.putArray("objects").addAll(objects);
    return document.put("apiCalls", apiCalls).put("error", error);
  }

  /** One object's entry, with the command's own fields between the common ones. */
  static ObjectNode entry(Outcome outcome, Consumer<ObjectNode> fields) {
    ObjectNode entry =
        object()
            .put("name", outcome.name())
            .put("table", outcome.table())
            .put("status", outcome.status().toString());
    fields.accept(entry);
    entry.set("warnings", strings(outcome.warnings()));
    return entry.put("error", outcome.error());
  }

  /**
   * Adds the open problems. With any, an entry that would say ok or skipped says failed, so that a
   * program that looks at the status alone is not misled.
   */
  static ObjectNode withProblems(ObjectNode entry, Outcome outcome) {
    entry.set("problems", problems(outcome.problems()));
    if (outcome.hasOnlyProblems()) {
      entry.put("status", Status.FAILED.toString());
      entry.put(
          "error",
          outcome.problems().stream().map(Problem::toString).collect(Collectors.joining("\n")));
    }
    return entry;
  }

  static ArrayNode problems(List<Problem> problems) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    problems.forEach(
        problem ->
            array
                .addObject()
                .put("kind", problem.kind().toString())
                .put("message", problem.message())
                .put("since", problem.since().toString()));
    return array;
  }

  static ObjectNode entry(SyncResult result, Secrets secrets) {
    return withProblems(withoutProblems(result, secrets), result.outcome());
  }

  /** For a dry run, which finds only some of the problems, and reports those as warnings. */
  static ObjectNode withoutProblems(SyncResult result, Secrets secrets) {
    Counts counts = result.counts();
    return entry(
        result.outcome(),
        entry -> {
          entry
              .put("extracted", counts.extracted())
              .put("inserted", counts.inserted())
              .put("updated", counts.updated());
          entry.put("deleted", counts.deleted()).put("rejected", counts.rejected());
          entry
              .put("windowStart", Objects.toString(result.windowStart(), null))
              .put("watermark", Objects.toString(result.watermark(), null));
          addUpkeep(entry, requireNonNullElse(result.upkeep(), Upkeep.NONE));
          if (result.files() != null) {
            addFiles(entry, result.files()).put("downloaded", result.files().downloaded());
          }
          if (!result.plan().isEmpty()) {
            addPlan(entry, result.plan(), secrets);
          }
        });
  }

  static ObjectNode addFiles(ObjectNode entry, FileCounts files) {
    return entry.putObject("files").put("owed", files.owed()).put("failed", files.failed());
  }

  static void addUpkeep(ObjectNode entry, Upkeep upkeep) {
    if (!upkeep.isOwed()) {
      return;
    }
    Upkeep.Failed failure = upkeep.failure();
    ObjectNode owed = entry.putObject("upkeep").set("owed", strings(upkeep.owedNames()));
    owed.put("rowsDone", upkeep.rowsDone())
        .put("absentRows", upkeep.absentRows())
        .put("failures", failure == null ? 0 : failure.times())
        .put("retryAt", failure == null ? null : Watermark.of(failure.retryAt()).toString())
        .put("error", failure == null ? null : failure.message());
  }

  private static void addPlan(
      ObjectNode entry, List<SyncResult.PlannedStep> steps, Secrets secrets) {
    ArrayNode statements = entry.putArray("statements");
    ArrayNode plan = entry.putArray("plan");
    for (SyncResult.PlannedStep step : steps) {
      // A 'where' may come from a secret file.
      String soql = step.soql() == null ? null : secrets.redact(step.soql());
      Stream.concat(Stream.ofNullable(soql), step.sql().stream()).forEach(statements::add);
      plan.addObject()
          .put("step", step.name())
          .put("reason", step.reason())
          .put("soql", soql)
          .put("rows", step.rows())
          .set("sql", strings(step.sql()));
    }
  }
}
