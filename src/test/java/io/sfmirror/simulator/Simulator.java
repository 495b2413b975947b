package io.sfmirror.simulator;

import com.sun.net.httpserver.HttpExchange;
import io.sfmirror.simulator.EditableResponse.Delivery;
import io.sfmirror.simulator.OrgObject.Quirk;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Serves an {@link Org} to a test, which can count the requests and intercept them with a {@link
 * Hook}.
 */
public final class Simulator extends OrgServer {
  private final Org org;
  private final BulkApi bulk;
  private final AtomicLong requests = new AtomicLong();
  private volatile Hook hook = Hook.NONE;

  /** Starts serving; port 0 picks a free one. */
  public Simulator(Org org, int port) throws IOException {
    this(org, port, new QuirkyBulkApi(org));
  }

  private Simulator(Org org, int port, BulkApi bulk) throws IOException {
    super(
        org,
        port,
        url -> new LoginFlows(org, url),
        new QuirkyCursors(org),
        new GuardedRestApi(org, bulk));
    this.org = org;
    this.bulk = bulk;
  }

  public LoginFlows logins() {
    return (LoginFlows) logins;
  }

  public void hook(Hook newHook) {
    hook = newHook;
  }

  /** The number of HTTP requests so far, logins included. */
  public long requests() {
    return requests.get();
  }

  /** The states of the Bulk jobs that the org still has, the oldest first. */
  public List<String> jobStates() {
    synchronized (org) {
      return bulk.jobs.values().stream().map(BulkApi.Job::state).toList();
    }
  }

  @Override
  public FaultyPubSubApi serveEvents(int port) throws IOException {
    return closeWithServer(new FaultyPubSubApi(org, logins, loopback(port)));
  }

  @Override
  void serve(HttpExchange exchange) throws IOException {
    requests.incrementAndGet();
    super.serve(exchange);
  }

  @Override
  Response respond(Request request, Supplier<Response> normal) {
    return super.respond(
        request,
        () -> hook.handle(request, () -> new EditableResponse(super.respond(request, normal))));
  }

  @Override
  void sendBody(HttpExchange exchange, Response response, FileBody body)
      throws IOException, InterruptedException {
    Delivery delivery =
        response instanceof EditableResponse edited ? edited.delivery() : Delivery.WHOLE;
    if (delivery == Delivery.WHOLE) {
      super.sendBody(exchange, response, body);
      return;
    }
    try (InputStream in = body.stream().get()) {
      exchange.getResponseBody().write(in.readNBytes(Math.toIntExact(body.size() / 2)));
    }
    exchange.getResponseBody().flush();
    if (delivery == Delivery.CUT) {
      throw new IOException("The server drops the connection when a handler throws");
    }
  }

  private static boolean has(Select select, Quirk quirk) {
    return ((OrgObject) select.object()).has(quirk);
  }

  private static final class QuirkyBulkApi extends BulkApi {
    QuirkyBulkApi(Org org) {
      super(org);
    }

    @Override
    void requireSupported(Select select) {
      if (has(select, Quirk.NO_BULK) || has(select, Quirk.NO_QUERY_MORE)) {
        throw new Refusal(
            "INVALIDENTITY",
            "Entity '" + select.object().name() + "' is not supported by the Bulk API.");
      }
      if (select.hasType("address", "location", "json", "complexvalue")) {
        throw new Refusal("API_ERROR", "Selecting compound data not supported in Bulk Query");
      }
      super.requireSupported(select);
    }

    @Override
    boolean hasRun(Select select, Instant created) {
      return super.hasRun(select, created) && !has(select, Quirk.ENDLESS_BULK_JOBS);
    }
  }

  private static final class QuirkyCursors extends Cursors {
    QuirkyCursors(Org org) {
      super(org);
    }

    /** Two long texts make pages small. */
    @Override
    int largestPage(Select select, int wanted) {
      long longTexts =
          select.fields().stream()
              .filter(
                  field -> field.path("custom").asBoolean() && field.path("length").asInt() > 4099)
              .count();
      return super.largestPage(select, longTexts >= 2 ? 200 : wanted);
    }

    @Override
    Page first(Select select, int wanted, String session) {
      if (select.fields().isEmpty() || !has(select, Quirk.NO_QUERY_MORE)) {
        return super.first(select, wanted, session);
      }
      if (select.rows().size() > largestPage(select, wanted)) {
        throw new Refusal(
            "EXCEEDED_ID_LIMIT",
            select.object().name()
                + " does not support queryMore(), use LIMIT to restrict the results to a single"
                + " batch");
      }
      return new Page(select, select.object().asSent(select.rows()), null);
    }
  }

  /** Refuses the resources that need a permission which the test has taken away. */
  private static final class GuardedRestApi extends RestApi {
    private final Org org;

    GuardedRestApi(Org org, BulkApi bulk) {
      super(org, bulk);
      this.org = org;
    }

    @Override
    Response handle(Request request) {
      if (!org.permits("PermissionsViewSetup")
          && Set.of("rest.limits", "rest.recordCount", "tooling.query")
              .contains(request.operation())) {
        throw new Refusal("INSUFFICIENT_ACCESS", "View Setup and Configuration is required");
      }
      return super.handle(request);
    }
  }
}
