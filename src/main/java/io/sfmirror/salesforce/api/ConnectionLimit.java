package io.sfmirror.salesforce.api;

import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import io.sfmirror.threads.Workers;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the calls that are made side by side within {@code salesforce.connections}. An org allows
 * 25 long requests at once, for all its integrations together, and a Developer org allows 5.
 */
public final class ConnectionLimit {
  private final int most;
  private final Semaphore spare;

  public ConnectionLimit(int most) {
    this.most = most;
    // An object that is being read always has one connection of its own.
    this.spare = new Semaphore(most - 1);
  }

  public int most() {
    return most;
  }

  /**
   * Makes the call for each batch of the items, several at once. After a failure no further call
   * begins. The failure is thrown once the calls under way have ended, so that their answers are
   * not wasted.
   */
  public <T> void forEachBatch(String threadName, List<T> items, int size, Consumer<List<T>> call) {
    AtomicReference<@Nullable Failure> first = new AtomicReference<>();
    Workers.map(
        threadName,
        most,
        Batches.of(items, size),
        batch -> {
          try {
            if (first.get() == null) {
              call.accept(batch);
            }
          } catch (Failure e) {
            first.compareAndSet(null, e);
          }
          return batch;
        });
    Failure failure = first.get();
    if (failure != null) {
      throw failure;
    }
  }

  /** For downloading a page before its turn. All objects share these connections. */
  public boolean tryTakeSpare() {
    return spare.tryAcquire();
  }

  public void returnSpare() {
    spare.release();
  }
}
