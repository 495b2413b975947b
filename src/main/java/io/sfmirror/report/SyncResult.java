package io.sfmirror.report;

import io.sfmirror.checkpoint.Watermark;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One object's sync.
 *
 * @param windowStart null if everything was read
 * @param filter the SOQL condition of the extract
 * @param statements what a dry run would have sent
 */
public record SyncResult(
    Outcome outcome,
    Counts counts,
    @Nullable Watermark windowStart,
    @Nullable Watermark watermark,
    @Nullable String filter,
    long apiCalls,
    Duration elapsed,
    Instant finishedAt,
    List<String> statements)
    implements Report {

  /** An object on which no work began. */
  public static SyncResult untouched(Outcome outcome) {
    return new SyncResult(
        outcome, Counts.NONE, null, null, null, 0, Duration.ZERO, Instant.now(), List.of());
  }
}
