package io.sfmirror.events;

import io.sfmirror.command.ApiEstimate;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.salesforce.api.ApiUsage;
import io.sfmirror.sync.Feature;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps events from using the API calls that the timed polls need. */
final class EventCallBudget {
  private static final Duration DAY = Duration.ofDays(1);

  private final ApiUsage usage;
  private final List<Feature> features;
  private final Duration pollInterval;
  private final Instant startedAt = Instant.now();
  // A cycle has only the objects that are due, so they are gathered over the cycles.
  private final Map<String, ReplicatedObject> polled = new HashMap<>();
  private volatile long pollsADay;

  EventCallBudget(ApiUsage usage, List<Feature> features, Duration pollInterval) {
    this.features = features;
    this.usage = usage;
    this.pollInterval = pollInterval;
  }

  /**
   * It assumes that the objects with events change between any two polls, and the others do not.
   */
  void addPolled(List<ReplicatedObject> objects) {
    objects.forEach(object -> polled.put(object.name(), object));
    List<ReplicatedObject> all = List.copyOf(polled.values());
    ApiEstimate followed =
        ApiEstimate.of(
            features,
            all.stream().filter(object -> EventSettings.areFollowed(object.settings())).toList(),
            Map.of(),
            pollInterval,
            /* connections= */ 1);
    pollsADay =
        ApiEstimate.of(features, all, Map.of(), pollInterval, /* connections= */ 1).idle()
            + followed.busy()
            - followed.idle();
  }

  /** Empty while events may make calls. */
  Optional<String> shortage() {
    long kept =
        usage.keptForRows() + stillToSpend(pollsADay, Duration.between(startedAt, Instant.now()));
    long left = usage.callsLeft();
    return left > kept
        ? Optional.empty()
        : Optional.of(
            "The org has %s API calls left above the reserve, and %s are kept for the timed polls. It listens again once more have come free; to go on now, poll less often or lower salesforce.apiReserve."
                .formatted(Math.max(0, left), kept));
  }

  /**
   * Salesforce counts the calls of the last 24 hours. Once the polls have run for a day, each frees
   * as many calls as the next one takes. After six hours, the count will still rise by three
   * quarters of a day's polls.
   */
  static long stillToSpend(long callsADay, Duration running) {
    double shareOfDayAhead = 1 - (double) running.toSeconds() / DAY.toSeconds();
    return Math.round(callsADay * Math.max(0, Math.min(1, shareOfDayAhead)));
  }
}
