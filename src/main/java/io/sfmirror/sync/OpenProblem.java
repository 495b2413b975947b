package io.sfmirror.sync;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;

/** Work cannot go on until this problem closes, or is accepted. */
public final class OpenProblem extends Failure {
  private final ProblemKind kind;

  public OpenProblem(Problem problem) {
    super(Code.OPEN_PROBLEM, problem.message(), "");
    this.kind = problem.kind();
  }

  ProblemKind kind() {
    return kind;
  }
}
