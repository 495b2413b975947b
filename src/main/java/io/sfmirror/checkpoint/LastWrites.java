package io.sfmirror.checkpoint;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One row of sfmirror's latest write to a table, and one of its latest write to the table's
 * versions. A backup from before that write lacks it, so this shows a restore even where the
 * highest stamp is the same, as it is after a back-fill or a hashing.
 */
public record LastWrites(@Nullable Write ofTable, @Nullable Write ofVersions) {
  public static final LastWrites NONE = new LastWrites(null, null);

  /**
   * The row with this Id has a {@code _synced_at} of at least this time.
   *
   * @param mayBeGone whether it may also be missing, as it was deleted or another program takes
   *     rows out
   */
  public record Write(String id, Instant at, boolean mayBeGone) {}
}
