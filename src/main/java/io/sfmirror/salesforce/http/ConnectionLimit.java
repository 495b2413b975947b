package io.sfmirror.salesforce.http;

import static java.util.Objects.requireNonNull;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.report.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
    /** Shared probes, upkeep and files. */
    OTHER,
    /**
     * The pages of a split read's second and later jobs. Those of all objects together leave one
     * place to {@link #OTHER}, as pages take long and there can be many of them.
     */
    FURTHER_JOBS
  }

  private final int connections;
  // A request takes a permit of each of its purpose's semaphores, the scarcest first.
  private final Map<Purpose, List<Semaphore>> permits;

  // An instance field, as each limit has places of its own.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Place> ofThread = new ThreadLocal<>();

  public ConnectionLimit(int connections) {
    this.connections = connections;
    Semaphore all = new Semaphore(connections + 1, /* fair= */ true);
    Semaphore others = new Semaphore(connections, /* fair= */ true);
    Semaphore furtherJobs = new Semaphore(Math.max(1, connections - 1), /* fair= */ true);
    this.permits =
        Map.of(
            Purpose.CHANGES, List.of(all),
            Purpose.OTHER, List.of(others, all),
            Purpose.FURTHER_JOBS, List.of(furtherJobs, others, all));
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
    List<Semaphore> taken = new ArrayList<>();
    try {
      for (Semaphore semaphore : requireNonNull(permits.get(purpose))) {
        semaphore.acquire();
        taken.add(semaphore);
      }
      return new Place(taken);
    } catch (InterruptedException e) {
      taken.forEach(Semaphore::release);
      throw Cancellation.ofThisThread();
    }
  }

  /** Keeps this thread's place taken until one more {@link Place#release}. Empty if it has none. */
  Optional<Place> shareThreadsPlace() {
    return Optional.ofNullable(ofThread.get()).filter(Place::addUser);
  }

  /** It is free again once its call has returned, and the replies to that call are closed. */
  public final class Place {
    private final List<Semaphore> taken;
    private final AtomicInteger users = new AtomicInteger(1);

    private Place(List<Semaphore> taken) {
      this.taken = taken;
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
        taken.forEach(Semaphore::release);
      }
    }
  }
}
