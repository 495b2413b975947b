package io.sfmirror.report;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Which objects the current thread's log lines are about. */
public final class LogContext {
  // Inherited, as an object's rows are downloaded on threads that its own thread starts.
  private static final InheritableThreadLocal<@Nullable List<String>> OBJECTS =
      new InheritableThreadLocal<>();

  private LogContext() {}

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
    return () -> log(objects, logging);
  }
}
