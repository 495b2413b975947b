package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The org's Change Data Capture: which objects have it on, their stored events, and the daily
 * allocation of deliveries. The org is its lock. {@link PubSubApi} serves it.
 */
public class EventBus {
  /** Without an add-on, an org can turn Change Data Capture on for this many objects. */
  public static final int MOST_OBJECTS = 5;

  private static final Duration RETENTION = Duration.ofDays(3);
  // Salesforce has no such limit. It keeps the simulator's memory bounded.
  private static final int MOST_STORED = 50_000;
  // A replay id is the org's time in seconds, followed by a counter of this many bits. So an id
  // tells its own age, even if a keepalive gave it out and no event has it.
  private static final int COUNTER_BITS = 24;
  // Of the figures in the REST resource 'limits'.
  private static final Duration STALENESS = Duration.ofMinutes(5);

  /** One object's stored events. */
  private static final class Topic {
    private final NavigableMap<Long, ChangeEvent> byReplayId = new TreeMap<>();
    private long droppedUpTo;
  }

  private final SimulatedOrg org;
  private final Map<String, Topic> topics = new TreeMap<>();
  private final NavigableMap<Instant, Long> deliveriesBySecond = new TreeMap<>();
  private long dailyDeliveries = 25_000;
  private long lastReplayId;
  private Runnable wakeStreams = () -> {};

  EventBus(SimulatedOrg org) {
    this.org = org;
  }

  /** Turns Change Data Capture on, as an admin does in Setup. */
  public void capture(String object) {
    synchronized (org) {
      topics.putIfAbsent(org.object(object).name(), new Topic());
    }
  }

  /** The objects that have it on. */
  List<String> captured() {
    return List.copyOf(topics.keySet());
  }

  static String eventName(String object) {
    return (object.endsWith("__c") ? object.substring(0, object.length() - 1) : object)
        + "ChangeEvent";
  }

  boolean isCaptured(SimulatedObject object) {
    return topics.containsKey(object.name());
  }

  void changed(SimulatedObject object, String type, String id, Map<String, String> values) {
    if (isCaptured(object)) {
      publish(
          new ChangeEvent(object.name(), type, List.of(id), org.now(), object.fields(), values));
    }
  }

  public void publish(ChangeEvent event) {
    synchronized (org) {
      Topic topic = topic(event.object());
      topic.byReplayId.put(newReplayId(), event);
      if (topic.byReplayId.size() > MOST_STORED) {
        topic.droppedUpTo = topic.byReplayId.pollFirstEntry().getKey();
      }
      wakeStreams();
    }
  }

  private Topic topic(String object) {
    return requireNonNull(topics.get(object), object);
  }

  /** A position after all events so far. Salesforce's ids have gaps, and so do these. */
  long newReplayId() {
    lastReplayId = Math.max(lastReplayId + 3, firstReplayIdAt(org.now()));
    return lastReplayId;
  }

  static long firstReplayIdAt(Instant time) {
    return time.getEpochSecond() << COUNTER_BITS;
  }

  /** The earliest position after which the object's events are all still stored. */
  long oldestReplayId(String object) {
    return Math.max(topic(object).droppedUpTo, firstReplayIdAt(org.now().minus(RETENTION)) - 1);
  }

  boolean canReplayFrom(String object, long replayId) {
    return replayId >= oldestReplayId(object) && replayId <= lastReplayId;
  }

  /** The object's next event, under its replay id. */
  Optional<Map.Entry<Long, ChangeEvent>> after(String object, long replayId) {
    return Optional.ofNullable(topic(object).byReplayId.higherEntry(replayId));
  }

  /** The action is run under the org's lock, after each event and whenever the clock is moved. */
  void onEventOrClockChange(Runnable action) {
    synchronized (org) {
      wakeStreams = action;
    }
  }

  void wakeStreams() {
    wakeStreams.run();
  }

  /** Sets the allocation, of which other subscribers have lately had {@code used}. */
  public void limitDeliveries(long used, long limit) {
    synchronized (org) {
      deliveriesBySecond.clear();
      deliveriesBySecond.put(org.now().minus(STALENESS), used);
      dailyDeliveries = limit;
    }
  }

  /** The deliveries of the last 24 hours, to all subscribers. */
  public long deliveries() {
    synchronized (org) {
      return deliveriesUpTo(org.now());
    }
  }

  private long deliveriesUpTo(Instant end) {
    deliveriesBySecond.headMap(org.now().minus(Duration.ofDays(1))).clear();
    return deliveriesBySecond.headMap(end, true).values().stream().mapToLong(Long::longValue).sum();
  }

  long deliveriesLeft() {
    return dailyDeliveries - deliveries();
  }

  void spendDeliveries(long events) {
    deliveriesBySecond.merge(org.now().truncatedTo(ChronoUnit.SECONDS), events, Long::sum);
  }

  /** As {@code limits} shows the allocation: as out of date as Salesforce allows. */
  Map<String, Long> reportedLimit() {
    long remaining = dailyDeliveries - deliveriesUpTo(org.now().minus(STALENESS));
    return Map.of("Max", dailyDeliveries, "Remaining", Math.max(0, remaining));
  }
}
