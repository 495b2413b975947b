package io.sfmirror.simulator;

import com.google.protobuf.ByteString;
import eventbus.v1.ConsumerEvent;
import eventbus.v1.FetchRequest;
import eventbus.v1.FetchResponse;
import eventbus.v1.ProducerEvent;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One subscription: its position, and how many more events its client has requested. Used under the
 * org's lock.
 */
class PubSubStream {
  static final String METHOD = "Subscribe";

  private static final int MOST_REQUESTED = 100;
  private static final Duration KEEPALIVE_AFTER = Duration.ofSeconds(270);
  private static final Duration CLOSED_AFTER = Duration.ofSeconds(60);
  private static final Duration MISSED_AT_LATEST = Duration.ofSeconds(3);

  private final SimulatedOrg org;
  private final EventBus bus;
  private final String object;
  private final StreamObserver<FetchResponse> client;
  private final Function<ChangeEvent, ProducerEvent> encode;
  private final String rpcId = PubSubError.newRpcId();
  // The stream goes on after this replay id.
  private long position;
  private int requested;
  private Instant lastSentAt;
  private boolean isOpen = true;

  /** Only the first request says where to start. */
  PubSubStream(
      SimulatedOrg org,
      String object,
      FetchRequest first,
      StreamObserver<FetchResponse> client,
      Function<ChangeEvent, ProducerEvent> encode) {
    this.org = org;
    this.bus = org.events();
    this.object = object;
    this.client = client;
    this.encode = encode;
    this.lastSentAt = org.now();
    this.position =
        switch (first.getReplayPreset()) {
          case EARLIEST -> bus.oldestReplayId(object);
          case CUSTOM -> parse(first.getReplayId());
          default -> EventBus.firstReplayIdAt(org.now().plus(MISSED_AT_LATEST)) - 1;
        };
  }

  private long parse(ByteString replayId) {
    if (replayId.isEmpty()) {
      throw PubSubError.NO_REPLAY_ID.in(METHOD);
    }
    long number = replayId.size() == Long.BYTES ? replayId.asReadOnlyByteBuffer().getLong() : 0;
    if (!bus.canReplayFrom(object, number)) {
      throw PubSubError.BAD_REPLAY_ID.in(METHOD);
    }
    return number;
  }

  private static ByteString bytes(long replayId) {
    return ByteString.copyFrom(ByteBuffer.allocate(Long.BYTES).putLong(replayId).array());
  }

  void request(int events) {
    if (events <= 0) {
      throw PubSubError.NONE_REQUESTED.in(METHOD);
    }
    requested = (int) Math.min(MOST_REQUESTED, (long) requested + events);
    send();
  }

  /** Sends whatever is due: events, a keepalive, or the end of the stream. */
  void send() {
    if (!isOpen) {
      return;
    }
    long allowed = bus.deliveriesLeft();
    if (allowed <= 0) {
      end(PubSubError.DELIVERIES_SPENT.in(METHOD));
      return;
    }
    List<ConsumerEvent> events = take(Math.min(requested, allowed));
    if (!events.isEmpty()) {
      requested -= events.size();
      bus.spendDeliveries(events.size());
      reply(events);
    } else if (requested > 0 && hasBeenQuietFor(KEEPALIVE_AFTER)) {
      position = bus.newReplayId();
      reply(List.of());
    } else if (requested == 0 && hasBeenQuietFor(CLOSED_AFTER)) {
      end(
          Status.DEADLINE_EXCEEDED
              .withDescription("No further events were requested.")
              .asRuntimeException());
    }
  }

  private List<ConsumerEvent> take(long most) {
    List<ConsumerEvent> events = new ArrayList<>();
    Optional<Map.Entry<Long, ChangeEvent>> next = bus.after(object, position);
    while (next.isPresent() && events.size() < most) {
      position = next.get().getKey();
      events.add(
          ConsumerEvent.newBuilder()
              .setEvent(encode.apply(next.get().getValue()))
              .setReplayId(bytes(position))
              .build());
      next = bus.after(object, position);
    }
    return events;
  }

  private boolean hasBeenQuietFor(Duration time) {
    return !org.now().isBefore(lastSentAt.plus(time));
  }

  private void reply(List<ConsumerEvent> events) {
    lastSentAt = org.now();
    client.onNext(
        FetchResponse.newBuilder()
            .addAllEvents(events)
            .setLatestReplayId(bytes(position))
            .setRpcId(rpcId)
            .setPendingNumRequested(requested)
            .build());
  }

  void end(StatusRuntimeException error) {
    if (isOpen) {
      isOpen = false;
      client.onError(error);
    }
  }

  void clientHasGone() {
    isOpen = false;
  }

  boolean isOpen() {
    return isOpen;
  }
}
