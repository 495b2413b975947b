package io.sfmirror.database.trino;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.lease.Lease;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts Trino's errors by their codes, as its driver gives no SQLSTATE. */
final class TrinoErrors {

  private static final int PERMISSION_DENIED = 4;

  private static final int TRANSACTION_CONFLICT = 24;

  private static final int TABLE_NOT_FOUND = 46;

  private static final int ICEBERG_COMMIT_ERROR = 84_148_236;

  // A worker is gone or does not answer, or the cluster is starting, stopping or has no workers.
  private static final Set<Integer> CLUSTER_ERRORS =
      Set.of(
          65_537, // TOO_MANY_REQUESTS_FAILED
          65_539, // PAGE_TRANSPORT_ERROR
          65_540, // PAGE_TRANSPORT_TIMEOUT
          65_541, // NO_NODES_AVAILABLE
          65_542, // REMOTE_TASK_ERROR
          65_544, // REMOTE_TASK_MISMATCH
          65_545, // SERVER_SHUTTING_DOWN
          65_548, // SERVER_STARTING_UP
          65_558); // REMOTE_HOST_GONE

  // ICEBERG_COMMIT_ERROR also stands for refused changes of columns, and for unknown outcomes.
  private static final Pattern CONCURRENT_COMMIT =
      Pattern.compile(
          "(?i)conflicting|concurrent|cannot commit|missing required files|stale table"
              + " metadata|metadata location");

  private TrinoErrors() {}

  static Kind classify(SQLException failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    int code = failure.getErrorCode();
    if (message.contains(Lease.LOST)) {
      return Kind.LEASE_LOST;
    }
    if (code == PERMISSION_DENIED
        || message.contains("Authentication failed")
        || message.contains("TLS/SSL is required")) {
      return Kind.ACCESS;
    }
    if (code == TRANSACTION_CONFLICT
        || (code == ICEBERG_COMMIT_ERROR && CONCURRENT_COMMIT.matcher(message).find())) {
      return Kind.CONFLICT;
    }
    if (code == TABLE_NOT_FOUND) {
      return Kind.NO_SUCH_TABLE;
    }
    // An error of the server begins like this. Any other is the driver's, about its HTTP calls.
    boolean isFromServer = message.startsWith("Query failed");
    return CLUSTER_ERRORS.contains(code) || !isFromServer ? Kind.CONNECTION : Kind.OTHER;
  }
}
