package io.sfmirror.simulator;

import eventbus.v1.FetchRequest;
import eventbus.v1.FetchResponse;
import eventbus.v1.ProducerEvent;
import eventbus.v1.PubSubGrpc;
import eventbus.v1.SchemaInfo;
import eventbus.v1.SchemaRequest;
import eventbus.v1.TopicInfo;
import eventbus.v1.TopicRequest;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Serves an org's change events over gRPC, on loopback. Its timers go by the org's clock. */
public final class PubSubApi implements AutoCloseable {
  private static final int LEAST_SECONDS_BETWEEN_PINGS = 20;

  private final Org org;
  private final EventEncoder encoder = new EventEncoder();
  private final List<PubSubStream> streams = new ArrayList<>();
  private final Server server;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> ticking;
  private volatile UnaryOperator<ProducerEvent> edit = UnaryOperator.identity();
  private volatile Consumer<FetchRequest> onSubscribe = request -> {};
  private volatile @Nullable PubSubError refusal;

  PubSubApi(Org org, Logins logins, InetSocketAddress address) throws IOException {
    this.org = org;
    server =
        NettyServerBuilder.forAddress(address)
            .addService(new Service())
            .intercept(new PubSubAuth(org, logins))
            .permitKeepAliveTime(LEAST_SECONDS_BETWEEN_PINGS, TimeUnit.SECONDS)
            .build()
            .start();
    org.events().onNews(() -> forEachStream(PubSubStream::send));
    ticking =
        timer.scheduleAtFixedRate(() -> forEachStream(PubSubStream::send), 1, 1, TimeUnit.SECONDS);
  }

  public String url() {
    return "http://127.0.0.1:" + server.getPort();
  }

  /** The listener is given the first request of each stream that is accepted. It must not block. */
  public void onSubscribe(Consumer<FetchRequest> listener) {
    onSubscribe = listener;
  }

  /** Lets the edit change or damage each event on its way out. */
  public void editEvents(UnaryOperator<ProducerEvent> newEdit) {
    edit = newEdit;
  }

  /** Serves one more schema, and returns its id. */
  public String addSchema(String json) {
    return encoder.add(new Schema.Parser().parse(json));
  }

  /** Ends the open streams with the error, and refuses all calls with it until {@link #recover}. */
  public void failWith(PubSubError error) {
    refusal = error;
    forEachStream(stream -> stream.end(error.in(PubSubStream.METHOD)));
  }

  public void recover() {
    refusal = null;
  }

  /** Ends the open streams as a reset does: without Salesforce's trailers. */
  public void resetStreams() {
    forEachStream(
        stream ->
            stream.end(
                Status.INTERNAL.withDescription("RST_STREAM closed stream").asRuntimeException()));
  }

  /** The open streams send nothing more, not even keepalives. New ones work. */
  public void silenceStreams() {
    forEachStream(PubSubStream::silence);
  }

  private void forEachStream(Consumer<PubSubStream> action) {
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

  private void requireInService(String method) {
    PubSubError error = refusal;
    if (error != null) {
      throw error.in(method);
    }
  }

  /** The object whose events the topic carries. */
  private OrgObject objectOf(String topic, String method) {
    requireInService(method);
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

  private final class Service extends PubSubGrpc.PubSubImplBase {
    @Override
    public void getTopic(TopicRequest request, StreamObserver<TopicInfo> client) {
      answer(
          client,
          () -> {
            OrgObject object = objectOf(request.getTopicName(), "GetTopic");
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
          () -> {
            requireInService("GetSchema");
            String id = request.getSchemaId();
            String subject = "org core/prod/" + org.id() + " and schema ID " + id;
            Schema schema =
                encoder
                    .schema(id)
                    .orElseThrow(() -> PubSubError.UNKNOWN_SCHEMA.in("GetSchema", subject));
            return SchemaInfo.newBuilder().setSchemaId(id).setSchemaJson(schema.toString()).build();
          });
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
            stream =
                new PubSubStream(
                    org, object, request, client, event -> edit.apply(encoder.encode(event)));
            streams.add(stream);
            onSubscribe.accept(request);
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
}
