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

  synchronized void beforeCall() {
    if (callsLeft() <= 0) {
      throw new Failure(
          Failure.Code.API_LIMIT,
          "The API reserve is reached: the org has used "
              + used
              + " of its "
              + limit
              + " daily calls, and "
              + reserve.calls(limit)
              + " are left for others.",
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

  /** 0 until a reply has told. */
  public synchronized long limit() {
    return limit;
  }
}
