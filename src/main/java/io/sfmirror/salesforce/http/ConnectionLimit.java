package io.sfmirror.salesforce.http;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.report.Wait;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the requests that are open in the org. It allows 25 long ones at once, for all its
 * integrations together, and a Developer org allows 5.
 *
 * <p>Each request needs a place. There are {@code salesforce.connections} of them, and one more
 * that only the reading of changes may take, so that slow probes or large files cannot hold it up.
 */
public final class ConnectionLimit {
  /** What a request is for. */
  public enum Purpose {
    CHANGES,
    /** Shared probes, upkeep, files, and pages that are fetched before their turn. */
    OTHER
  }

  private final int connections;
  private final Semaphore allPlaces;
  private final Semaphore placesForOthers;

  // An instance field, as each limit has places of its own.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Place> ofThread = new ThreadLocal<>();

  public ConnectionLimit(int connections) {
    this.connections = connections;
    this.allPlaces = new Semaphore(connections + 1, /* fair= */ true);
    this.placesForOthers = new Semaphore(connections, /* fair= */ true);
  }

  public int connections() {
    return connections;
  }

  /**
   * Waits for a place. A thread that makes a call while it is still reading a reply uses that
   * reply's place, or all threads could end up waiting for each other.
   */
  public Place take(Purpose purpose) {
    return shareThreadsPlace()
        .orElseGet(
            () -> Wait.during("other requests to Salesforce to end", () -> waitFor(purpose)));
  }

  private Place waitFor(Purpose purpose) {
    if (purpose == Purpose.OTHER) {
      acquire(placesForOthers, () -> {});
    }
    acquire(allPlaces, purpose == Purpose.OTHER ? placesForOthers::release : () -> {});
    return new Place(purpose);
  }

  private static void acquire(Semaphore places, Runnable onInterrupt) {
    try {
      places.acquire();
    } catch (InterruptedException e) {
      onInterrupt.run();
      throw Cancellation.ofThisThread();
    }
  }

  /** For a request that is only worth making at once. Empty if it would have to wait. */
  public Optional<Place> takeIfFree() {
    if (allPlaces.hasQueuedThreads()
        || placesForOthers.hasQueuedThreads()
        || !placesForOthers.tryAcquire()) {
      return Optional.empty();
    }
    if (!allPlaces.tryAcquire()) {
      placesForOthers.release();
      return Optional.empty();
    }
    return Optional.of(new Place(Purpose.OTHER));
  }

  /** Keeps this thread's place taken until one more {@link Place#release}. Empty if it has none. */
  Optional<Place> shareThreadsPlace() {
    return Optional.ofNullable(ofThread.get()).filter(Place::addUser);
  }

  /** It is free again once its call has returned, and the replies to that call are closed. */
  public final class Place {
    private final Purpose purpose;
    private final AtomicInteger users = new AtomicInteger(1);

    private Place(Purpose purpose) {
      this.purpose = purpose;
    }

    /** Makes the call on this thread, and releases the place. */
    public <T> T useFor(Supplier<T> call) {
      // It stays set, as a reply may outlive the call. Once the place is free, it takes no new
      // user.
      ofThread.set(this);
      try {
        return call.get();
      } finally {
        release();
      }
    }

    private boolean addUser() {
      return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    void release() {
      if (users.decrementAndGet() == 0) {
        allPlaces.release();
        if (purpose == Purpose.OTHER) {
          placesForOthers.release();
        }
      }
    }
  }
}
