package io.sfmirror.support;

import io.sfmirror.simulator.Refusal;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Something that a test arranges to happen in the middle of a command. If it never does, the
 * command has an easy ride and the test proves nothing, so {@link #check} fails it.
 */
final class Fault {
  private final AtomicBoolean fired = new AtomicBoolean();
  private final AtomicReference<Throwable> broken = new AtomicReference<>();
  // Made now, so that its stack trace shows the line that set the fault up.
  private final AssertionError neverFired = new AssertionError("An injected fault never fired");

  AtomicBoolean fired() {
    return fired;
  }

  /**
   * Runs the test's own code, and keeps what it throws. The command sees only a dropped connection,
   * which it may ride out.
   */
  <T> T watch(Supplier<T> action) {
    try {
      return action.get();
    } catch (Refusal meantForTheClient) {
      throw meantForTheClient;
    } catch (RuntimeException | AssertionError e) {
      broken.compareAndSet(null, e);
      // After an Error the server would neither answer nor hang up.
      throw new IllegalStateException(e);
    }
  }

  void check() {
    if (broken.get() != null) {
      throw new AssertionError("An injected fault threw: " + broken.get(), broken.get());
    }
    if (!fired.get()) {
      throw neverFired;
    }
  }
}
