package io.sfmirror.failure;

/**
 * The thread was told to stop. It is not a {@link Failure}, so nothing retries it or blames an
 * object for it.
 */
public final class Cancellation extends RuntimeException {
  private Cancellation() {
    super("Stopped on request. Unfinished work was rolled back; the next run does it.");
  }

  /** Sets the thread's interrupt flag again, so that the callers' clean-up does not wait either. */
  public static Cancellation ofThisThread() {
    Thread.currentThread().interrupt();
    return new Cancellation();
  }
}
