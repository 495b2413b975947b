package io.sfmirror.target.jdbc.dialect;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;

/** A failure that the database reported. */
public final class DatabaseFailure extends Failure {
  /** What the dialects sort their errors into. */
  public enum Kind {
    CONNECTION(
        Code.DATABASE_ACCESS,
        "Cannot reach the database",
        "Check target.url, and that the server is up."),
    ACCESS(
        Code.DATABASE_ACCESS,
        "The database refused access",
        "Check target.url, user and password, and the privileges in docs/databases.md."),
    IN_USE(
        Code.FILE_IN_USE,
        "Another process has the database file open",
        "Close it, or let the next run try again."),
    CONFLICT(
        Code.DATABASE_STATEMENT,
        "The database gave up on a lock",
        "Look for long transactions on the table; the next run tries again."),
    DUPLICATE(
        Code.DUPLICATE_KEY,
        "The database refused a duplicate",
        "Check your own unique indexes on the table."),
    OTHER(
        Code.DATABASE_STATEMENT,
        "The database refused a statement",
        "Check your own constraints, triggers and templates; --verbose shows the statement.");

    private final Code code;
    private final String problem;
    private final String remedy;

    Kind(Code code, String problem, String remedy) {
      this.code = code;
      this.problem = problem;
      this.remedy = remedy;
    }
  }

  private static final int LONGEST_DETAIL = 400;

  private final Kind kind;

  public DatabaseFailure(Kind kind, Throwable cause) {
    super(kind.code, kind.problem + ": " + detail(cause) + ".", kind.remedy, cause);
    this.kind = kind;
  }

  private static String detail(Throwable failure) {
    String detail =
        requireNonNullElse(failure.getMessage(), failure.toString())
            .strip()
            .replaceAll("\\s+", " ")
            .replaceFirst("\\.$", "");
    return detail.length() > LONGEST_DETAIL ? detail.substring(0, LONGEST_DETAIL) : detail;
  }

  public boolean isConnectionLost() {
    return kind == Kind.CONNECTION;
  }

  @Override
  public boolean isTransient() {
    return kind == Kind.CONNECTION || kind == Kind.CONFLICT;
  }
}
