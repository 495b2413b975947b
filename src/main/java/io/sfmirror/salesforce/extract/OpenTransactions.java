package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks up to what time all of the org's transactions have ended. Salesforce documents that for
 * getUpdated alone, as its latestDateCovered.
 *
 * <p>Salesforce may clamp the answer to the period that is asked for, so the period has to start at
 * the last settled time. For a period from 11:58, a transaction open since 09:20 could be reported
 * as 11:58.
 */
public final class OpenTransactions {
  // The answer is the same for any object, and comes with the Ids of its changed rows. Every org
  // has these objects, which seldom change.
  private static final List<String> QUIET_OBJECTS = List.of("Organization", "BusinessHours");
  private static final int MOST_OBJECTS_TRIED = 3;
  private static final Duration REACH = Duration.ofDays(29);

  private final SoapApi soap;
  private final Instant now;
  private final DeleteLogs periods;

  public OpenTransactions(SoapApi soap, Instant now) {
    this.soap = soap;
    this.now = now;
    this.periods = new DeleteLogs(soap, now);
  }

  /** Null if Salesforce answers for none of the objects. */
  public @Nullable Instant latestDateCovered(List<String> objects, Instant since) {
    List<String> tried =
        Stream.concat(QUIET_OBJECTS.stream().filter(objects::contains), objects.stream())
            .distinct()
            .limit(MOST_OBJECTS_TRIED)
            .toList();
    for (String object : tried) {
      try {
        return ask(object, Collections.max(List.of(since, now.minus(REACH))));
      } catch (SalesforceFailure e) {
        // One object's fault must not stop the others.
        if (e.scope() == Failure.Scope.RUN) {
          throw e;
        }
      }
    }
    return null;
  }

  /**
   * A new org refuses a start from before it was made, so the period is halved until it is taken.
   */
  private @Nullable Instant ask(String object, Instant since) {
    Instant wanted = periods.validStart(since);
    Instant start = wanted;
    while (true) {
      try {
        Instant covered = soap.latestDateCovered(object, start, periods.end());
        // If the start was moved forward and the answer equals it, the answer may be clamped, and
        // the real time is unknown.
        return covered == null || (start.isAfter(wanted) && !covered.isAfter(start))
            ? null
            : covered;
      } catch (SalesforceFailure e) {
        Instant later =
            periods.validStart(start.plus(Duration.between(start, periods.end()).dividedBy(2)));
        if (!e.is("INVALID_REPLICATION_DATE") || !later.isAfter(start)) {
          throw e;
        }
        start = later;
      }
    }
  }
}
