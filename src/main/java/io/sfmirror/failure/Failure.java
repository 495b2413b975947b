package io.sfmirror.failure;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** An expected failure, whose message names the cause and the remedy. */
public class Failure extends RuntimeException {
  private final ExitCode code;

  public Failure(ExitCode code, String message) {
    this(code, message, null);
  }

  public Failure(ExitCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public static Failure usage(String message) {
    return new Failure(ExitCode.USAGE, message);
  }

  /** The process was told to stop. Keeps the thread's interrupt flag for the callers above. */
  public static Failure stopped() {
    Thread.currentThread().interrupt();
    return new Failure(
        ExitCode.POSTPONED,
        "Stopped on request. Unfinished work was rolled back; the next run does it.");
  }

  /** Anything unexpected is a bug. */
  public static Failure of(Throwable failure) {
    return failure instanceof Failure known
        ? known
        : new Failure(
            ExitCode.BUG,
            "A bug in sfmirror: " + failure + ". Run again with --verbose and report the trace.",
            failure);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** The exit code when this ends the whole run. */
  public ExitCode code() {
    return code;
  }

  /** The exit code when this ends one object while the others go on. */
  public ExitCode codeForObject() {
    return code;
  }

  /** Whether the same work may succeed if it is tried again. */
  public boolean isTransient() {
    return false;
  }
}
