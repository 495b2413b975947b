package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads Salesforce's log of deleted rows. */
public final class DeleteLogs {
  // Older periods may be answered without an error, yet incompletely.
  private static final Duration REACH = Duration.ofDays(15).minusHours(1);
  private static final Duration SHORTEST = Duration.ofMinutes(2);

  private final SoapApi soap;
  private final Instant now;

  public DeleteLogs(SoapApi soap, Instant now) {
    this.soap = soap;
    this.now = now;
  }

  /** Seconds are dropped from both bounds, so the end is rounded up to take in this minute. */
  Instant end() {
    return now.truncatedTo(ChronoUnit.MINUTES).plusSeconds(60);
  }

  Instant start(Instant since) {
    Instant start = since.isBefore(now.minus(REACH)) ? now.minus(REACH) : since;
    return Collections.min(List.of(start.truncatedTo(ChronoUnit.MINUTES), end().minus(SHORTEST)));
  }

  boolean reaches(Instant since) {
    return !since.isBefore(now.minus(REACH));
  }

  /** Passes on the Ids deleted since then. Some may come twice, or belong to another object. */
  public DeleteLogCoverage read(String object, Instant since, Consumer<String> ids) {
    DeleteLogCoverage coverage = read(object, start(since), end(), ids);
    return reaches(since) ? coverage : new DeleteLogCoverage(now, coverage.covered());
  }

  private DeleteLogCoverage read(String object, Instant start, Instant end, Consumer<String> ids) {
    try {
      return soap.getDeleted(object, start, end, ids);
    } catch (SalesforceFailure e) {
      long minutes = Duration.between(start, end).toMinutes();
      if (e.is("EXCEEDED_ID_LIMIT") && minutes >= 2 * SHORTEST.toMinutes()) {
        Instant middle = start.plus(Duration.ofMinutes(minutes / 2));
        DeleteLogCoverage earlier = read(object, start, middle, ids);
        DeleteLogCoverage later = read(object, middle, end, ids);
        return later.lostUntil() != null
            ? later
            : new DeleteLogCoverage(earlier.lostUntil(), later.covered());
      }
      if (e.isRefusal()) {
        return new DeleteLogCoverage(now, null);
      }
      throw e;
    }
  }

  public @Nullable Instant latestDateCovered(List<String> objects) {
    for (String object : objects.subList(0, Math.min(3, objects.size()))) {
      try {
        Instant covered = read(object, now, id -> {}).covered();
        if (covered != null) {
          return covered;
        }
      } catch (SalesforceFailure e) {
        // One object's fault must not stop the others.
        if (e.scope() == Failure.Scope.RUN) {
          throw e;
        }
      }
    }
    return null;
  }
}
