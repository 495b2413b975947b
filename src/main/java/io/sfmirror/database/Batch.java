package io.sfmirror.database;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Rows on their way into one table. One thread fills it, and then another writes it. */
interface Batch {
  /** Adds the values at these positions, in the spelling that {@link Values} gives them. */
  void add(@Nullable String[] values, int[] positions);

  /** Whether it takes this many bytes of heap. */
  boolean isFull(int limit);

  void write(DatabaseSession session) throws SQLException;
}
