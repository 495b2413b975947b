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

  /** The same for several rows, which are valid only during the call. It may change them. */
  default void rows(RawRows rows) {
    for (int i = 0; i < rows.size(); i++) {
      row(rows.row(i));
    }
  }

  /** Hears how many rows a SOAP query has in all, once its first page has arrived. */
  default void announced(long rows) {}

  /** Marks a point from which an extract can go on, given the cursor. */
  default void pageEnd(String cursor) {}

  /** A Bulk job has prepared more rows. Any thread may call this. */
  default void jobAdvanced() {}
}
