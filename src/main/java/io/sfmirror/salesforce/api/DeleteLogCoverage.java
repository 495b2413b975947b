package io.sfmirror.salesforce.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far an answer from the delete log can be trusted.
 *
 * @param lostUntil deletes of the period up to this time may be missing; null if none are
 */
public record DeleteLogCoverage(@Nullable Instant lostUntil) {
  public static DeleteLogCoverage of(Instant start, @Nullable Instant earliestAvailable) {
    return new DeleteLogCoverage(
        earliestAvailable == null || earliestAvailable.isBefore(start) ? null : earliestAvailable);
  }

  /**
   * Whether the log may lack deletes from after {@code compared}, the time of the last comparison
   * of Ids.
   */
  public boolean hasGapSince(@Nullable Instant compared) {
    return lostUntil != null && (compared == null || !lostUntil.isBefore(compared));
  }
}
