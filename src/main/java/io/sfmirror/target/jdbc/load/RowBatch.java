package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.sql.SqlConnection;
import org.jspecify.annotations.Nullable;

/** Rows on their way into one table. One thread fills it, and then another writes it. */
public interface RowBatch {
  /** Adds the values at these positions, in the spelling that {@link Values} gives them. */
  void add(@Nullable String[] values, int[] positions);

  /** Whether it takes this many bytes of heap. */
  boolean isFull(int limit);

  void write(SqlConnection connection);
}
