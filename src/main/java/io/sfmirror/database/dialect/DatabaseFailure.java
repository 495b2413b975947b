package io.sfmirror.database.dialect;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import java.sql.SQLException;

/** A failure that the database reported. */
public final class DatabaseFailure extends Failure {

  /** What the dialects sort their errors into. */
  public enum Kind {
    /** One connection was lost. */
    CONNECTION(
        Code.DATABASE_ACCESS,
        "Cannot reach the database",
        "Check target.url, and that the server is up."),
    /** No new connection could be had. */
    UNREACHABLE(
        Code.DATABASE_ACCESS,
        "Cannot reach the database",
        "Check target.url, and that the server is up."),
    /** No new connection could be had, until another has been closed. */
    TOO_MANY_CONNECTIONS(
        Code.DATABASE_ACCESS,
        "The database has too many connections",
        "Lower parallelism, or let the user have more connections."),
    /** The server is there, and is starting or moving the database. */
    STARTING(
        Code.DATABASE_ACCESS,
        "The database is not available yet",
        "If it does not come up by itself, ask its administrator."),
    CERTIFICATE(
        Code.DATABASE_ACCESS,
        "The database server's certificate is not trusted",
        "Name the certificate to trust in target.url, as docs/databases.md says."),
    READ_ONLY(
        Code.DATABASE_ACCESS,
        "The database is read-only",
        "After a failover, the next run connects anew. If it lasts, point target.url at the primary"
            + " server."),
    FOREIGN_KEY(
        Code.DATABASE_STATEMENT,
        "A foreign key is in the way",
        "Drop that key: each table commits on its own, so a row can arrive before the one that it"
            + " refers to, or outlive it. An index serves joins as well."),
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
        "End that transaction, or let the next run try again."),
    /** Another run has taken the table's lease over. */
    LEASE_LOST(
        Code.TABLE_LOCKED,
        "Another run has taken the table over",
        "That run goes on with it. If this one was merely slow, raise target.lease."),
    DUPLICATE(
        Code.DUPLICATE_KEY,
        "The database refused a duplicate",
        "Check your own unique indexes on the table. If the other row is gone from Salesforce, sync"
            + " --full removes it first."),
    NO_SPACE(
        Code.DATABASE_STATEMENT,
        "The database has run out of space",
        "Give it or its log more room, and run again."),
    NO_SUCH_TABLE(
        Code.DATABASE_STATEMENT,
        "The database lacks a table",
        "If it was dropped during the run, run again. Otherwise check your own templates."),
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

  private final Throwable reported;
  private boolean retried;
  private boolean isOfAlter;

  public DatabaseFailure(Kind kind, Throwable cause) {
    this(kind, cause, "");
  }

  private DatabaseFailure(Kind kind, Throwable cause, String finding) {
    super(kind.code, kind.problem + ": " + detail(cause) + "." + finding, kind.remedy, cause);
    this.kind = kind;
    this.reported = cause;
  }

  /** Adds a sentence about the cause, which the database's own message lacks. */
  public DatabaseFailure with(String finding) {
    return new DatabaseFailure(kind, reported, " " + finding);
  }

  public DatabaseFailure markRetried() {
    retried = true;
    return this;
  }

  @Override
  public boolean wasRetried() {
    return retried;
  }

  /** Notes that it was a change of a table's columns that failed. */
  public DatabaseFailure markedAsAlter() {
    isOfAlter = true;
    return this;
  }

  public boolean isBlockedAlter() {
    return isOfAlter && kind == Kind.CONFLICT;
  }

  public Kind kind() {
    return kind;
  }

  private static String detail(Throwable failure) {
    String detail =
        requireNonNullElse(failure.getMessage(), failure.toString())
            .strip()
            // Trino's driver puts the class of a cause into its own message.
            .replaceAll("\\bjava\\.[\\w.]+Exception: ", "")
            .replaceAll("\\s+", " ")
            .replaceFirst("\\.$", "");
    return detail.length() > LONGEST_DETAIL ? detail.substring(0, LONGEST_DETAIL) : detail;
  }

  /** Whether the database gave up on a lock, or on a clash with another commit. */
  public static boolean isConflict(RuntimeException thrown) {
    return thrown instanceof DatabaseFailure failure && failure.kind == Kind.CONFLICT;
  }

  public boolean isConnectionLost() {
    return kind == Kind.CONNECTION
        || kind == Kind.UNREACHABLE
        || kind == Kind.TOO_MANY_CONNECTIONS
        || kind == Kind.STARTING;
  }

  /**
   * Whether the server itself said no, as it does when it has too many connections. The SQL states
   * 08 and 57 otherwise mean that it cannot be reached or is shutting down.
   */
  public boolean isRefusalByServer() {
    return kind == Kind.TOO_MANY_CONNECTIONS
        || (!state().isEmpty() && !state().matches("(08|57).*"));
  }

  private String state() {
    return reported instanceof SQLException failure
        ? requireNonNullElse(failure.getSQLState(), "")
        : "";
  }

  /** Too many connections are no outage, as one is freed when another object finishes. */
  @Override
  public boolean isOutage() {
    return kind == Kind.UNREACHABLE || kind == Kind.STARTING || kind == Kind.READ_ONLY;
  }

  @Override
  public boolean isTransient() {
    return isConnectionLost() || kind == Kind.READ_ONLY || kind == Kind.CONFLICT;
  }
}
