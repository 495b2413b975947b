package io.sfmirror.database.load;

import io.sfmirror.database.sql.SqlConnection;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows on their way into one table. One thread fills it, and then another writes it. */
public interface RowBatch {
  /** Adds the values at these positions, in the spelling that {@link Values} gives them. */
  void add(@Nullable String[] values, int[] positions);

  /** The same. The row is valid only during the call. */
  default void add(EncodedRow row, int[] positions) {
    add(row.asStrings(), positions);
  }

  /** Adds all of the values, in their order. */
  default void add(@Nullable String... values) {
    add(values, IntStream.range(0, values.length).toArray());
  }

  /** Whether it takes this many bytes of heap. */
  boolean isFull(int limit);

  /** Says that no more rows are added. The thread that has filled it calls this. */
  default void end() {}

  void write(SqlConnection connection);

  /** The values at these positions. */
  static @Nullable String[] pick(@Nullable String[] values, int[] positions) {
    return IntStream.of(positions).mapToObj(i -> values[i]).toArray(String[]::new);
  }
}
