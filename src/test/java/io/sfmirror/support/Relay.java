package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.threads.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A TCP relay on loopback, between sfmirror and a test's server, that can fail as networks do. */
public final class Relay implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("//([^:/]+):(\\d+)");

  private final class Link {
    private final Socket client;
    private final Socket server;
    private volatile boolean cutOff;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    Link(Socket client) throws IOException {
      this.client = client;
      this.server = new Socket(address.group(1), Integer.parseInt(address.group(2)));
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    }

    void copy(Socket from, Socket to) {
      byte[] buffer = new byte[1 << 16];
      try {
        for (int n = from.getInputStream().read(buffer);
            n >= 0;
            n = from.getInputStream().read(buffer)) {
          if (!cutOff && !silent) {
            to.getOutputStream().write(buffer, 0, n);
          }
        }
      } catch (IOException e) {
        // One side has hung up, which is passed on below.
      }
      if (!cutOff && !silent) {
        closeQuietly(to);
      }
      closed.complete(null);
    }
  }

  private final String serverUrl;
  private final Matcher address;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Link> links = new CopyOnWriteArrayList<>();
  private volatile boolean silent;

  public Relay(TestDatabase database) throws IOException {
    this(database.url());
  }

  public Relay(String url) throws IOException {
    serverUrl = url;
    address = ADDRESS.matcher(serverUrl);
    assertThat(address.find()).as("a host and port in %s", serverUrl).isTrue();
    Threads.daemon("relay", this::accept).start();
  }

  public String url() {
    return serverUrl.replace(address.group(), "//127.0.0.1:" + listener.getLocalPort());
  }

  private void accept() {
    try {
      while (true) {
        Link link = new Link(listener.accept());
        links.add(link);
        Threads.daemon("relay-up", () -> link.copy(link.client, link.server)).start();
        Threads.daemon("relay-down", () -> link.copy(link.server, link.client)).start();
      }
    } catch (IOException e) {
      // The relay was closed.
    }
  }

  /** Returns once every connection so far, of which there must be one, has been closed. */
  public void awaitAllClosed() {
    assertThat(links).isNotEmpty();
    links.forEach(link -> link.closed.orTimeout(1, TimeUnit.MINUTES).join());
  }

  /** The open connections carry nothing more, and neither side is told. New ones work. */
  public void silenceOpenConnections() {
    links.forEach(link -> link.cutOff = true);
  }

  /** The same for all connections, new ones too. */
  public void silenceAll() {
    silent = true;
  }

  /** The client sees its connections end. The server does not. */
  public void resetClientSides() {
    silenceOpenConnections();
    links.forEach(link -> closeQuietly(link.client));
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends all connections, and refuses new ones. */
  @Override
  public void close() {
    closeQuietly(listener);
    links.forEach(link -> Stream.of(link.client, link.server).forEach(Relay::closeQuietly));
  }
}
