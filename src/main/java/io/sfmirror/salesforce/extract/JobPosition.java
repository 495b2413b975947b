package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a Bulk job's results go on. The rows of several jobs arrive mixed, so a commit can fall in
 * the middle of a page. Such a page is asked for again, and its first rows are skipped.
 *
 * @param version the API version that created the job, and has to read it
 * @param rowsBefore how many rows the earlier pages had
 * @param locator that of the current page. It is empty for the first page, and "null" after the
 *     last, as Salesforce writes it.
 * @param rowsOfPage how many rows of the current page have been delivered
 * @param lastId the Id of the last of those, or empty
 */
record JobPosition(
    String job, int version, long rowsBefore, String locator, long rowsOfPage, String lastId) {
  private static final String PREFIX = "bulk:";
  private static final String AFTER_LAST_PAGE = "null";
  // Earlier releases may have stored "/unlisted" after the version, which is ignored.
  private static final Pattern CURSOR =
      Pattern.compile(PREFIX + "(\\w+):(\\d+)(?:/unlisted|/(\\d+)/(\\w+))?:(\\d+):(.*)");

  static JobPosition startOf(String job, int version) {
    return new JobPosition(job, version, 0, "", 0, "");
  }

  /** Empty if the cursor is not that of a Bulk job. */
  static Optional<JobPosition> parse(String cursor) {
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new JobPosition(
            parts.group(1),
            Integer.parseInt(parts.group(2)),
            Long.parseLong(parts.group(5)),
            parts.group(6),
            Long.parseLong(requireNonNullElse(parts.group(3), "0")),
            requireNonNullElse(parts.group(4), "")));
  }

  String cursor() {
    String withinPage = rowsOfPage == 0 ? "" : "/" + rowsOfPage + "/" + lastId;
    return PREFIX + job + ":" + version + withinPage + ":" + rowsBefore + ":" + locator;
  }

  /** How many rows the job has delivered. */
  long rows() {
    return rowsBefore + rowsOfPage;
  }

  boolean hasEnded() {
    return locator.equals(AFTER_LAST_PAGE);
  }

  JobPosition afterRows(int more, String idOfLast) {
    return new JobPosition(job, version, rowsBefore, locator, rowsOfPage + more, idOfLast);
  }

  JobPosition atPage(String nextLocator) {
    return new JobPosition(job, version, rows(), nextLocator, 0, "");
  }

  JobPosition ended() {
    return atPage(AFTER_LAST_PAGE);
  }
}
