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
 * @param from where this read's query begins. That is later than the window's start if it catches
 *     up after an earlier read.
 * @param settled the settled time of the run that began this read
 * @param cursor where the read goes on
 * @param rows how many rows it has delivered up to the cursor
 * @param highest the highest watermark among the rows read so far
 */
public record PartialRead(
    @JsonProperty(value = "query", required = true) String fingerprint,
    @JsonProperty("windowStart") @Nullable Watermark windowStart,
    @JsonProperty("from") @Nullable Watermark from,
    @JsonProperty(value = "settled", required = true) Instant settled,
    @JsonProperty(value = "cursor", required = true) String cursor,
    @JsonProperty(value = "rows", required = true) long rows,
    @JsonProperty("highest") @Nullable Watermark highest) {

  /** Whether its last row has come. What has changed since it began is then still to be read. */
  public boolean hasEnded() {
    return cursor.equals(RowSink.END);
  }

  public PartialRead advanced(String nextCursor, long moreRows) {
    return new PartialRead(
        fingerprint, windowStart, from, settled, nextCursor, rows + moreRows, highest);
  }

  public PartialRead having(@Nullable Watermark highestRead) {
    Watermark later = highestRead == null ? highest : highestRead.laterOf(highest);
    return new PartialRead(fingerprint, windowStart, from, settled, cursor, rows, later);
  }
}
