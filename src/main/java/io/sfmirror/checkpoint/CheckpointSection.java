package io.sfmirror.checkpoint;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A feature's own part of a checkpoint: a record whose class has its stored name as {@link
 * JsonRootName}, and whose components have theirs as {@link JsonProperty}.
 */
public interface CheckpointSection {
  /**
   * A kind of section that the codec is to read.
   *
   * @param ofEarlierReleases what stands for it in the state of a table that was last synced before
   *     problems were stored; null for nothing
   */
  record Type(
      Class<? extends CheckpointSection> record, @Nullable CheckpointSection ofEarlierReleases) {
    public Type(Class<? extends CheckpointSection> record) {
      this(record, null);
    }
  }

  /**
   * By name, the type of each field whose values the feature may have stored outside the object's
   * table.
   */
  default Map<String, String> storedFields() {
    return Map.of();
  }

  /** What still holds once the table is dropped. */
  default CheckpointSection afterDrop() {
    return this;
  }
}
