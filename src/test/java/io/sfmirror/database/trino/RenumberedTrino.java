package io.sfmirror.database.trino;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A proxy in front of the tests' Trino, which makes it say that it is another release. */
final class RenumberedTrino implements AutoCloseable {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String jdbcUrl;
  private final String realAddress;
  private final int release;
  private final HttpServer server;

  RenumberedTrino(String jdbcUrl, int release) throws IOException {
    this.jdbcUrl = jdbcUrl;
    this.realAddress = URI.create(jdbcUrl.substring("jdbc:".length())).getAuthority();
    this.release = release;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::relay);
    server.start();
  }

  String url() {
    return jdbcUrl.replace(realAddress, ownAddress());
  }

  private String ownAddress() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create("http://" + realAddress + exchange.getRequestURI()))
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
      exchange
          .getRequestHeaders()
          .forEach(
              (name, values) -> {
                if (name.startsWith("X-trino")) {
                  values.forEach(value -> request.header(name, value));
                }
              });
      HttpResponse<String> reply =
          client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
      byte[] body =
          reply
              .body()
              .replace(realAddress, ownAddress())
              .replaceAll("\\[\"\\d{3}\",", "[\"" + release + "\",")
              .getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(reply.statusCode(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
