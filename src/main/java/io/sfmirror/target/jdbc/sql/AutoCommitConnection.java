package io.sfmirror.target.jdbc.sql;

import io.sfmirror.failure.BackOff;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.threads.Threads;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to a database without transactions. Each statement is a commit of its own, so work
 * that is given to {@link #transaction} must be safe to stop after any statement, and to repeat.
 */
public final class AutoCommitConnection extends SqlConnection {
  private static final Logger LOG = LoggerFactory.getLogger(AutoCommitConnection.class);
  private static final int MOST_CONFLICTS = 10;
  private static final BackOff AFTER_CONFLICT =
      new BackOff(Duration.ofMillis(200), Duration.ofSeconds(5));

  private Condition fence = DSL.trueCondition();
  private boolean hasFailedWrite;

  AutoCommitConnection(
      Connection jdbc,
      Sql sql,
      int batchBytes,
      ConnectionWatch watch,
      Consumer<SqlConnection> onClose) {
    super(jdbc, sql, batchBytes, watch, onClose);
  }

  @Override
  public <T> T transaction(Supplier<T> work) {
    return work.get();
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
    for (int conflicts = 1; ; conflicts++) {
      try {
        requireMayCommit();
        return statement.get();
      } catch (RuntimeException e) {
        boolean isConflict =
            e instanceof DatabaseFailure failure && failure.kind() == DatabaseFailure.Kind.CONFLICT;
        if (!isConflict || conflicts == MOST_CONFLICTS) {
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
  public boolean hasFailedWrite() {
    return hasFailedWrite;
  }

  public void fenceWith(Condition holdsLock) {
    fence = holdsLock;
  }

  @Override
  public Condition fence() {
    return fence;
  }
}
