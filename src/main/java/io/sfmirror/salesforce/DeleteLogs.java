package io.sfmirror.salesforce;

import io.sfmirror.model.ExitCode;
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

  /**
   * How far an answer can be trusted.
   *
   * @param lostUntil deletes of the period up to this time may be missing; null if none are
   * @param covered the time before which every transaction had ended
   */
  public record Coverage(@Nullable Instant lostUntil, @Nullable Instant covered) {
    static Coverage of(
        Instant start, @Nullable Instant earliestAvailable, @Nullable Instant covered) {
      return new Coverage(
          earliestAvailable == null || earliestAvailable.isBefore(start) ? null : earliestAvailable,
          covered);
    }

    /** Whether deletes may be missing that a comparison of Ids at that time has not caught. */
    public boolean hasGapSince(@Nullable Instant compared) {
      return lostUntil != null && (compared == null || !lostUntil.isBefore(compared));
    }
  }

  private final SoapApi soap;
  private final Instant now;

  DeleteLogs(SoapApi soap, Instant now) {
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
  public Coverage read(String object, Instant since, Consumer<String> ids) {
    Coverage coverage = read(object, start(since), end(), ids);
    return reaches(since) ? coverage : new Coverage(now, coverage.covered);
  }

  private Coverage read(String object, Instant start, Instant end, Consumer<String> ids) {
    try {
      return soap.getDeleted(object, start, end, ids);
    } catch (SalesforceException e) {
      long minutes = Duration.between(start, end).toMinutes();
      if (e.is("EXCEEDED_ID_LIMIT") && minutes >= 2 * SHORTEST.toMinutes()) {
        Instant middle = start.plus(Duration.ofMinutes(minutes / 2));
        Coverage earlier = read(object, start, middle, ids);
        Coverage later = read(object, middle, end, ids);
        return later.lostUntil != null ? later : new Coverage(earlier.lostUntil, later.covered);
      }
      if (e.isRefusal()) {
        return new Coverage(now, null);
      }
      throw e;
    }
  }

  @Nullable Instant latestDateCovered(List<String> objects) {
    for (String object : objects.subList(0, Math.min(3, objects.size()))) {
      try {
        Instant covered = read(object, now, id -> {}).covered;
        if (covered != null) {
          return covered;
        }
      } catch (SalesforceException e) {
        // One object's fault must not stop the others.
        if (e.codeForObject() != ExitCode.PARTIAL) {
          throw e;
        }
      }
    }
    return null;
  }
}
