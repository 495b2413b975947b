package io.sfmirror.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Counts what passes between sfmirror and the simulator. The parts of a composite call count as
 * that one call.
 */
final class Traffic implements Hook {
  private record Call(String operation, long bytes) {}

  private final List<Call> calls = new ArrayList<>();

  @Override
  public Response handle(Request request, Supplier<EditableResponse> normal) {

    Response response = normal.get();
    if (request.headers().containsKey("host")) {
      synchronized (this) {
        calls.add(
            new Call(
                request.operation(),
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
  synchronized long apiCalls() {
    return calls.stream().filter(call -> !call.operation.equals("token")).count();
  }
}
