package io.sfmirror.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An HTTP proxy on loopback that answers one request with an error. */
public final class RefusingProxy implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
  private final CompletableFuture<List<String>> request;

  public RefusingProxy(String status) throws IOException {
    request = CompletableFuture.supplyAsync(() -> refuseOne(status));
  }

  public int port() {
    return server.getLocalPort();
  }

  /** The request's first line and its headers, once it has come. */
  public CompletableFuture<List<String>> request() {
    return request;
  }

  private List<String> refuseOne(String status) {
    try (Socket client = server.accept()) {
      List<String> head =
          new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
              .lines()
              .takeWhile(line -> !line.isEmpty())
              .toList();
      client
          .getOutputStream()
          .write(("HTTP/1.1 " + status + " No\r\nContent-Length: 0\r\n\r\n").getBytes(UTF_8));
      return head;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
