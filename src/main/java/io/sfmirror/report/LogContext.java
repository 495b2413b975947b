package io.sfmirror.report;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** Which objects the current thread's log lines are about, and where they go. */
public final class LogContext {
  // Inherited, as an object's rows are downloaded on threads that its own thread starts.
  private static final InheritableThreadLocal<@Nullable List<String>> OBJECTS =
      new InheritableThreadLocal<>();

  // One process can run several commands, as the tests do. Each has a log of its own.
  private static final InheritableThreadLocal<@Nullable Handler> DESTINATION =
      new InheritableThreadLocal<>();

  private LogContext() {}

  /** Null on a thread that no command has started. */
  public static @Nullable Handler destination() {
    return DESTINATION.get();
  }

  /** Whether debug lines are wanted here. Another command in the process may want them. */
  public static boolean isVerbose() {
    Handler destination = destination();
    return destination == null || destination.getLevel().intValue() <= Level.FINE.intValue();
  }

  /** For this thread, and those that it starts from now on. */
  public static void sendTo(@Nullable Handler destination) {
    DESTINATION.set(destination);
  }

  /** Mostly one or none. Several share a line that reports one cause for all of them. */
  public static List<String> objects() {
    return requireNonNullElse(OBJECTS.get(), List.of());
  }

  public static <T> T about(List<String> objects, Supplier<T> work) {
    List<String> before = objects();
    OBJECTS.set(objects);
    try {
      return work.get();
    } finally {
      OBJECTS.set(before);
    }
  }

  public static void log(List<String> objects, Runnable logging) {
    about(
        objects,
        () -> {
          logging.run();
          return true;
        });
  }

  /** For logging that another thread does on this one's behalf. */
  public static Runnable carriedInto(Runnable logging) {
    List<String> objects = objects();
    Handler destination = destination();
    return () -> {
      Handler before = destination();
      sendTo(destination);
      try {
        log(objects, logging);
      } finally {
        sendTo(before);
      }
    };
  }
}
