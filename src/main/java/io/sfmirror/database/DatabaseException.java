package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;

/** A failure that the database reported. */
public final class DatabaseException extends Failure {
  enum Kind {
    CONNECTION("Cannot reach the database: ", "Check target.url, and that the server is up."),
    ACCESS(
        "The database refused access: ",
        "Check target.url, user and password, and the privileges in docs/databases.md."),
    IN_USE(
        "Another process has the database file open: ", "Close it, or let the next run try again."),
    CONFLICT(
        "The database gave up on a lock: ",
        "Look for long transactions on the table; the next run tries again."),
    DUPLICATE("The database refused a duplicate: ", "Check your own unique indexes on the table."),
    OTHER(
        "The database refused a statement: ",
        "Check your own constraints, triggers and templates; --verbose shows the statement.");

    private final String lead;
    private final String remedy;

    Kind(String lead, String remedy) {
      this.lead = lead;
      this.remedy = remedy;
    }
  }

  private static final int LONGEST_DETAIL = 400;

  private final Kind kind;

  DatabaseException(Kind kind, Throwable cause) {
    super(
        kind == Kind.IN_USE ? ExitCode.POSTPONED : ExitCode.DATABASE,
        kind.lead + detail(cause) + ". " + kind.remedy,
        cause);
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

  public boolean isDuplicate() {
    return kind == Kind.DUPLICATE;
  }

  boolean isConnectionLost() {
    return kind == Kind.CONNECTION;
  }

  @Override
  public boolean isTransient() {
    return kind == Kind.CONNECTION || kind == Kind.CONFLICT;
  }

  @Override
  public ExitCode codeForObject() {
    return kind == Kind.CONNECTION || kind == Kind.ACCESS || kind == Kind.IN_USE
        ? code()
        : ExitCode.PARTIAL;
  }
}
