package io.sfmirror.threads;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Background threads that never keep the process alive. */
public final class Threads {
  private Threads() {}

  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Waits for the result, and throws the task's own failure rather than a wrapper. */
  public static <T> T await(Future<T> task) {
    try {
      return task.get();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Cancellation stopped
          ? stopped
          : Failure.of(requireNonNullElse(e.getCause(), e));
    }
  }
}
