package io.sfmirror.salesforce.http;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.NotReplicable;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A call to Salesforce that failed. Failures are told apart by Salesforce's error, not by object
 * name.
 */
public final class SalesforceFailure extends Failure {
  // Parts of codes, as each of Salesforce's features has its own, such as
  // DATACLOUD_API_SERVER_BUSY_EXCEPTION. The token endpoint's are in lower case.
  private static final Pattern TRANSIENT_CODES =
      Pattern.compile(
          "(?i)UNAVAILABLE|UNKNOWN_(EXCEPTION|ERROR)|API_CURRENTLY_DISABLED|RUNNING_TOO_LONG|TEMPORAR"
              + "|UNABLE_TO_LOCK_ROW|BUSY|IN_MAINTENANCE|CONCURRENT|RATE_(LIMIT|EXCEEDED)"
              + "|(INTERNAL|SERVER)_ERROR|(CONNECTION|TIMEOUT|SERVER)_EXCEPTION");
  // These texts mark an error as transient although its code, such as invalid_grant, does not.
  private static final Pattern TRANSIENT_TEXTS =
      Pattern.compile(
          "(?i)TEMPORARY_QUERY_MORE_FAILURE|already being processed|retry your request"
              + "|login rate exceeded|try again later|temporarily unavailable");
  // Repeating these, under whatever HTTP status, would lock the user out.
  private static final Pattern WRONG_CREDENTIALS =
      Pattern.compile(
          "INVALID_LOGIN|PASSWORD_LOCKOUT|LOGIN_MUST_USE_SECURITY_TOKEN|authentication failure"
              + "|invalid_client|expired access/refresh token|TOKEN_REQUIRED|[Ff]rozen");
  // These concern the org, the session, a limit or one way of asking, and not the object.
  private static final Pattern OTHER_CAUSES =
      Pattern.compile(
          "^(HTTP|JOB|ORG|TXN_SECURITY)_|_FOR_ORG|SESSION|AUTH_HEADER|JWT_FORMAT|API_VERSION|LOCATOR|HALTED|LIMIT_EXCEEDED|TIMEOUT|_TOO_");
  // Matches Salesforce's own codes, but not SOAP's "Client" or sfmirror's BROKEN_REPLY.
  private static final Pattern API_CODE = Pattern.compile("(?!BROKEN_REPLY)[A-Z0-9_]+");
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
        (concurrent
                || TRANSIENT_CODES.matcher(errorCode).find()
                || (!limit && TRANSIENT_TEXTS.matcher(detail).find())
                || isTransientStatus(status))
            && !WRONG_CREDENTIALS.matcher(errorCode + " " + detail).find();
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

  /** The call's result, or nothing if Salesforce refuses this one request. */
  public static <T> Optional<T> unlessRefused(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (SalesforceFailure e) {
      if (!e.isRefusal()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static boolean isTransientStatus(int status) {
    return status >= 500 || TRANSIENT_STATUSES.contains(status);
  }

  public boolean is(String... codes) {
    return List.of(codes).contains(errorCode);
  }

  public String errorCode() {
    return errorCode;
  }

  public boolean says(String text) {
    return detail.contains(text);
  }

  /** A new session may be accepted. An expired token in JWT format has codes of its own. */
  public boolean isSessionEnded() {
    // "Not valid for use with the REST API" is no expiry: a new session would be refused too.
    return is("INVALID_SESSION_ID", "INVALID_AUTH_HEADER", "INVALID_JWT_FORMAT", "HTTP_401")
        && !says("not valid for use with");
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
        || isPermanentRefusal();
  }

  /** Salesforce cannot make sense of the query, which the user's filter may be to blame for. */
  public boolean isInvalidQuery() {
    return is("MALFORMED_QUERY", "INVALID_FIELD", "INVALID_QUERY_FILTER_OPERATOR");
  }

  /**
   * Whether Salesforce may be refusing every query of the object. Objects use many different codes
   * for that, so any code counts unless it names another cause. The caller has to ask a second time
   * to be sure.
   */
  public boolean mayMeanObjectIsUnreadable() {
    return scope() == Scope.REQUEST
        && !TRANSIENT_CODES.matcher(errorCode).find()
        && !TRANSIENT_TEXTS.matcher(detail).find()
        && !OTHER_CAUSES.matcher(errorCode).find()
        && API_CODE.matcher(errorCode).matches()
        && !isUnknownField();
  }

  /** For a refusal that is known to be permanent. */
  public NotReplicable asRefusalOf(String object) {
    return new NotReplicable(
        object, "Salesforce refuses a plain query (" + errorCode + ": " + detail + ")");
  }

  /** The object can be read only with a filter of a certain kind. */
  public boolean demandsFilter() {
    return is("MALFORMED_QUERY", "API_ERROR")
        && (says("a filter on a reified column") || says("Implementation restriction"));
  }

  /**
   * Whether it is one of the errors by which Salesforce is known to refuse an object permanently.
   */
  public boolean isPermanentRefusal() {
    return demandsFilter()
        || is(
            "EXTERNAL_OBJECT_UNSUPPORTED_EXCEPTION",
            "INVALID_TYPE_FOR_OPERATION",
            "BIG_OBJECT_UNSUPPORTED_OPERATION");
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
