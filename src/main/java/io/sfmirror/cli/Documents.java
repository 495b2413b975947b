package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.text;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON that {@code --json} prints. Fields are only ever added. */
final class Documents {
  static final Output<Problem> PROBLEM =
      new Output<Problem>()
          .json("kind", Problem::kind)
          .json("message", Problem::message)
          .json("since", Problem::since);

  /** What an object's entry begins with. */
  static final Output<Report> NAME =
      new Output<Report>().field("name", text("Object"), report -> report.outcome().name());

  /** The last fields of an entry, for the commands that list no problems. */
  static final Output<Report> WARNINGS_AND_ERROR =
      new Output<Report>()
          .json("warnings", report -> report.outcome().warnings())
          .json("error", report -> report.outcome().error());

  /** The last fields of an entry, for the commands that list problems. */
  static final Output<Report> WARNINGS_ERROR_AND_PROBLEMS =
      new Output<Report>()
          .json("warnings", report -> report.outcome().warnings())
          .json("error", report -> error(report.outcome()))
          .json("problems", report -> PROBLEM.entries(report.outcome().problems()));

  static final Output<FileCounts> FILES =
      new Output<FileCounts>().json("owed", FileCounts::pending).json("failed", FileCounts::failed);

  private static final Output<Upkeep> UPKEEP =
      new Output<Upkeep>()
          .json("owed", Upkeep::pendingNames)
          .json("rowsDone", Upkeep::rowsDone)
          .json("absentRows", Upkeep::absentRows)
          .json("failures", upkeep -> upkeep.failure() == null ? 0 : upkeep.failure().times())
          .json(
              "retryAt",
              upkeep -> upkeep.failure() == null ? null : Watermark.of(upkeep.failure().retryAt()))
          .json("error", upkeep -> upkeep.failure() == null ? null : upkeep.failure().message());

  private Documents() {}

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** The outer shape that all commands share. */
  static ObjectNode of(List<ObjectNode> objects, long apiCalls, @Nullable String error) {
    ObjectNode document = object();
    document.putArray("objects").addAll(objects);
    return document.put("apiCalls", apiCalls).put("error", error);
  }

  /**
   * An entry with open problems says "failed", so that a program that reads only the status is not
   * misled.
   */
  static Object status(Outcome outcome, Object withoutProblems) {
    return outcome.hasOnlyProblems() ? Status.FAILED : withoutProblems;
  }

  static @Nullable String error(Outcome outcome) {
    return outcome.hasOnlyProblems()
        ? outcome.problems().stream().map(Problem::toString).collect(joining("\n"))
        : outcome.error();
  }

  /** Null unless upkeep is pending. */
  static @Nullable ObjectNode upkeep(@Nullable Upkeep upkeep) {
    return upkeep != null && upkeep.isPending() ? UPKEEP.entry(upkeep) : null;
  }
}
