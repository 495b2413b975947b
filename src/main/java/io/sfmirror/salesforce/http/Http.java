package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.mizosoft.methanol.HttpReadTimeoutException;
import com.github.mizosoft.methanol.MoreBodyHandlers;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.report.Wait;
import io.sfmirror.salesforce.http.ConnectionLimit.Place;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The one way out to the org's own APIs: time-outs, gzip, the proxy and the count of open requests.
 * Redirects are never followed.
 */
public final class Http {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

  private static final int PROXY_LOGIN_NEEDED = 407;

  static {
    // With the usual 16 KB, passing a large download between the client's threads costs as much as
    // parsing it.
    System.getProperties().putIfAbsent("jdk.httpclient.bufsize", String.valueOf(1 << 17));
  }

  private final HttpClient client;
  private final ProxySettings proxy;
  private final Duration readTimeout;
  private final ConnectionLimit limit;
  private final RetryAfter retryAfter = new RetryAfter();
  private volatile boolean reachedBefore;

  public Http(Duration readTimeout, int connections, Map<String, String> environment) {
    this.limit = new ConnectionLimit(connections);
    this.readTimeout = readTimeout;
    this.proxy = new ProxySettings(environment);
    this.client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .proxy(proxy)
            .build();
  }

  public ConnectionLimit limit() {
    return limit;
  }

  public ProxySettings proxy() {
    return proxy;
  }

  public Reply send(HttpRequest.Builder builder) throws IOException {
    return send(builder, "");
  }

  /** All SOAP calls have one URL, so the log needs the operation's name as well. */
  Reply send(HttpRequest.Builder builder, String operation) throws IOException {
    URI uri = builder.build().uri();
    proxy.authorize(uri, builder);
    builder.timeout(readTimeout).header("Accept-Encoding", "gzip").header("User-Agent", "sfmirror");
    retryAfter.await();
    HttpRequest request = builder.build();
    long started = System.nanoTime();
    // Empty for a login outside any call, which needs no place.
    Optional<Place> place = limit.shareThreadsPlace();
    Runnable onEnd = () -> place.ifPresent(Place::release);
    HttpResponse<ReadableByteChannel> response =
        Wait.during("Salesforce to answer " + uri.getPath(), () -> exchange(request, onEnd));
    CallLog.call(request, operation, response.statusCode(), started);
    if (response.statusCode() >= 400) {
      retryAfter.note(response.headers());
    }
    if (response.statusCode() == PROXY_LOGIN_NEEDED) {
      onEnd.run();
      throw SalesforceFailure.unreachable(
          uri, "the proxy wants another user or password (HTTP 407)", false, null);
    }
    reachedBefore = true;
    return new Reply(
        response.statusCode(), response.headers(), new TimedBody(response.body(), onEnd));
  }

  /** Unless it returns a response, it runs {@code onEnd} once the request is no longer open. */
  private HttpResponse<ReadableByteChannel> exchange(HttpRequest request, Runnable onEnd)
      throws IOException {
    CompletableFuture<HttpResponse<ReadableByteChannel>> answer =
        client.sendAsync(request, TimedBody.handler(readTimeout));
    try {
      return answer.get();
    } catch (InterruptedException e) {
      // Salesforce goes on with a query after its client has hung up. So the request stays open,
      // and keeps its place, until it is answered or times out.
      discardOnArrival(answer, onEnd);
      throw Cancellation.ofThisThread();
    } catch (ExecutionException e) {
      onEnd.run();
      throw explained(request.uri(), requireNonNullElse(e.getCause(), e));
    }
  }

  // Nothing waits for the outcome, and discard throws nothing.
  @SuppressWarnings("FutureReturnValueIgnored")
  private static void discardOnArrival(
      CompletableFuture<HttpResponse<ReadableByteChannel>> answer, Runnable onEnd) {
    answer.whenComplete((unwanted, failure) -> discard(unwanted, onEnd));
  }

  private static void discard(
      @Nullable HttpResponse<ReadableByteChannel> unwanted, Runnable onEnd) {
    try {
      if (unwanted != null && unwanted.statusCode() != PROXY_LOGIN_NEEDED) {
        unwanted.body().close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Http.class)
          .debug("A reply that came too late could not be closed", e);
    } finally {
      onEnd.run();
    }
  }

  /** Throws if the org cannot be reached at all. */
  private IOException explained(URI uri, Throwable failure) {
    if (failure instanceof ConnectException
        || failure instanceof HttpConnectTimeoutException
        || failure instanceof SSLHandshakeException) {
      // An address that never worked is more likely mistyped than down, so it fails at once.
      throw SalesforceFailure.unreachable(uri, reason(failure), reachedBefore, failure);
    }
    if (String.valueOf(failure.getMessage()).startsWith("Tunnel failed")) {
      throw SalesforceFailure.unreachable(
          uri, "the proxy refused (" + failure.getMessage() + ")", reachedBefore, failure);
    }
    return failure instanceof HttpTimeoutException timeout ? timeout : TimedBody.broken(failure);
  }

  private static String reason(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnresolvedAddressException) {
        return "no such host";
      }
    }
    return requireNonNullElse(failure.getMessage(), "connection refused");
  }

  /** For a value in a URL or a form. */
  public static String encode(Object value) {
    return URLEncoder.encode(value.toString(), UTF_8);
  }

  /**
   * A response body that fails when it stalls, as the JDK's own time-out ends with the headers.
   * Methanol does the timing; this puts its failures, all called "Upstream error", in a user's
   * words.
   */
  private static final class TimedBody implements ReadableByteChannel {
    private final ReadableByteChannel channel;
    private final Runnable onClose;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    TimedBody(ReadableByteChannel channel, Runnable onClose) {
      this.channel = channel;
      this.onClose = onClose;
    }

    /** A channel, because the body stream of Java 17 ignores interrupts. */
    static HttpResponse.BodyHandler<ReadableByteChannel> handler(Duration longestSilence) {
      return MoreBodyHandlers.withReadTimeout(MoreBodyHandlers.ofByteChannel(), longestSilence);
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      try {
        return Wait.during("the rest of a reply from Salesforce", () -> channel.read(target));
      } catch (ClosedByInterruptException e) {
        throw Cancellation.ofThisThread();
      } catch (IOException e) {
        throw broken(requireNonNullElse(e.getCause(), e));
      }
    }

    static IOException broken(Throwable cause) {
      return new IOException(
          cause instanceof HttpReadTimeoutException
              ? "no data within salesforce.readTimeout"
              : "the connection broke: " + cause.getMessage(),
          cause);
    }

    @Override
    public boolean isOpen() {
      return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
      if (!isClosed.getAndSet(true)) {
        try {
          channel.close();
        } finally {
          onClose.run();
        }
      }
    }
  }
}
