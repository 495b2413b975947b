package io.sfmirror.sync;

import io.sfmirror.report.Progress;
import io.sfmirror.rows.RawRows;
import io.sfmirror.rows.RowSink;
import org.jspecify.annotations.Nullable;

/** Passes rows on, counts them and shows the progress. */
final class CountingSink implements RowSink {
  private final RowSink sink;
  private final Progress.Bar progress;
  private long rows;

  CountingSink(RowSink sink, Progress.Bar progress) {
    this.sink = sink;
    this.progress = progress;
  }

  /** Repeats included. */
  long rows() {
    return rows;
  }

  @Override
  public void row(@Nullable String[] values) {
    sink.row(values);
    rows++;
    progress.advance(1);
  }

  @Override
  public void rows(RawRows some) {
    sink.rows(some);
    rows += some.size();
    progress.advance(some.size());
  }

  @Override
  public void pageEnd(String cursor) {
    sink.pageEnd(cursor);
  }

  @Override
  public void jobAdvanced() {
    progress.advance(0);
  }
}
