package io.sfmirror.database.ordered;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.StateWriter;
import io.sfmirror.failure.BackOff;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jooq.Result;
import org.jooq.ResultQuery;
import org.jooq.Select;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to a database without transactions. Each statement is a commit of its own, so work
 * that is given to {@link #transaction} must be safe to stop after any statement, and to repeat.
 */
final class AutoCommitConnection extends SqlConnection {
  private static final Logger LOG = LoggerFactory.getLogger(AutoCommitConnection.class);
  private static final int MOST_CONFLICTS = 10;
  private static final BackOff AFTER_CONFLICT =
      new BackOff(Duration.ofMillis(200), Duration.ofSeconds(5));

  private final ReadAhead readAhead = new ReadAhead(this);
  private boolean hasFailedWrite;

  AutoCommitConnection(Borrowed borrowed) {
    super(borrowed);
  }

  @Override
  public StateWriter stateWriter(String table) {
    return new MergingStateWriter(this, table);
  }

  @Override
  public <T> T transaction(Supplier<T> work) {
    return work.get();
  }

  @Override
  public void readAhead(List<Runnable> reads) {
    readAhead.answer(reads);
  }

  // A record that is made for the query's fields has the type that the query promises.
  @SuppressWarnings("unchecked")
  @Override
  public <R extends org.jooq.Record> List<R> fetch(ResultQuery<R> query) {
    Result<?> known =
        query instanceof Select<?> select ? readAhead.rowsOf(select).orElse(null) : null;
    return known == null ? super.fetch(query) : (List<R>) known;
  }

  @Override
  protected <T> List<T> rowsOf(Select<?> select, int most, RowReader<T> reader) {
    return readAhead
        .rowsOf(select)
        .map(known -> call(() -> readRows(known.intoResultSet(), most, reader)))
        .orElseGet(() -> super.rowsOf(select, most, reader));
  }

  @Override
  public <T> List<T> query(String text, int most, RowReader<T> reader) {
    return readAhead.hasNoRows(text) ? List.of() : super.query(text, most, reader);
  }

  @Override
  public void execute(String text) {
    write(() -> send(text, statement -> statement.execute(text)));
  }

  @Override
  public int execute(org.jooq.Query query) {
    return write(() -> super.execute(query));
  }

  /** A statement that loses to another's commit has changed nothing, so it is sent again. */
  private <T> T write(Supplier<T> statement) {
    readAhead.forget();
    for (int conflicts = 1; ; conflicts++) {
      try {
        requireMayCommit();
        return statement.get();
      } catch (RuntimeException e) {
        if (!DatabaseFailure.isConflict(e) || conflicts == MOST_CONFLICTS) {
          hasFailedWrite = true;
          throw e;
        }
        LOG.debug("The statement is sent again, after: {}", e.getMessage());
      }
      // At random, so that the same two writers do not meet again.
      Threads.sleep(
          Duration.ofMillis(
              ThreadLocalRandom.current().nextLong(AFTER_CONFLICT.after(conflicts).toMillis())));
    }
  }

  /** A write that has failed may still be running on the server, and its work is half done. */
  @Override
  public boolean hasFailedWrite() {
    return hasFailedWrite;
  }
}
