package io.sfmirror.salesforce.http;

import io.sfmirror.failure.Failure;
import java.net.URI;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A call to Salesforce that failed. Failures are told apart by Salesforce's error, not by object
 * name.
 */
public final class SalesforceFailure extends Failure {
  private static final Set<String> TRANSIENT_CODES =
      Set.of(
          "SERVER_UNAVAILABLE",
          "UNKNOWN_EXCEPTION",
          "API_CURRENTLY_DISABLED",
          "REQUEST_RUNNING_TOO_LONG",
          "TEMPORARY_QUERY_MORE_FAILURE",
          "UNABLE_TO_LOCK_ROW");
  private static final Set<Integer> TRANSIENT_STATUSES = Set.of(406, 408, 420, 429);

  private static final String TRY_LATER =
      "If it keeps happening, see https://status.salesforce.com.";

  private final String errorCode;
  private final String detail;
  private final boolean isTransient;

  private SalesforceFailure(
      Code code,
      String errorCode,
      String detail,
      String problem,
      String remedy,
      boolean isTransient,
      @Nullable Throwable cause) {
    super(code, problem, remedy, cause);
    this.errorCode = errorCode;
    this.detail = detail;
    this.isTransient = isTransient;
  }

  public static SalesforceFailure refused(int status, String errorCode, String text) {
    // Query errors begin with an excerpt of the query and a caret.
    String detail =
        text.replaceFirst("(?s)^.*ERROR at Row:\\d+:Column:\\d+", "")
            .strip()
            .replaceAll("\\s+", " ");
    boolean limit = errorCode.equals("REQUEST_LIMIT_EXCEEDED");
    boolean concurrent = limit && detail.contains("Concurrent");
    boolean isTransient =
        concurrent
            || TRANSIENT_CODES.contains(errorCode)
            || detail.contains("TEMPORARY_QUERY_MORE_FAILURE")
            || isTransientStatus(status);
    return new SalesforceFailure(
        limit ? Code.API_LIMIT : Code.SALESFORCE_REQUEST,
        errorCode,
        detail,
        "Salesforce answered " + errorCode + ": " + detail + (detail.endsWith(".") ? "" : "."),
        Advice.forError(errorCode + " " + detail),
        isTransient,
        null);
  }

  /** A reply that is not from the API: a proxy's or a maintenance page. Its body is never shown. */
  public static SalesforceFailure page(int status) {
    boolean isTransient = isTransientStatus(status) || status == 200;
    String problem =
        "Salesforce's address answered HTTP " + status + " with something other than an API reply.";
    return new SalesforceFailure(
        Code.SALESFORCE_REQUEST,
        "HTTP_" + status,
        "",
        problem,
        isTransient ? TRY_LATER : "Check salesforce.url and any proxy.",
        isTransient,
        null);
  }

  public static SalesforceFailure broken(String what, @Nullable Throwable cause) {
    String problem = "A reply from Salesforce was incomplete or unreadable (" + what + ").";
    return new SalesforceFailure(
        Code.SALESFORCE_REQUEST, "BROKEN_REPLY", what, problem, TRY_LATER, true, cause);
  }

  public static SalesforceFailure jobOverdue(String job, String state, String waited) {
    return new SalesforceFailure(
        Code.SALESFORCE_REQUEST,
        "JOB_OVERDUE",
        "",
        "Bulk job " + job + " was still " + state + " after " + waited + ", and was aborted.",
        "If jobs of this object need longer, raise bulkTimeout, or for upkeep lower upkeepRows.",
        false,
        null);
  }

  static SalesforceFailure unreachable(
      URI uri, String why, boolean isTransient, @Nullable Throwable cause) {
    String problem = "Cannot connect to Salesforce at " + uri.getAuthority() + ": " + why + ".";
    return new SalesforceFailure(
        Code.SALESFORCE_ACCESS,
        "UNREACHABLE",
        why,
        problem,
        "Check salesforce.url, the network and HTTPS_PROXY.",
        isTransient,
        cause);
  }

  private static boolean isTransientStatus(int status) {
    return status >= 500 || TRANSIENT_STATUSES.contains(status);
  }

  public boolean is(String... codes) {
    return List.of(codes).contains(errorCode);
  }

  public boolean says(String text) {
    return detail.contains(text);
  }

  /** A smaller range of rows may succeed. */
  public boolean isTooLarge() {
    return is("QUERY_TIMEOUT", "OPERATION_TOO_LARGE");
  }

  /** The org has too many long requests under way. */
  public boolean isConcurrencyLimit() {
    return is("REQUEST_LIMIT_EXCEEDED") && isTransient;
  }

  public boolean isJobOverdue() {
    return is("JOB_OVERDUE");
  }

  public boolean isNoQueryMore() {
    return is("EXCEEDED_ID_LIMIT") && says("queryMore");
  }

  /** Whether this concerns the one request alone, so that another way of asking may work. */
  public boolean isRefusal() {
    return !isTransient && scope() == Scope.REQUEST;
  }

  /** For a call about several objects: whether leaving one out may help. */
  public boolean mayConcernOneObject() {
    return is("UNKNOWN_EXCEPTION") || (isRefusal() && !errorCode.startsWith("HTTP_"));
  }

  /** A field was deleted or hidden since the describe, or a filter names one that never was. */
  public boolean isUnknownField() {
    return is("INVALID_FIELD") && says("No such column");
  }

  /** The object takes no filter of this kind, or only takes others. */
  public boolean isFilterRefused() {
    return is("BIG_OBJECT_UNSUPPORTED_OPERATION")
        || says("can not be filtered")
        || obstacle() != null;
  }

  /** Why the object cannot be read as a whole, if that is what Salesforce is saying. */
  public @Nullable String obstacle() {
    boolean needsFilter =
        is("MALFORMED_QUERY", "API_ERROR")
            && (says("a filter on a reified column") || says("Implementation restriction"));
    return needsFilter
            || is(
                "EXTERNAL_OBJECT_UNSUPPORTED_EXCEPTION",
                "INVALID_TYPE_FOR_OPERATION",
                "BIG_OBJECT_UNSUPPORTED_OPERATION")
        ? "Salesforce refuses a plain query (" + errorCode + ": " + detail + ")"
        : null;
  }

  @Override
  public boolean isTransient() {
    return isTransient;
  }

  @Override
  public boolean isOutage() {
    return is("UNREACHABLE");
  }
}
