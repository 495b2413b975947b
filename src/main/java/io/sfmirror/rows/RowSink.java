package io.sfmirror.rows;

import org.jspecify.annotations.Nullable;

/**
 * Receives an extract, from one thread at a time, though not always the same. A row may arrive more
 * than once after a retry.
 */
public interface RowSink {
  /** The cursor that follows the last row. */
  String END = "end";

  /** Takes Salesforce's text for each selected field, in order, with the Id first. */
  void row(@Nullable String[] values);

  /** Hears how many rows a SOAP query has in all, once its first page has arrived. */
  default void announced(long rows) {}

  /** Marks a point from which an extract can go on, given the cursor. */
  default void pageEnd(String cursor) {}

  /** A Bulk job has prepared more rows. Any thread may call this. */
  default void jobAdvanced() {}
}
