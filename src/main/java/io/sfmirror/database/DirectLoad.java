package io.sfmirror.database;

import io.sfmirror.rows.RowSink;
import java.util.function.Consumer;

/**
 * A large first load into the empty table, with no merge. It commits as it goes, each time with the
 * cursor to go on from.
 */
public interface DirectLoad extends AutoCloseable {
  /** Returns how many rows were delivered and not written, such as rejects. */
  long run(Consumer<RowSink> rows);

  @Override
  void close();
}
