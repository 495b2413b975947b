package io.sfmirror.salesforce.http;

import io.sfmirror.report.LogContext;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs what is sent to Salesforce, for --verbose. Replies are left out, as they are customers'
 * data.
 */
public final class CallLog {
  private static final Logger LOG = LoggerFactory.getLogger(CallLog.class);
  // A query for rows by Id has up to 2,000 of them.
  private static final Pattern LONG_ID_LIST = Pattern.compile("(IN \\((?:'\\w+',){5})[\\w',]+\\)");

  private CallLog() {}

  public static void soql(String query) {
    if (LogContext.isVerbose()) {
      LOG.debug(
          "SOQL: {}", LONG_ID_LIST.matcher(query).replaceAll("$1...)").replaceAll("\\s+", " "));
    }
  }

  /** The URL's query string is left out, as it may hold a locator. */
  static void call(HttpRequest request, String operation, int status, long startNanos) {
    if (LogContext.isVerbose()) {
      LOG.debug(
          "Call: {} {}{}: HTTP {} after {} ms",
          request.method(),
          request.uri().getRawPath(),
          operation.isEmpty() ? "" : " " + operation,
          status,
          Duration.ofNanos(System.nanoTime() - startNanos).toMillis());
    }
  }
}
