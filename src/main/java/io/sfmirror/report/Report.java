package io.sfmirror.report;

import java.util.Comparator;
import java.util.List;

/** A command's result for one object. */
public interface Report {
  Outcome outcome();

  /** Sorts by the objects' names, as that list has them. */
  static <R extends Report> List<R> inOrder(List<String> names, List<R> reports) {
    return reports.stream()
        .sorted(Comparator.comparingInt(report -> names.indexOf(report.outcome().name())))
        .toList();
  }
}
