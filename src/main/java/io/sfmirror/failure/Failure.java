package io.sfmirror.failure;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something expected went wrong. The message says what, and then what to do about it. */
public class Failure extends RuntimeException {
  /** The most that a failure affects. */
  public enum Scope {
    /** One call or statement. Asking in another way may work. */
    REQUEST,
    /** One object. The others can go on. */
    OBJECT,
    /** Every object. */
    RUN
  }

  /** What went wrong, the most serious first. */
  public enum Code {
    BUG(Scope.RUN),
    /** A mistake in the options, the config or a template. */
    USAGE(Scope.RUN),
    /** A table is missing, or is not one that sfmirror can use or may drop. */
    UNUSABLE_TABLE(Scope.OBJECT),
    NOT_REPLICABLE(Scope.OBJECT),
    /** No connection, no login, or a login to the wrong org. */
    SALESFORCE_ACCESS(Scope.RUN),
    SALESFORCE_REQUEST(Scope.REQUEST),
    /** No connection, or a missing privilege. */
    DATABASE_ACCESS(Scope.RUN),
    DAMAGED_CHECKPOINT(Scope.OBJECT),
    DATABASE_STATEMENT(Scope.REQUEST),
    DUPLICATE_KEY(Scope.REQUEST),
    /** Salesforce delivered some rows of a query, but not all. */
    INCOMPLETE_READ(Scope.REQUEST),
    /** Going on could lose rows or break a user's view. */
    UNSAFE_CHANGE(Scope.OBJECT),
    /** The changes are committed, but a reconcile, a formula refresh or a back-fill is failing. */
    UPKEEP_FAILED(Scope.OBJECT),
    /** The work waits until one of the table's problems closes, or is accepted. */
    OPEN_PROBLEM(Scope.OBJECT),
    /** The rows are committed, but a file cannot be downloaded, stored or removed. */
    FILES_FAILED(Scope.OBJECT),
    /** A table has gone too long without a successful sync. */
    OVERDUE(Scope.OBJECT),
    LAST_RUN_FAILED(Scope.OBJECT),
    ROWS_DIFFER(Scope.OBJECT),
    API_LIMIT(Scope.RUN),
    TABLE_LOCKED(Scope.OBJECT),
    FILE_IN_USE(Scope.RUN);

    private final Scope scope;

    Code(Scope scope) {
      this.scope = scope;
    }

    /** Whether its message may have a database's own words, which can quote a row. */
    public boolean mayQuoteRows() {
      return switch (this) {
        case BUG, DATABASE_ACCESS, DATABASE_STATEMENT, DUPLICATE_KEY, UPKEEP_FAILED -> true;
        default -> false;
      };
    }

    /** Whether nothing is broken, and the work is merely left to a later run. */
    public boolean postpones() {
      return this == API_LIMIT || this == TABLE_LOCKED || this == FILE_IN_USE;
    }
  }

  private final Code code;
  private final String what;
  private final String remedy;

  public Failure(Code code, String what, String remedy) {
    this(code, what, remedy, null);
  }

  public Failure(Code code, String what, String remedy, @Nullable Throwable cause) {
    super(cause);
    this.code = code;
    this.what = what;
    this.remedy = remedy;
  }

  public static Failure usage(String what, String remedy) {
    return new Failure(Code.USAGE, what, remedy);
  }

  public static Failure usage(String what, String remedy, Throwable cause) {
    return new Failure(Code.USAGE, what, remedy, cause);
  }

  /** Several mistakes at once, a line for each. Each line has its own remedy. */
  public static Failure usage(List<String> mistakes) {
    return usage(String.join("\n", mistakes), "");
  }

  /** Anything unexpected is a bug. */
  public static Failure of(Throwable thrown) {
    return thrown instanceof Failure known
        ? known
        : new Failure(
            Code.BUG,
            "A bug in sfmirror: " + thrown + ".",
            "Run again with --verbose and report the trace.",
            thrown);
  }

  /** Whether the org has no more calls to give just now. */
  public static boolean isApiLimit(Throwable thrown) {
    return thrown instanceof Failure failure && failure.code == Code.API_LIMIT;
  }

  /** Whether nothing is wrong with what a read has brought so far, so that it can be resumed. */
  public boolean leavesRestToLaterAttempt() {
    return code == Code.API_LIMIT || isTransient();
  }

  /** With a sentence in front, such as one on what has been done all the same. */
  public Failure prefixed(String sentence) {
    return new Failure(code, sentence + " " + what, remedy, this);
  }

  /** The same message under another code. */
  public Failure as(Code other) {
    return new Failure(other, what, remedy, this);
  }

  @Override
  public String getMessage() {
    return remedy.isEmpty() ? what : what + " " + remedy;
  }

  public Code code() {
    return code;
  }

  public Scope scope() {
    return code.scope;
  }

  /**
   * Whether a whole server is out of service, so that other objects need not try for themselves.
   */
  public boolean isOutage() {
    return false;
  }

  /** Whether the retries that a transient fault gets have been spent already. */
  public boolean wasRetried() {
    return false;
  }

  /** Whether the same work may succeed if it is simply tried again. */
  public boolean isTransient() {
    return false;
  }
}
