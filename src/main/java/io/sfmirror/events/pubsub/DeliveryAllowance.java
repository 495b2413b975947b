package io.sfmirror.events.pubsub;

import io.sfmirror.events.pubsub.EventSetup.Deliveries;
import io.sfmirror.events.pubsub.StreamFailure.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps all streams together from taking the org's daily deliveries below the reserve. Salesforce
 * delivers only what has been requested, so no more is requested than there is to spare.
 */
final class DeliveryAllowance {
  /** The most events that Salesforce lets a stream have on request. */
  static final int FULL_REQUEST = 100;

  // Salesforce's count of the deliveries left can be this old.
  private static final Duration STALENESS = Duration.ofMinutes(5);
  // Other subscribers spend deliveries too, so the count is refreshed even if few events arrive.
  private static final Duration LONGEST_USE_OF_A_COUNT = Duration.ofHours(1);

  private final boolean hasReserve;
  private final Supplier<Deliveries> askOrg;
  private final Supplier<Instant> clock;
  private final NavigableMap<Instant, Long> deliveredByMinute = new TreeMap<>();
  private Deliveries lastCount = new Deliveries(0, 0, 0);
  private @Nullable Instant askedAt;
  private long deliveredSince;
  // The deliveries above the reserve that no stream has had or requested.
  private long spare;
  private long onRequest;

  /** {@code askOrg} costs an API call. Without a reserve it is never called. */
  DeliveryAllowance(boolean hasReserve, Supplier<Deliveries> askOrg, Supplier<Instant> clock) {
    this.hasReserve = hasReserve;
    this.askOrg = askOrg;
    this.clock = clock;
  }

  /** One stream's requests. Throws unless there are enough deliveries for a full one. */
  synchronized Requests open() {
    if (available(FULL_REQUEST) < FULL_REQUEST) {
      throw reserveReached();
    }
    Requests requests = new Requests();
    requests.add(FULL_REQUEST);
    return requests;
  }

  /** The events that one stream has requested, and has not had yet. */
  final class Requests implements AutoCloseable {
    private int outstanding;

    private void add(int events) {
      outstanding += events;
      onRequest += events;
      spare -= events;
    }

    void delivered(int events) {
      synchronized (DeliveryAllowance.this) {
        outstanding -= events;
        onRequest -= events;
        deliveredSince += events;
        deliveredByMinute.merge(
            clock.get().truncatedTo(ChronoUnit.MINUTES), (long) events, Long::sum);
      }
    }

    /** How many more events to request. Throws at the reserve. */
    int topUp() {
      synchronized (DeliveryAllowance.this) {
        int wanted = FULL_REQUEST - outstanding;
        long granted = Math.min(wanted, available(wanted));
        // A negative number means that other subscribers have spent so much that even the events
        // requested already would go into the reserve.
        if (granted < 0 || outstanding + granted <= 0) {
          throw reserveReached();
        }
        add((int) granted);
        return (int) granted;
      }
    }

    @Override
    public void close() {
      synchronized (DeliveryAllowance.this) {
        add(-outstanding);
      }
    }
  }

  /** The deliveries that may still be requested. It may call the org while it holds the lock. */
  private long available(int wanted) {
    Instant now = clock.get();
    deliveredByMinute.headMap(now.minus(STALENESS).truncatedTo(ChronoUnit.MINUTES)).clear();
    if (!hasReserve) {
      return wanted;
    }
    if (needsNewCount(wanted, now)) {
      lastCount = askOrg.get();
      askedAt = now;
      deliveredSince = 0;
      long mayBeUncounted = deliveredByMinute.values().stream().mapToLong(Long::longValue).sum();
      spare = lastCount.remaining() - lastCount.reserved() - mayBeUncounted - onRequest;
    }
    return spare;
  }

  private boolean needsNewCount(int wanted, Instant now) {
    if (askedAt == null) {
      return true;
    }
    Duration age = Duration.between(askedAt, now).abs();
    return age.compareTo(LONGEST_USE_OF_A_COUNT) >= 0
        || (age.compareTo(STALENESS) >= 0 && (deliveredSince >= FULL_REQUEST || spare < wanted));
  }

  private StreamFailure reserveReached() {
    return new StreamFailure(
        Kind.DELIVERIES,
        "The org's %s daily deliveries of events are nearly down to the %s that are left for others."
            .formatted(lastCount.max(), lastCount.reserved()),
        "It listens again once some have come free; to go on now, lower salesforce.eventsReserve.");
  }
}
