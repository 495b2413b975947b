package io.sfmirror.simulator;

import eventbus.v1.FetchRequest;
import eventbus.v1.FetchResponse;
import eventbus.v1.ProducerEvent;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A Pub/Sub API that a test can watch, damage and take out of service. */
public final class FaultyPubSubApi extends PubSubApi {
  private final Org org;
  private final Set<PubSubStream> silenced = ConcurrentHashMap.newKeySet();
  private volatile UnaryOperator<ProducerEvent> edit = UnaryOperator.identity();
  private volatile Consumer<FetchRequest> onSubscribe = request -> {};
  private volatile @Nullable PubSubError refusal;

  FaultyPubSubApi(Org org, Logins logins, InetSocketAddress address) throws IOException {
    super(org, logins, address);
    this.org = org;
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
    forEachStream(silenced::add);
  }

  private void requireInService(String method) {
    PubSubError error = refusal;
    if (error != null) {
      throw error.in(method);
    }
  }

  @Override
  SimulatedObject objectOf(String topic, String method) {
    requireInService(method);
    return super.objectOf(topic, method);
  }

  @Override
  Schema schemaOf(String id) {
    requireInService("GetSchema");
    return super.schemaOf(id);
  }

  @Override
  PubSubStream open(String object, FetchRequest first, StreamObserver<FetchResponse> client) {
    PubSubStream stream =
        new PubSubStream(org, object, first, client, event -> edit.apply(encoder.encode(event))) {
          @Override
          void send() {
            if (!silenced.contains(this)) {
              super.send();
            }
          }
        };
    onSubscribe.accept(first);
    return stream;
  }
}
