package io.sfmirror.cli;

import io.sfmirror.model.Threads;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Turns SIGTERM and Ctrl-C into an orderly stop that takes a few seconds at most. */
final class Shutdown {
  private static final long GRACE_MILLIS = 5000;
  private static final long CANCEL_EVERY_MILLIS = 200;

  private final Terminal terminal;
  private final Thread command = Thread.currentThread();
  private final CompletableFuture<Integer> ended = new CompletableFuture<>();

  Shutdown(Terminal terminal) {
    this.terminal = terminal;
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "shutdown"));
  }

  void exit(int code) {
    ended.complete(code);
    System.exit(code);
  }

  private void stop() {
    if (ended.isDone()) {
      return;
    }
    command.interrupt();
    // Again and again, as a statement may start just after a cancel; apart, as a cancel may hang.
    Threads.daemon(
            "cancel",
            () -> {
              while (awaitEnd(CANCEL_EVERY_MILLIS) == null) {
                terminal.cancel();
              }
            })
        .start();
    // A service that was asked to stop has done nothing wrong. An unfinished sync keeps the
    // signal's code.
    if (Objects.equals(awaitEnd(GRACE_MILLIS), 0)) {
      Runtime.getRuntime().halt(0);
    }
  }

  private @Nullable Integer awaitEnd(long millis) {
    try {
      return ended.get(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      return null;
    }
  }
}
