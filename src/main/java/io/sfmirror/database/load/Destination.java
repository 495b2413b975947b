package io.sfmirror.database.load;

import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.schema.Part;
import io.sfmirror.describe.FieldDescription;
import java.util.List;

/**
 * Where rows go. Its methods run on the thread that owns the connection, in the order of the rows.
 */
public interface Destination {
  /** The tables, with the columns to fill. */
  List<Part> parts();

  /** Has returned before the first batch is begun. */
  default void prepare() {}

  void write(List<RowBatch> batches, int rows);

  void widen(FieldDescription field, ColumnType type);

  /** Ending a batch at each page costs speed, so it is done only on request. */
  default boolean wantsPageEnds() {
    return false;
  }

  default void pageEnd(String cursor) {}
}
