package io.sfmirror.events.pubsub;

import com.google.protobuf.ByteString;
import eventbus.v1.ConsumerEvent;
import eventbus.v1.FetchResponse;
import eventbus.v1.ProducerEvent;
import io.sfmirror.config.Times;
import io.sfmirror.events.pubsub.StreamFailure.Kind;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns one object's events into notices, and keeps the position from one stream to the next.
 * Whenever an event may have been missed, it asks for a poll.
 *
 * <p>The position is kept only in memory, as after a restart a poll catches up without spending any
 * deliveries.
 */
final class Subscription {
  private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
  // Salesforce does not acknowledge a subscription, and a new one can miss its first 3 seconds.
  private static final Duration TIME_TO_SUBSCRIBE = Duration.ofSeconds(4);
  // The position itself may be what fails. And after a long outage, a poll is cheaper than a
  // replay.
  private static final int FAILURES_UNTIL_NO_REPLAY = 3;

  private final DeliveryAllowance allowance;
  private final Duration longestSilence;
  private final ChangeEvents.Listener listener;
  private final Runnable onAnswer;
  // Salesforce's name for the position after the last event. Empty if there is none to go on from.
  private ByteString replayId = ByteString.EMPTY;
  private String schemaId = "";
  private @Nullable Schema headerSchema;
  private boolean isListening;
  private int failuresInARow;

  /** {@code onAnswer} is called whenever Salesforce has sent events or a keepalive. */
  Subscription(
      DeliveryAllowance allowance,
      Duration longestSilence,
      ChangeEvents.Listener listener,
      Runnable onAnswer) {
    this.allowance = allowance;
    this.longestSilence = longestSilence;
    this.listener = listener;
    this.onAnswer = onAnswer;
  }

  /** Reads one stream until it fails. */
  void receive(PubSubConnection connection) {
    String present = connection.checkTopic();
    if (schemaId.isEmpty()) {
      schemaId = present;
    }
    try (DeliveryAllowance.Requests requests = allowance.open()) {
      PubSubConnection.Stream stream =
          connection.subscribe(replayId, DeliveryAllowance.FULL_REQUEST);
      Optional<FetchResponse> first =
          stream.next(Collections.min(List.of(TIME_TO_SUBSCRIBE, longestSilence)));
      isListening = true;
      listener.listening();
      if (replayId.isEmpty()) {
        listener.needsPoll("the stream has begun, and lacks the changes before it");
      }
      FetchResponse response = first.orElseGet(() -> next(stream));
      while (true) {
        int events = response.getEventsCount();
        if (events > 0) {
          requests.delivered(events);
          listener.received(events, notices(response.getEventsList(), connection));
          replayId = response.getEvents(events - 1).getReplayId();
          stream.request(requests.topUp());
        } else if (!response.getLatestReplayId().isEmpty()) {
          LOG.debug("A keepalive has come");
          replayId = response.getLatestReplayId();
        }
        onAnswer.run();
        failuresInARow = 0;
        response = next(stream);
      }
    }
  }

  private FetchResponse next(PubSubConnection.Stream stream) {
    return stream
        .next(longestSilence)
        .orElseThrow(
            () ->
                new StreamFailure(
                    Kind.CONNECTION,
                    "The stream has been silent for " + Times.format(longestSilence) + ".",
                    "If that keeps happening, keep salesforce.eventsTimeout above 270s, try port"
                        + " 443 in salesforce.eventsUrl, and check any firewall."));
  }

  private List<ChangeNotice> notices(List<ConsumerEvent> events, PubSubConnection connection) {
    List<ChangeNotice> notices = new ArrayList<>();
    try {
      for (ConsumerEvent event : events) {
        header(event.getEvent(), connection)
            .notices()
            .ifPresentOrElse(
                notices::addAll, () -> listener.needsPoll("an event does not name its records"));
      }
    } catch (Cancellation e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // An open stream goes on after its session has expired. The request for a schema is then the
      // first to be refused, and the session has to be renewed.
      if (e instanceof StreamFailure failure && failure.kind() == Kind.SESSION) {
        throw failure;
      }
      // The poll also brings what the rest of these events say.
      LOG.debug("An event cannot be decoded", e);
      listener.needsPoll("an event cannot be decoded");
    }
    return notices;
  }

  private ChangeHeader header(ProducerEvent event, PubSubConnection connection) throws IOException {
    if (!event.getSchemaId().equals(schemaId)) {
      listener.needsPoll("the object's fields have changed");
      schemaId = event.getSchemaId();
      headerSchema = null;
    }
    if (headerSchema == null) {
      headerSchema = ChangeHeader.schemaIn(connection.schema(schemaId));
    }
    return ChangeHeader.decode(headerSchema, event.getPayload().toByteArray());
  }

  /** Notes that a stream has ended, or was never opened. Returns how many have failed in a row. */
  int ended(Failure why) {
    failuresInARow++;
    if (failuresInARow >= FAILURES_UNTIL_NO_REPLAY
        || (why instanceof StreamFailure failure && failure.kind() == Kind.REPLAY_ID)) {
      replayId = ByteString.EMPTY;
    }
    // If streams keep failing and there is no position, the next one asks for a poll when it
    // begins. Asking here too would make two polls for each.
    if (isListening && (failuresInARow == 1 || !replayId.isEmpty())) {
      listener.needsPoll("the stream has ended");
    }
    isListening = false;
    return failuresInARow;
  }
}
