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
 * Passes on all of a direct load's rows, but only the cursors at which it commits, as each cursor
 * ends a batch.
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
   * If the read stops for lack of calls or on a transient fault, the load commits up to the last
   * cursor. Otherwise a run with few calls might never reach a commit.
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
