package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Serves a {@link SimulatedOrg} on loopback. */
public class OrgServer implements AutoCloseable {
  static final int NEWEST_VERSION = 68;
  private static final int OLDEST_VERSION = 31;
  private static final int LONGEST_URI = 16_384;
  private static final Duration LONG_REQUEST = Duration.ofSeconds(20);
  private static final int MOST_LONG_REQUESTS = 25;
  private static final int PIECE = 1 << 16;

  private final SimulatedOrg org;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<HttpExchange, Instant> underWay = new ConcurrentHashMap<>();
  final Logins logins;
  private final SoapApi soap;
  private final RestApi rest;
  private volatile @Nullable PubSubApi pubSub;

  /** Starts serving; port 0 picks a free one. */
  public OrgServer(SimulatedOrg org, int port) throws IOException {
    this(
        org,
        port,
        url -> new Logins(org, url),
        new Cursors(org),
        new RestApi(org, new BulkApi(org)));
  }

  OrgServer(
      SimulatedOrg org,
      int port,
      Function<String, Logins> loginsAtUrl,
      Cursors cursors,
      RestApi rest)
      throws IOException {
    // Without it, each small reply waits 40 ms for the client's delayed acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    this.org = org;
    this.rest = rest;
    server = HttpServer.create(loopback(port), 0);
    logins = loginsAtUrl.apply("http://127.0.0.1:" + server.getAddress().getPort());
    soap = new SoapApi(org, logins, cursors);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  static InetSocketAddress loopback(int port) throws IOException {
    return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
  }

  public String url() {
    return logins.url();
  }

  /** Starts the Pub/Sub API, on a port of its own. Until then, gRPC and Avro are not loaded. */
  public PubSubApi serveEvents(int port) throws IOException {
    return closeWithServer(new PubSubApi(org, logins, loopback(port)));
  }

  <T extends PubSubApi> T closeWithServer(T started) {
    pubSub = started;
    return started;
  }

  void serve(HttpExchange exchange) throws IOException {

    underWay.put(exchange, org.now());
    try {
      org.link().waitOutLatency();
      answer(exchange);
    } catch (InterruptedException e) {
      // The simulator is being closed.
      Thread.currentThread().interrupt();
    } finally {
      underWay.remove(exchange);
    }
  }

  private void answer(HttpExchange exchange) throws IOException, InterruptedException {
    Map<String, String> headers = new HashMap<>();
    exchange
        .getRequestHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
    InputStream in = exchange.getRequestBody();
    byte[] body =
        ("gzip".equals(headers.get("content-encoding")) ? new GZIPInputStream(in) : in)
            .readAllBytes();
    Request request =
        new Request(
            exchange.getRequestMethod(),
            exchange.getRequestURI(),
            headers,
            new String(body, UTF_8));
    Response response =
        request.uri().toString().length() > LONGEST_URI
            ? new Response(414, "text/html", "<h1>URI Too Long</h1>".getBytes(UTF_8))
            : respond(request, () -> route(request));
    send(exchange, response, headers.getOrDefault("accept-encoding", "").contains("gzip"));
  }

  /** Answers one request, or one part of a composite request. */
  Response respond(Request request, Supplier<Response> normal) {
    try {
      return normal.get();
    } catch (Refusal refusal) {
      return refusal.replyTo(request);
    }
  }

  private Response route(Request request) {
    if (request.operation().equals("token")) {
      return logins.token(request);
    }
    if (request.apiVersion() > NEWEST_VERSION || request.apiVersion() < OLDEST_VERSION) {
      throw new Refusal("UNSUPPORTED_API_VERSION", "Invalid Api version specified on URL");
    }
    requireFewLongRequests();
    if (request.uri().getPath().startsWith("/services/Soap/u/")) {
      return soap.handle(request);
    }
    logins.requireForRest(
        request.headers().getOrDefault("authorization", "").replaceFirst("^Bearer ", ""));
    long used = org.spendApiCall();
    Response response =
        request.operation().equals("composite")
            ? rest.composite(request, part -> respond(part, () -> rest.handle(part)))
            : rest.handle(request);
    return response.header("Sforce-Limit-Info", "api-usage=" + used + "/" + org.apiLimit());
  }

  private void requireFewLongRequests() {
    Instant longAgo = org.now().minus(LONG_REQUEST);
    if (underWay.values().stream().filter(start -> !start.isAfter(longAgo)).count()
        >= MOST_LONG_REQUESTS) {
      throw new Refusal(
          "REQUEST_LIMIT_EXCEEDED", "ConcurrentRequests (Concurrent API Requests) Limit exceeded.");
    }
  }

  private void send(HttpExchange exchange, Response response, boolean gzip)
      throws IOException, InterruptedException {
    response.headers().forEach(exchange.getResponseHeaders()::set);
    FileBody file = response.file();
    if (file != null) {
      exchange.sendResponseHeaders(200, /* responseLength= */ 0);
      sendBody(exchange, response, file);
      return;
    }
    byte[] body = response.body();
    if (gzip && body.length > 0 && !response.headers().containsKey("Content-Encoding")) {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = new GZIPOutputStream(packed)) {
        out.write(body);
      }
      body = packed.toByteArray();
      exchange.getResponseHeaders().set("Content-Encoding", "gzip");
    }
    exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
    sendBody(exchange, response, FileBody.of(body));
  }

  void sendBody(HttpExchange exchange, Response response, FileBody body)
      throws IOException, InterruptedException {
    try (InputStream in = body.stream().get()) {
      for (byte[] piece = in.readNBytes(PIECE); piece.length > 0; piece = in.readNBytes(PIECE)) {
        org.link().send(piece, exchange.getResponseBody());
      }
    }
    exchange.close();
  }

  @Override
  public void close() {
    if (pubSub != null) {
      pubSub.close();
    }
    server.stop(0);
    threads.shutdownNow();
  }
}
