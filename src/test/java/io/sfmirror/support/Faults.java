package io.sfmirror.support;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A scenario's faults: at most one on requests, and one on the log. Each is checked when another
 * takes its place, and at the end.
 */
final class Faults {
  private volatile Hook hook = Hook.NONE;
  private volatile Consumer<String> logListener = line -> {};
  private Fault onRequests;
  private Fault onLog;

  Response handle(Request request, Supplier<EditableResponse> normal) {
    return hook.handle(request, normal);
  }

  void logged(String line) {
    logListener.accept(line);
  }

  void uncheckedHook(Hook next) {
    replaceHook(null, next);
  }

  /** Fires when a request matches. */
  void onRequest(Predicate<Request> which, Hook action) {
    Fault fault = new Fault();
    replaceHook(
        fault,
        (request, normal) -> {
          if (!which.test(request)) {
            return normal.get();
          }
          fault.fired().set(true);
          return fault.watch(() -> action.handle(request, normal));
        });
  }

  /** Fires when a reply's status, headers or text are not what the org would have sent. */
  void onReplies(Hook action) {
    Fault fault = new Fault();
    replaceHook(
        fault,
        (request, normal) -> {
          // A copy, as hooks set headers in place.
          AtomicReference<List<Object>> untouched = new AtomicReference<>();
          Supplier<EditableResponse> remembering =
              () -> {
                EditableResponse reply = normal.get();
                untouched.set(content(reply));
                return reply;
              };
          Response sent = fault.watch(() -> action.handle(request, remembering));
          if (!content(sent).equals(untouched.get())) {
            fault.fired().set(true);
          }
          return sent;
        });
  }

  private static List<Object> content(Response reply) {
    return List.of(reply.status(), Map.copyOf(reply.headers()), reply.text());
  }

  /** Fires once, at the first line that matches. */
  void onLine(Predicate<String> which, Runnable action) {
    Fault former = onLog;
    Fault fault = new Fault();
    onLog = fault;
    logListener =
        line -> {
          if (which.test(line) && fault.fired().compareAndSet(false, true)) {
            fault.watch(
                () -> {
                  action.run();
                  return null;
                });
          }
        };
    check(former);
  }

  private void replaceHook(Fault fault, Hook next) {
    Fault former = onRequests;
    onRequests = fault;
    hook = next;
    check(former);
  }

  void checkAll() {
    check(onRequests);
    check(onLog);
  }

  private static void check(Fault fault) {
    if (fault != null) {
      fault.check();
    }
  }
}
