package io.sfmirror.cli;

import io.sfmirror.threads.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Turns SIGTERM, SIGHUP and Ctrl-C into an orderly stop that takes a few seconds at most. */
final class Shutdown {
  private static final long GRACE_MILLIS = 5000;
  private static final long CANCEL_EVERY_MILLIS = 200;

  private final Terminal terminal;
  private final Thread command = Thread.currentThread();
  private volatile int signalled;

  Shutdown(Terminal terminal) {
    this.terminal = terminal;
    onSignal("TERM", () -> stop(143));
    onSignal("INT", () -> stop(130));
    onSignal("HUP", () -> stop(129));
  }

  /**
   * A shutdown hook could choose the exit code only by halting, which leaves DuckDB's temporary
   * library behind. Signal is reached by reflection, as javac's warning about it cannot be
   * suppressed.
   */
  private static void onSignal(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object proxy =
          java.lang.reflect.Proxy.newProxyInstance(
              Shutdown.class.getClassLoader(),
              new Class<?>[] {handler},
              (self, method, arguments) -> {
                action.run();
                return self;
              });
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    } catch (ReflectiveOperationException e) {
      // Windows has no HUP. Under -Xrs a signal ends the process at once, and the database rolls
      // back.
      return;
    }
  }

  /**
   * After a signal, a command that ended cleanly, as {@code run} does, exits with 0. Any other
   * exits with the signal's code.
   */
  void exit(int code) {
    // Java would wait 300 ms for the HTTP client's idle thread, which only an interrupt ends.
    command.getThreadGroup().interrupt();
    System.exit(signalled == 0 || code == 0 ? code : signalled);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void stop(int code) {
    signalled = code;
    command.interrupt();
    // The cancel repeats, as a statement may start just after one. It has a thread of its own, as
    // it may hang.
    Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("cancel", task))
        .scheduleWithFixedDelay(
            terminal::cancel, CANCEL_EVERY_MILLIS, CANCEL_EVERY_MILLIS, TimeUnit.MILLISECONDS);
    CompletableFuture.delayedExecutor(GRACE_MILLIS, TimeUnit.MILLISECONDS)
        .execute(() -> System.exit(code));
  }
}
