package io.sfmirror.report;

import io.sfmirror.failure.ExitCode;
import java.util.List;

/** A command's result for one object. */
public interface Report {
  Outcome outcome();

  static ExitCode exitCode(List<? extends Report> reports) {
    return reports.stream()
        .map(report -> report.outcome().code())
        .reduce(ExitCode.OK, ExitCode::and);
  }
}
