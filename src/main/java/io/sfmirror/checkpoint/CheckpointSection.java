package io.sfmirror.checkpoint;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A feature's own part of a checkpoint: a record whose class has its stored name as {@link
 * JsonRootName}, and whose components have theirs as {@link JsonProperty}.
 */
public interface CheckpointSection {
  /**
   * A kind of section that the codec is to read.
   *
   * @param upgrade edits the JSON of a checkpoint that was written before there were sections, so
   *     that it has this one
   */
  record Type(Class<? extends CheckpointSection> record, Consumer<ObjectNode> upgrade) {
    public Type(Class<? extends CheckpointSection> record) {
      this(record, checkpoint -> {});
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
