package io.sfmirror.salesforce.extract;

import io.sfmirror.rows.RowSink;
import org.jspecify.annotations.Nullable;

/** Ends a series of SOAP queries as soon as they announce more rows than are wanted. */
final class RowLimit implements RowSink {
  /** Leaves the query that is being read. */
  static final class Exceeded extends RuntimeException {}

  private final long most;
  private final RowSink sink;
  private long beforeThisQuery;
  private long rows;

  RowLimit(long most, RowSink sink) {
    this.most = most;
    this.sink = sink;
  }

  void nextQuery() {
    beforeThisQuery = rows;
  }

  @Override
  public void announced(long size) {
    if (beforeThisQuery + size > most) {
      throw new Exceeded();
    }
  }

  @Override
  public void row(@Nullable String[] values) {
    rows++;
    sink.row(values);
  }
}
