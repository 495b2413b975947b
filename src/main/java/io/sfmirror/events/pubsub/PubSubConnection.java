package io.sfmirror.events.pubsub;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import eventbus.v1.FetchRequest;
import eventbus.v1.FetchResponse;
import eventbus.v1.PubSubGrpc;
import eventbus.v1.ReplayPreset;
import eventbus.v1.SchemaRequest;
import eventbus.v1.TopicInfo;
import eventbus.v1.TopicRequest;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.netty.shaded.io.grpc.netty.NegotiationType;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.MetadataUtils;
import io.sfmirror.events.pubsub.StreamFailure.Kind;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.http.ProxySettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC connection, for one object's topic. Each stream gets a new one, so that a connection
 * that has gone silent is never used again. Every error is a {@link StreamFailure}.
 */
final class PubSubConnection implements AutoCloseable {
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);
  // HTTP/2 pings find a dead link long before Salesforce's keepalive is missed.
  private static final Duration PING_EVERY = Duration.ofSeconds(30);

  private final String topic;
  private final ManagedChannel channel;
  private final PubSubGrpc.PubSubBlockingV2Stub stub;

  PubSubConnection(URI url, ProxySettings proxy, OrgSession session, String orgId, String topic) {
    this.topic = topic;
    InetSocketAddress proxyAddress = proxy.addressFor(url);
    String proxyLogin = proxy.loginFor(url);
    this.channel =
        NettyChannelBuilder.forAddress(url.getHost(), url.getPort())
            .negotiationType(
                url.getScheme().equals("https") ? NegotiationType.TLS : NegotiationType.PLAINTEXT)
            .proxyDetector(
                server -> proxyAddress == null ? null : tunnel(server, proxyAddress, proxyLogin))
            .keepAliveTime(PING_EVERY.toSeconds(), TimeUnit.SECONDS)
            .userAgent("sfmirror")
            .build();
    Metadata headers = new Metadata();
    headers.put(key("accesstoken"), session.token().reveal());
    headers.put(key("instanceurl"), session.instance().toString());
    headers.put(key("tenantid"), orgId);
    this.stub =
        PubSubGrpc.newBlockingV2Stub(channel)
            .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  private static HttpConnectProxiedSocketAddress tunnel(
      SocketAddress server, InetSocketAddress proxy, @Nullable String login)
      throws UnknownHostException {
    HttpConnectProxiedSocketAddress.Builder tunnel =
        HttpConnectProxiedSocketAddress.newBuilder()
            .setTargetAddress((InetSocketAddress) server)
            .setProxyAddress(
                new InetSocketAddress(
                    InetAddress.getByName(proxy.getHostString()), proxy.getPort()));
    if (login != null) {
      String[] parts = login.split(":", 2);
      tunnel.setUsername(parts[0]).setPassword(parts.length > 1 ? parts[1] : "");
    }
    return tunnel.build();
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  /** Throws unless the user may subscribe. Returns the id of the topic's present schema. */
  String checkTopic() {
    try {
      TopicInfo info =
          withDeadline().getTopic(TopicRequest.newBuilder().setTopicName(topic).build());
      if (!info.getCanSubscribe()) {
        throw new StreamFailure(
            Kind.REFUSED,
            "The user may not subscribe to " + topic + ".",
            StreamFailure.GRANT_ACCESS);
      }
      return info.getSchemaId();
    } catch (StatusException e) {
      throw failure(e);
    }
  }

  /** An Avro schema, as JSON. */
  String schema(String id) {
    try {
      return withDeadline()
          .getSchema(SchemaRequest.newBuilder().setSchemaId(id).build())
          .getSchemaJson();
    } catch (StatusException e) {
      throw failure(e);
    }
  }

  private PubSubGrpc.PubSubBlockingV2Stub withDeadline() {
    return stub.withDeadlineAfter(CALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  /** Starts after the replay id, or with new events if that is empty. */
  Stream subscribe(ByteString replayId, int events) {
    Stream stream = new Stream();
    stream.send(
        FetchRequest.newBuilder()
            .setReplayPreset(replayId.isEmpty() ? ReplayPreset.LATEST : ReplayPreset.CUSTOM)
            .setReplayId(replayId)
            .setNumRequested(events));
    return stream;
  }

  /** Salesforce sends no more events than have been requested. */
  final class Stream {
    private final BlockingClientCall<FetchRequest, FetchResponse> call = stub.subscribe();

    void request(int events) {
      // Salesforce ends the stream at a request for none.
      if (events > 0) {
        send(FetchRequest.newBuilder().setNumRequested(events));
      }
    }

    private void send(FetchRequest.Builder request) {
      try {
        // If the stream has ended, the next read says why.
        call.write(request.setTopicName(topic).build(), CALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      } catch (StatusException e) {
        throw failure(e);
      } catch (TimeoutException e) {
        throw new StreamFailure(Kind.CONNECTION, "The Pub/Sub API takes no requests.", "");
      } catch (InterruptedException e) {
        throw Cancellation.ofThisThread();
      }
    }

    /** Empty if nothing comes in that time. */
    Optional<FetchResponse> next(Duration longest) {
      try {
        FetchResponse response = call.read(longest.toMillis(), TimeUnit.MILLISECONDS);
        if (response == null) {
          throw new StreamFailure(Kind.CONNECTION, "Salesforce closed the stream.", "");
        }
        return Optional.of(response);
      } catch (StatusException e) {
        throw failure(e);
      } catch (TimeoutException e) {
        return Optional.empty();
      } catch (InterruptedException e) {
        throw Cancellation.ofThisThread();
      }
    }
  }

  static RuntimeException failure(StatusException error) {
    if (Thread.currentThread().isInterrupted()) {
      return Cancellation.ofThisThread();
    }
    Status status = error.getStatus();
    Metadata trailers = requireNonNullElse(error.getTrailers(), new Metadata());
    return StreamFailure.of(
        status.getCode().name(),
        requireNonNullElse(trailers.get(key("error-code")), ""),
        detail(status));
  }

  /**
   * The innermost cause says most, as of a certificate that is not trusted. Some quote raw bytes.
   */
  private static String detail(Status status) {
    String text = requireNonNullElse(status.getDescription(), "");
    for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
      text = requireNonNullElse(cause.getMessage(), text);
    }
    return text.replaceAll("\\s+", " ").replaceAll("\\p{XDigit}{40,}", "...");
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
