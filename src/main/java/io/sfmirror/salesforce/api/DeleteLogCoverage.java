package io.sfmirror.salesforce.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far an answer from the delete log can be trusted.
 *
 * @param lostUntil deletes of the period up to this time may be missing; null if none are
 * @param covered the time before which every transaction had ended
 */
public record DeleteLogCoverage(@Nullable Instant lostUntil, @Nullable Instant covered) {
  public static DeleteLogCoverage of(
      Instant start, @Nullable Instant earliestAvailable, @Nullable Instant covered) {
    return new DeleteLogCoverage(
        earliestAvailable == null || earliestAvailable.isBefore(start) ? null : earliestAvailable,
        covered);
  }

  /** Whether deletes may be missing that a comparison of Ids at that time has not caught. */
  public boolean hasGapSince(@Nullable Instant compared) {
    return lostUntil != null && (compared == null || !lostUntil.isBefore(compared));
  }
}
