package io.sfmirror.database.dialect;

import io.sfmirror.report.LogContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each statement just before it is sent, for --verbose. Values of rows are left out, as they
 * are customers' data.
 */
public final class StatementLog {
  private static final Logger LOG = LoggerFactory.getLogger(StatementLog.class);
  private static final int LONGEST = 2000;

  private StatementLog() {}

  public static void log(String statement) {
    if (LogContext.isVerbose()) {
      LOG.debug("SQL: {}", excerpt(statement, LONGEST));
    }
  }

  /** The start of the statement, on one line and without rows' values. */
  public static String excerpt(String statement, int longest) {
    int values = statement.startsWith("INSERT") ? statement.indexOf(" VALUES (") : -1;
    if (values < 0) {
      // The literal that JsonRows writes begins like this.
      values = statement.indexOf("'[[");
    }
    return statement
        .substring(0, Math.min(longest, values < 0 ? statement.length() : values))
        .replaceAll("\\s+", " ");
  }
}
