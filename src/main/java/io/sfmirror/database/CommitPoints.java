package io.sfmirror.database;

import io.sfmirror.failure.Failure;
import io.sfmirror.rows.RawRows;
import io.sfmirror.rows.RowSink;
import io.sfmirror.threads.Threads;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Passes a direct load's rows on, with those of its cursors at which the load is to commit. Each
 * such cursor ends a batch, so the others are left out.
 */
public final class CommitPoints implements RowSink {
  private final RowSink sink;
  private final LongUnaryOperator rowsPerCommit;
  private final Future<?> lastCommit;
  private long passedRows;
  private long uncommittedRows;
  // The latest cursor, if it was left out and no row has come since.
  private @Nullable String skipped;

  /**
   * @param rowsPerCommit how many rows a commit has at least, given the number before it
   * @param lastCommit is done once the cursor after the last row is stored
   */
  public CommitPoints(RowSink sink, LongUnaryOperator rowsPerCommit, Future<?> lastCommit) {
    this.sink = sink;
    this.rowsPerCommit = rowsPerCommit;
    this.lastCommit = lastCommit;
  }

  /**
   * Commits may be many pages apart, and more than a run has calls for. So it keeps what it can.
   */
  public void readFrom(Consumer<RowSink> source) {
    try {
      source.accept(this);
    } catch (Failure e) {
      if (e.leavesRestToLaterAttempt() && skipped != null && uncommittedRows > 0) {
        sink.pageEnd(skipped);
      }
      throw e;
    }
  }

  @Override
  public void row(@Nullable String[] values) {
    count(1);
    sink.row(values);
  }

  @Override
  public void rows(RawRows rows) {
    count(rows.size());
    sink.rows(rows);
  }

  private void count(int rows) {
    passedRows += rows;
    uncommittedRows += rows;
    skipped = null;
  }

  /**
   * A cursor before the first row names the Bulk jobs, which a later run need not wait for again.
   */
  @Override
  public void pageEnd(String cursor) {
    boolean isLast = cursor.equals(END);
    if (passedRows > 0
        && uncommittedRows < rowsPerCommit.applyAsLong(passedRows - uncommittedRows)
        && !isLast) {
      skipped = cursor;
      return;
    }

    uncommittedRows = 0;
    skipped = null;
    sink.pageEnd(cursor);
    if (isLast) {
      // The source removes its Bulk jobs next, which an earlier cursor would still need.
      Threads.await(lastCommit);
    }
  }
}
