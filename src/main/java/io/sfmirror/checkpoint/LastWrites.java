package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One row of sfmirror's latest write to a table, and one of its latest write to the table's copy,
 * which has its versions. A backup from before that write lacks it, so this shows a restore even
 * where the highest stamp is the same, as it is after a back-fill or a hashing.
 */
public record LastWrites(
    @JsonProperty("lastWrite") @Nullable Write ofTable,
    @JsonProperty("lastVersionWrite") @Nullable Write ofCopy) {
  public static final LastWrites NONE = new LastWrites(null, null);

  /**
   * The row with this Id has a {@code _synced_at} of at least this time.
   *
   * @param mayBeGone whether it may also be missing, as it was deleted or another program takes
   *     rows out
   */
  public record Write(
      @JsonProperty(value = "id", required = true) String id,
      @JsonProperty(value = "at", required = true) Instant at,
      @JsonProperty("mayBeGone") boolean mayBeGone) {}
}
