package io.sfmirror.simulator;

import eventbus.v1.FetchRequest;
import eventbus.v1.FetchResponse;
import eventbus.v1.PubSubGrpc;
import eventbus.v1.SchemaInfo;
import eventbus.v1.SchemaRequest;
import eventbus.v1.TopicInfo;
import eventbus.v1.TopicRequest;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Serves an org's change events over gRPC, on loopback. Its timers go by the org's clock. */
public class PubSubApi implements AutoCloseable {
  private static final int LEAST_SECONDS_BETWEEN_PINGS = 20;

  private final SimulatedOrg org;
  final EventEncoder encoder = new EventEncoder();
  private final List<PubSubStream> streams = new ArrayList<>();
  private final Server server;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> ticking;

  PubSubApi(SimulatedOrg org, Logins logins, InetSocketAddress address) throws IOException {
    this.org = org;
    server =
        NettyServerBuilder.forAddress(address)
            .addService(new Service())
            .intercept(new HeaderCheck(org, logins))
            .permitKeepAliveTime(LEAST_SECONDS_BETWEEN_PINGS, TimeUnit.SECONDS)
            .build()
            .start();
    org.events().onEventOrClockChange(() -> forEachStream(PubSubStream::send));
    ticking =
        timer.scheduleAtFixedRate(() -> forEachStream(PubSubStream::send), 1, 1, TimeUnit.SECONDS);
  }

  public String url() {
    return "http://127.0.0.1:" + server.getPort();
  }

  void forEachStream(Consumer<PubSubStream> action) {
    synchronized (org) {
      streams.removeIf(stream -> !stream.isOpen());
      streams.forEach(action);
    }
  }

  @Override
  public void close() {
    ticking.cancel(/* mayInterruptIfRunning= */ false);
    timer.shutdown();
    server.shutdownNow();
  }

  /** The object whose events the topic carries. */
  SimulatedObject objectOf(String topic, String method) {

    String subject = "org core/prod/" + org.id() + " and topic " + topic;
    if (!topic.matches("/\\w+/\\w+") || !org.permits("PermissionsViewAllData")) {
      throw PubSubError.FORBIDDEN_TOPIC.in(method, subject);
    }
    return org.events().captured().stream()
        .filter(object -> topic.equals("/data/" + EventBus.eventName(object)))
        .findFirst()
        .map(org::object)
        .orElseThrow(() -> PubSubError.UNKNOWN_TOPIC.in(method, subject));
  }

  Schema schemaOf(String id) {
    String subject = "org core/prod/" + org.id() + " and schema ID " + id;
    return encoder
        .schema(id)
        .orElseThrow(() -> PubSubError.UNKNOWN_SCHEMA.in("GetSchema", subject));
  }

  PubSubStream open(String object, FetchRequest first, StreamObserver<FetchResponse> client) {
    return new PubSubStream(org, object, first, client, encoder::encode);
  }

  private final class Service extends PubSubGrpc.PubSubImplBase {
    @Override
    public void getTopic(TopicRequest request, StreamObserver<TopicInfo> client) {
      answer(
          client,
          () -> {
            SimulatedObject object = objectOf(request.getTopicName(), "GetTopic");
            return TopicInfo.newBuilder()
                .setTopicName(request.getTopicName())
                .setCanSubscribe(true)
                .setSchemaId(encoder.schemaId(object.name(), object.fields()))
                .build();
          });
    }

    @Override
    public void getSchema(SchemaRequest request, StreamObserver<SchemaInfo> client) {
      answer(
          client,
          () ->
              SchemaInfo.newBuilder()
                  .setSchemaId(request.getSchemaId())
                  .setSchemaJson(schemaOf(request.getSchemaId()).toString())
                  .build());
    }

    private <T> void answer(StreamObserver<T> client, Supplier<T> reply) {
      try {
        synchronized (org) {
          client.onNext(reply.get());
        }
        client.onCompleted();
      } catch (StatusRuntimeException e) {
        client.onError(e);
      }
    }

    @Override
    public StreamObserver<FetchRequest> subscribe(StreamObserver<FetchResponse> client) {
      Subscriber subscriber = new Subscriber(client);
      // With a handler, gRPC drops what is sent to a client that has gone, and does not throw.
      ((ServerCallStreamObserver<FetchResponse>) client)
          .setOnCancelHandler(subscriber::onCompleted);
      return subscriber;
    }
  }

  /** Takes one client's requests. The first opens its stream. */
  private final class Subscriber implements StreamObserver<FetchRequest> {
    private final StreamObserver<FetchResponse> client;
    private @Nullable PubSubStream stream;

    Subscriber(StreamObserver<FetchResponse> client) {
      this.client = client;
    }

    @Override
    public void onNext(FetchRequest request) {
      synchronized (org) {
        try {
          if (stream == null) {
            String object = objectOf(request.getTopicName(), PubSubStream.METHOD).name();
            stream = open(object, request, client);
            streams.add(stream);
          }
          stream.request(request.getNumRequested());
        } catch (StatusRuntimeException e) {
          if (stream == null) {
            client.onError(e);
          } else {
            stream.end(e);
          }
        }
      }
    }

    @Override
    public void onError(Throwable cause) {
      onCompleted();
    }

    @Override
    public void onCompleted() {
      synchronized (org) {
        if (stream != null) {
          stream.clientHasGone();
        }
      }
    }
  }

  /** Checks the headers of each call to the Pub/Sub API. An open stream is not checked again. */
  private record HeaderCheck(SimulatedOrg org, Logins logins) implements ServerInterceptor {

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      try {
        check(headers, Objects.requireNonNull(call.getMethodDescriptor().getBareMethodName()));
      } catch (StatusRuntimeException e) {
        call.close(e.getStatus(), e.getTrailers());
        return new ServerCall.Listener<>() {};
      }
      return next.startCall(call, headers);
    }

    private void check(Metadata headers, String method) {
      String token = header(headers, "accesstoken");
      String instance = header(headers, "instanceurl");
      String tenant = header(headers, "tenantid");
      boolean isThisOrg =
          instance.equals(logins.url())
              && (tenant.equals(org.id()) || tenant.equals(org.id().substring(0, 15)));
      if (!isThisOrg || !logins.useForEvents(token)) {
        throw PubSubError.BAD_TOKEN.in(method);
      }
    }

    private static String header(Metadata headers, String name) {
      String value = headers.get(PubSubError.key(name));
      if (value == null || value.isBlank()) {
        throw PubSubError.BLANK_HEADER.in("Base", name);
      }
      return value;
    }
  }
}
