package io.sfmirror.target;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.RowSink;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** One work table. */
public interface StagedRows {
  /** Streams rows in. A row that cannot be stored goes to the rejects. */
  void load(Consumer<RowSink> rows);

  /** For a table of Ids alone. */
  void add(List<String> ids);

  /**
   * The Ids of the rows loaded so far. It first checks them: it throws unless all of them arrived,
   * and keeps only the newest row of each Id. More may be loaded afterwards.
   */
  IdSet checkedIds();

  /** Takes out those of these rows that came from the recycle bin, so that they delete nothing. */
  void discardDeleted(IdSet ids);

  /** How many records arrived and were dropped, because they are erased. */
  long erasedRows();

  /** The rows whose value of a datetime field is at or after the time. */
  IdSet since(FieldDescription field, Instant time);
}
