package io.sfmirror.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * Counts what passes between sfmirror and the simulator. The parts of a composite call count as
 * that one call.
 */
final class Traffic implements Hook {
  private record Call(String operation, long startNanos, long endNanos, long bytes) {}

  private final List<Call> calls = new ArrayList<>();

  @Override
  public Response handle(Request request, Supplier<EditableResponse> normal) {
    // The simulator has already waited out the latency.
    long start = System.nanoTime() - Benchmark.LINK.latency().toNanos();
    Response response = normal.get();
    if (request.headers().containsKey("host")) {
      synchronized (this) {
        calls.add(
            new Call(
                request.operation(),
                start,
                System.nanoTime(),
                request.body().length() + response.text().getBytes(UTF_8).length));
      }
    }
    return response;
  }

  synchronized void reset() {
    calls.clear();
  }

  /** Of the bodies in both directions, before compression. */
  synchronized long bytes() {
    return calls.stream().mapToLong(Call::bytes).sum();
  }

  /** Salesforce does not count logins. */
  synchronized long apiCallsOtherThan(String operations) {
    return calls.stream().filter(call -> !call.operation.matches("token|" + operations)).count();
  }

  /**
   * The longest chain of calls of which each began after the one before had ended, the login
   * included.
   */
  synchronized int roundTripsInARow() {
    int chain = 0;
    long reached = Long.MIN_VALUE;
    for (Call call : calls.stream().sorted(Comparator.comparingLong(Call::endNanos)).toList()) {
      if (call.startNanos >= reached) {
        chain++;
        reached = call.endNanos;
      }
    }
    return chain;
  }
}
