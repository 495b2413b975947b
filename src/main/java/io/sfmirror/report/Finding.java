package io.sfmirror.report;

import io.sfmirror.failure.Failure.Code;
import org.jspecify.annotations.Nullable;

/**
 * One line of the report of {@code check}.
 *
 * @param code null unless the level is PROBLEM
 * @param ofOneObject whether a sync would go on with the other objects
 */
public record Finding(
    String area, Level level, String message, @Nullable Code code, boolean ofOneObject) {

  /** How much a finding matters. */
  public enum Level {
    OK,
    WARNING,
    PROBLEM
  }

  public static Finding note(String area, Level level, String message) {
    return new Finding(area, level, message, null, false);
  }

  public static Finding problem(String area, Code code, String message) {
    return new Finding(area, Level.PROBLEM, message, code, false);
  }
}
