package io.sfmirror.support;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** A client of the metrics port. */
public final class Web {
  private Web() {}

  /** The status, a space and the body. */
  public static String get(int port, String path) {
    return get(port, path, "*/*");
  }

  public static String get(int port, String path, String accept) {
    HttpResponse<String> reply =
        HttpClient.newHttpClient()
            .sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                    .header("Accept", accept)
                    .timeout(Duration.ofMinutes(1))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    return reply.statusCode() + " " + reply.body();
  }
}
