package io.sfmirror.target.jdbc.dialect;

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
    if (LOG.isDebugEnabled()) {
      int values = statement.startsWith("INSERT") ? statement.indexOf(" VALUES (") : -1;
      LOG.debug(
          "SQL: {}",
          statement
              .substring(0, Math.min(LONGEST, values < 0 ? statement.length() : values))
              .replaceAll("\\s+", " "));
    }
  }
}
