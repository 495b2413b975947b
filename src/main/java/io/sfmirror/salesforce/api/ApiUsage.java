package io.sfmirror.salesforce.api;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.ApiReserve;
import io.sfmirror.failure.Failure;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The org's use of its daily API calls, as its replies report it, and the guard on the reserve. */
public final class ApiUsage {
  private static final Pattern HEADER =
      Pattern.compile("(?:^|[,;\\s])api-usage=(\\d{1,18})/(\\d{1,18})");

  private static final int PERCENT_KEPT_FOR_ROWS = 10;

  private final ApiReserve reserve;
  private long used;
  private long limit;

  public ApiUsage(ApiReserve reserve) {
    this.reserve = reserve;
  }

  /** Forgets the figures, or a scheduler would never learn that calls have come free. */
  public synchronized void beginRun() {
    used = 0;
    limit = 0;
  }

  /** The calls that can be made before the reserve is reached. */
  public synchronized long callsLeft() {
    return limit > 0 ? limit - reserve.calls(limit) - used : Long.MAX_VALUE;
  }

  /** The daily calls that downloads of files may take; 0 until a reply has reported the limit. */
  public synchronized long allowanceForFiles() {
    return allowance() - keptForRows();
  }

  private long allowance() {
    return Math.max(0, limit - reserve.calls(limit));
  }

  /** The calls above the reserve that downloads and change events leave to the runs. */
  public synchronized long keptForRows() {
    return allowance() * PERCENT_KEPT_FOR_ROWS / 100;
  }

  /**
   * Salesforce counts calls over 24 hours, so a long queue of files that took the last call would
   * hold up the rows for a day.
   */
  public synchronized void beforeDownload() {
    if (callsLeft() <= keptForRows()) {
      throw new Failure(
          Failure.Code.API_LIMIT,
          "The org has used %s of its %s daily API calls. The API reserve leaves %s for others, and %s more are kept for rows."
              .formatted(used, limit, reserve.calls(limit), keptForRows()),
          "A later run goes on; to go on now, lower salesforce.apiReserve.");
    }
  }

  synchronized void beforeCall() {
    if (callsLeft() <= 0) {
      throw new Failure(
          Failure.Code.API_LIMIT,
          "The API reserve is reached: the org has used %s of its %s daily calls, and %s are left for others."
              .formatted(used, limit, reserve.calls(limit)),
          "A later run goes on; to go on now, lower salesforce.apiReserve.");
    }
    used++;
  }

  synchronized void report(long nowUsed, long nowLimit) {
    // Replies of parallel calls arrive out of order, and the count must include calls under way.
    used = Math.max(used, nowUsed);
    limit = nowLimit;
  }

  void report(@Nullable String header) {
    Matcher usage = HEADER.matcher(requireNonNullElse(header, ""));
    if (usage.find()) {
      report(Long.parseLong(usage.group(1)), Long.parseLong(usage.group(2)));
    }
  }

  public synchronized long used() {
    return used;
  }

  /** 0 until a reply has reported it. */
  public synchronized long limit() {
    return limit;
  }
}
