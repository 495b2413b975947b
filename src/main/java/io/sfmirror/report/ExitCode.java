package io.sfmirror.report;

import io.sfmirror.failure.Failure;
import java.util.List;

/** How a command ended. The numbers are part of the public interface. */
public enum ExitCode {
  OK(0),
  BUG(1),
  USAGE(2),
  SALESFORCE(3),
  DATABASE(4),
  PARTIAL(5),
  DIFFERENT(6),
  POSTPONED(7);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  /** For a failure that ended the whole command. */
  public static ExitCode ofCommand(Failure.Code code) {
    return switch (code) {
      case BUG -> BUG;
      case USAGE, UNUSABLE_TABLE, NOT_REPLICABLE -> USAGE;
      case SALESFORCE_ACCESS, SALESFORCE_REQUEST -> SALESFORCE;
      case DATABASE_ACCESS, DAMAGED_CHECKPOINT, DATABASE_STATEMENT, DUPLICATE_KEY -> DATABASE;
      case INCOMPLETE_READ,
          UNSAFE_CHANGE,
          UPKEEP_FAILED,
          OPEN_PROBLEM,
          FILES_FAILED,
          OVERDUE,
          LAST_RUN_FAILED ->
          PARTIAL;
      case ROWS_DIFFER -> DIFFERENT;
      case API_LIMIT, TABLE_LOCKED, FILE_IN_USE -> POSTPONED;
    };
  }

  /** For a failure of one object, after which the others went on. */
  public static ExitCode ofObject(Failure.Code code) {
    return switch (code) {
      case NOT_REPLICABLE, SALESFORCE_REQUEST, DATABASE_STATEMENT, DUPLICATE_KEY -> PARTIAL;
      default -> ofCommand(code);
    };
  }

  /** {@code forProblems} is what the command exits with while a table has an open problem. */
  public static ExitCode of(List<? extends Report> reports, ExitCode forProblems) {
    return reports.stream()
        .map(report -> of(report.outcome(), forProblems))
        .reduce(OK, ExitCode::and);
  }

  private static ExitCode of(Outcome outcome, ExitCode forProblems) {
    Failure.Code code = outcome.code();
    ExitCode own =
        code == null ? OK : code == Failure.Code.OPEN_PROBLEM ? forProblems : ofObject(code);
    return outcome.problems().isEmpty() ? own : own.and(forProblems);
  }

  public int number() {
    return number;
  }

  /** Where several failures apply, the lowest number wins. */
  public ExitCode and(ExitCode other) {
    return this == OK || (other != OK && other.number < number) ? other : this;
  }
}
