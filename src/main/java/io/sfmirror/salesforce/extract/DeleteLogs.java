package io.sfmirror.salesforce.extract;

import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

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
    return validStart(reaches(since) ? since : now.minus(REACH));
  }

  /** A whole minute, and far enough from the end. */
  Instant validStart(Instant since) {
    return Collections.min(List.of(since.truncatedTo(ChronoUnit.MINUTES), end().minus(SHORTEST)));
  }

  boolean reaches(Instant since) {
    return !since.isBefore(now.minus(REACH));
  }

  /** Passes on the Ids deleted since then. Some may come twice, or belong to another object. */
  public DeleteLogCoverage read(String object, Instant since, Consumer<String> ids) {
    DeleteLogCoverage coverage = read(object, start(since), end(), ids);
    return reaches(since) ? coverage : new DeleteLogCoverage(now);
  }

  private DeleteLogCoverage read(String object, Instant start, Instant end, Consumer<String> ids) {
    try {
      return readInPieces(object, start, end, ids);
    } catch (SalesforceFailure e) {
      if (!e.isRefusal()) {
        throw e;
      }
      return e.is("INVALID_REPLICATION_DATE")
          ? readWhatIsLeft(object, start, end, ids)
          : new DeleteLogCoverage(now);
    }
  }

  /** Halves a period that has too many Ids for one answer. */
  private DeleteLogCoverage readInPieces(
      String object, Instant start, Instant end, Consumer<String> ids) {
    try {
      return soap.getDeleted(object, start, end, ids);
    } catch (SalesforceFailure e) {
      long minutes = Duration.between(start, end).toMinutes();
      if (!e.is("EXCEEDED_ID_LIMIT") || minutes < 2 * SHORTEST.toMinutes()) {
        throw e;
      }
      Instant middle = start.plus(Duration.ofMinutes(minutes / 2));
      DeleteLogCoverage earlier = read(object, start, middle, ids);
      DeleteLogCoverage later = read(object, middle, end, ids);
      return later.lostUntil() != null ? later : earlier;
    }
  }

  /**
   * For a start that is refused, being before the org was made or before a purge of the log.
   * Salesforce does not say what the earliest start is, so that is found by halving, to the minute.
   */
  private DeleteLogCoverage readWhatIsLeft(
      String object, Instant refusedStart, Instant end, Consumer<String> ids) {
    Instant refused = refusedStart;
    Instant readFrom = end;
    Instant lostUntil = Instant.MIN;
    // If even the latest start is refused, one call shows that.
    Instant next = end.minus(SHORTEST);
    while (next.isAfter(refused)) {
      try {
        Instant until = Collections.max(List.of(readFrom, next.plus(SHORTEST)));
        Instant lost = readInPieces(object, next, until, ids).lostUntil();
        lostUntil = lost != null && lost.isAfter(lostUntil) ? lost : lostUntil;
        readFrom = next;
      } catch (SalesforceFailure e) {
        if (!e.isRefusal()) {
          throw e;
        }
        if (readFrom.equals(end)) {
          return new DeleteLogCoverage(now);
        }
        refused = next;
      }
      next = refused.plus(Duration.ofMinutes(Duration.between(refused, readFrom).toMinutes() / 2));
    }
    return new DeleteLogCoverage(Collections.max(List.of(lostUntil, readFrom)));
  }
}
