package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.sfmirror.rows.RowSink;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far the reading of a window's rows had come when the API calls ran out. Those rows are in the
 * table. The position is still that of the last run that finished.
 *
 * @param fingerprint a hash of the org, the fields and the scope
 * @param windowStart where the first run's window began; null if it read everything
 * @param wasRequested whether --full or --since chose that window
 * @param from where this read's query begins. That is later than the window's start if it catches
 *     up after an earlier read.
 * @param settled the settled time of the run that began this read
 * @param cursor where the read goes on
 * @param rows how many it has delivered up to the cursor, of the live rows that are stamped before
 *     the settled time
 * @param withheld how many rows this read, or one that it catches up after, is known to lack
 * @param highest the highest watermark among the rows read so far
 */
public record PartialRead(
    @JsonProperty(value = "query", required = true) String fingerprint,
    @JsonProperty("windowStart") @Nullable Watermark windowStart,
    @JsonProperty("requested") boolean wasRequested,
    @JsonProperty("from") @Nullable Watermark from,
    @JsonProperty(value = "settled", required = true) Instant settled,
    @JsonProperty(value = "cursor", required = true) String cursor,
    @JsonProperty(value = "rows", required = true) long rows,
    @JsonProperty("withheld") long withheld,
    @JsonProperty("highest") @Nullable Watermark highest) {

  /** Whether its last row has come. What has changed since it began is then still to be read. */
  public boolean hasEnded() {
    return cursor.equals(RowSink.END);
  }

  /**
   * Forgets the progress and keeps the window. The empty fingerprint matches no plan, so the next
   * one reads that window from its start.
   */
  public PartialRead startedOver() {
    return new PartialRead("", windowStart, wasRequested, windowStart, settled, "", 0, 0, null);
  }

  public PartialRead advanced(String nextCursor, long moreRows) {
    return new PartialRead(
        fingerprint,
        windowStart,
        wasRequested,
        from,
        settled,
        nextCursor,
        rows + moreRows,
        withheld,
        highest);
  }

  /** The same rows are often missing from several reads, so the larger number counts. */
  public PartialRead withWithheld(long withheldRows) {
    return new PartialRead(
        fingerprint,
        windowStart,
        wasRequested,
        from,
        settled,
        cursor,
        rows,
        Math.max(withheld, withheldRows),
        highest);
  }

  public PartialRead withHighest(@Nullable Watermark highestRead) {
    Watermark later = highestRead == null ? highest : highestRead.laterOf(highest);
    return new PartialRead(
        fingerprint, windowStart, wasRequested, from, settled, cursor, rows, withheld, later);
  }
}
