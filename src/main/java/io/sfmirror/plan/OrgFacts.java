package io.sfmirror.plan;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What Salesforce said at the start of the run. Both times must be read before any query for rows.
 *
 * <p>Say a transaction began at 09:00, the query ran at 10:00 without its rows, and it committed at
 * 10:01. Asked at 10:02, Salesforce would say that nothing is open, and no later window would reach
 * back to the rows stamped 09:00.
 *
 * @param now Salesforce's clock
 * @param latestDateCovered every transaction that began before this has ended; null if Salesforce
 *     did not say
 * @param localNow this machine's clock at {@code now}
 * @param latestTime the clock when it was last read, which is {@code now} unless it was read again
 * @param userZone the API user's time zone; null unless this run has asked for it
 */
public record OrgFacts(
    String orgId,
    Instant now,
    @Nullable Instant latestDateCovered,
    Instant localNow,
    Instant latestTime,
    @Nullable ZoneId userZone) {
  // Salesforce's servers do not agree to the second.
  private static final Duration SKEW = Duration.ofMinutes(1);

  public OrgFacts(
      String orgId, Instant now, @Nullable Instant latestDateCovered, Instant localNow) {
    this(orgId, now, latestDateCovered, localNow, now, null);
  }

  public OrgFacts withLatestTime(Instant time) {
    return new OrgFacts(orgId, now, latestDateCovered, localNow, time, userZone);
  }

  public OrgFacts withUserZone(ZoneId zone) {
    return new OrgFacts(orgId, now, latestDateCovered, localNow, latestTime, zone);
  }

  public boolean isInFuture(Instant time) {
    return time.isAfter(latestTime.plus(SKEW));
  }
}
