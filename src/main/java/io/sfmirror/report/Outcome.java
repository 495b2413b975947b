package io.sfmirror.report;

import io.sfmirror.failure.Failure;
import io.sfmirror.problem.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every command reports about an object, whatever else it adds.
 *
 * @param status how the command's own work on it went
 * @param code null unless that work decides the exit code. An object whose status is OK can have
 *     one too, as when verify finds differences.
 * @param problems the table's open problems, if the command has looked at them
 */
public record Outcome(
    String name,
    String table,
    Status status,
    Failure.@Nullable Code code,
    List<String> warnings,
    @Nullable String error,
    List<Problem> problems) {
  public Outcome(
      String name,
      String table,
      Status status,
      Failure.@Nullable Code code,
      List<String> warnings,
      @Nullable String error) {
    this(name, table, status, code, warnings, error, List.of());
  }

  public Outcome with(List<Problem> open) {
    return new Outcome(name, table, status, code, warnings, error, open);
  }

  /**
   * Whether the work went well, or was skipped, and the table is known to be wrong all the same.
   */
  public boolean hasOnlyProblems() {
    return !problems.isEmpty() && (status == Status.OK || status == Status.SKIPPED);
  }
}
