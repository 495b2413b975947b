package io.sfmirror.database.load;

import io.sfmirror.database.schema.Part;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A way of getting rows into a table. One loader serves one stream of rows. */
public interface Loader extends AutoCloseable {
  /** It may be called from any thread. */
  RowBatch newBatch(Part part);

  /**
   * How many bytes a batch may have. It ends only after the row that fills it, so room is left for
   * that row.
   */
  default int largestBatch(int largestPacket) {
    return largestPacket / 4;
  }

  /**
   * For a large row: why the values cannot be sent as one row of the part, and the remedy. Empty if
   * they can.
   */
  default Optional<String> refusal(Part part, @Nullable String[] values, int largestPacket) {
    return Optional.empty();
  }

  @Override
  default void close() {}
}
