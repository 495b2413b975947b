package io.sfmirror.sync;

import io.sfmirror.report.Progress;
import io.sfmirror.rows.RowSink;
import org.jspecify.annotations.Nullable;

/** Passes rows on, counts them and shows the progress. */
final class CountingSink implements RowSink {
  private final RowSink sink;
  private final Progress.Task task;
  private long rows;

  CountingSink(RowSink sink, Progress.Task task) {
    this.sink = sink;
    this.task = task;
  }

  /** Repeats included. */
  long rows() {
    return rows;
  }

  @Override
  public void row(@Nullable String[] values) {
    sink.row(values);
    rows++;
    task.advance(1);
  }

  @Override
  public void pageEnd(String cursor) {
    sink.pageEnd(cursor);
  }

  @Override
  public void jobAdvanced() {
    task.advance(0);
  }
}
