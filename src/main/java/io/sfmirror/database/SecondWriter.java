package io.sfmirror.database;

import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * A second connection for a direct load, with a thread and a transaction of its own. It does one
 * thing at a time: starting the next waits for the one before, and throws its failure.
 *
 * <p>If it needs a row that the first connection has locked, the session's lock time-out ends the
 * wait (see session.sql).
 */
final class SecondWriter implements AutoCloseable {
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(2);

  private final SqlConnection connection;
  private final ExecutorService thread;
  private Future<?> running = CompletableFuture.completedFuture(true);

  SecondWriter(SqlConnection connection, String table) {
    this.connection = connection;
    this.thread = Executors.newSingleThreadExecutor(task -> Threads.daemon("write-" + table, task));
    start(connection::begin);
  }

  void startWriting(List<RowBatch> batches) {
    start(() -> batches.forEach(batch -> batch.write(connection)));
  }

  void startCommitting() {
    start(connection::commit);
  }

  private void start(Runnable work) {
    await();
    running = thread.submit(work);
  }

  void await() {
    Threads.await(running);
  }

  /** Rolls back whatever was not committed. */
  @Override
  public void close() {
    thread.execute(
        () -> {
          try (connection) {
            connection.rollBack();
          }
        });
    thread.shutdown();
    Threads.awaitCleanUp(thread::awaitTermination, LONGEST_CLOSE);
  }
}
