package io.sfmirror.events;

import io.sfmirror.config.Config;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.daemon.CycleListener;
import io.sfmirror.daemon.Metrics;
import io.sfmirror.daemon.Scheduler;
import io.sfmirror.database.Target;
import io.sfmirror.events.pubsub.ChangeEvents;
import io.sfmirror.events.pubsub.PubSubConfig;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.secret.Secrets;
import io.sfmirror.sync.Feature;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the change events of the objects that ask for it. The cycles of {@code run} tell it what
 * they do, and it begins with an object once a poll of that has succeeded. For any other object its
 * methods do nothing.
 */
public final class EventSubscriber implements CycleListener, AutoCloseable {
  private static final Duration LONGEST_LAST_SAVE = Duration.ofSeconds(2);

  private final Config config;
  private final Salesforce salesforce;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("events", task));
  private final FollowedObject.Shared shared;
  private final PollRetries retries;
  private final Map<String, FollowedObject> objects =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  // Null until the first object is followed.
  private @Nullable ChangeEvents events;
  private volatile String orgId = "";
  private boolean firstCycleHasBegun;

  /** {@code pollInterval} is the average time between timed polls. */
  public EventSubscriber(
      Config config,
      Salesforce ofCycles,
      Target target,
      List<Feature> features,
      Secrets secrets,
      Scheduler scheduler,
      Duration pollInterval,
      @Nullable Metrics metrics) {
    this.config = config;
    // A cycle reports its own calls, and not those that events have made since the one before.
    this.salesforce = ofCycles.withOwnCallCount();
    if (metrics != null) {
      metrics.countAlso(salesforce::apiCalls);
    }

    // Each poll has had its own quick retries already.
    this.retries = new PollRetries(scheduler, config.retries().delay().multipliedBy(10));
    OrgClock clock = new OrgClock();
    this.shared =
        new FollowedObject.Shared(
            new RecordReader(salesforce, target, features, secrets, clock),
            new EventCallBudget(salesforce.usage(), features, pollInterval),
            clock,
            new StatusSaver(target, secrets, () -> statusesBy(FollowedObject::table), scheduler),
            scheduler,
            metrics == null
                ? null
                : new EventMetrics(metrics, () -> statusesBy(FollowedObject::object)));
  }

  public boolean isConfigured() {
    return config.objects().stream().anyMatch(entry -> EventSettings.areFollowed(entry.settings()));
  }

  /** After a start, an object with events is polled whatever its schedule says. */
  @Override
  public boolean needsPoll(String object) {
    return !firstCycleHasBegun && followsEvents(object);
  }

  private boolean followsEvents(String object) {
    ObjectEntry entry = config.entryFor(object);
    return entry != null && EventSettings.areFollowed(entry.settings());
  }

  @Override
  public void pollBegins(String object) {
    find(object).ifPresent(followed -> followed.backlog().pollBegins());
  }

  @Override
  public void cycleBegan(Set<String> all, List<ReplicatedObject> due, OrgFacts org) {
    firstCycleHasBegun = true;
    retries.firstCycleHasBegun();
    if (isConfigured()) {
      orgId = org.orgId();
      shared.clock().set(org.now(), org.localNow());
      shared.budget().addPolled(due);
      objects.keySet().stream().filter(name -> !all.contains(name)).forEach(this::forget);
    }
  }

  @Override
  public void cycleFailed(Failure why) {
    objects.values().forEach(followed -> followed.backlog().pollFailed());
    if (!isConfigured() || !PollRetries.isWorthRetrying(why)) {
      return;
    }
    if (firstCycleHasBegun) {
      Stream.concat(objects.keySet().stream(), retries.objects().stream())
          .distinct()
          .forEach(retries::retry);
    } else {
      retries.retryFirstCycle();
    }
  }

  @Override
  public synchronized void pollSucceeded(ReplicatedObject object) {
    if (!EventSettings.areFollowed(object.settings()) || threads.isShutdown()) {
      return;
    }
    retries.cancel(object.name());
    if (events == null) {
      events = new ChangeEvents(salesforce.calls(), PubSubConfig.of(config), shared.clock());
      threads.execute(shared.statuses()::run);
    }
    objects
        .computeIfAbsent(object.name(), name -> new FollowedObject(object, orgId, shared))
        .pollSucceeded(object, orgId, events);
    shared.statuses().saveSoon();
  }

  @Override
  public void pollFailed(SyncResult result) {
    String object = result.outcome().name();
    if (result.outcome().status() == Status.SKIPPED) {
      forget(object);
    } else if (followsEvents(object)) {
      find(object).ifPresent(followed -> followed.backlog().pollFailed());
      if (result.outcome().code() != Failure.Code.API_LIMIT) {
        retries.retry(object);
      }
    }
  }

  private void forget(String object) {
    retries.cancel(object);
    Optional.ofNullable(objects.remove(object)).ifPresent(FollowedObject::stop);
  }

  private Optional<FollowedObject> find(String object) {
    return Optional.ofNullable(objects.get(object));
  }

  private Map<String, EventStatus> statusesBy(Function<FollowedObject, String> key) {
    Map<String, EventStatus> statuses = new TreeMap<>();
    objects.values().forEach(followed -> statuses.put(key.apply(followed), followed.status()));
    return statuses;
  }

  @Override
  public void close() {
    objects.values().forEach(FollowedObject::stop);
    retries.objects().forEach(retries::cancel);
    Workers.stop(List.of(threads));
    Map<String, EventStatus> last = statusesBy(FollowedObject::table);
    last.replaceAll((table, status) -> status.stopped("'sfmirror run' has ended."));
    // This thread may have been interrupted, and a dead database must not hold up the stop.
    Thread saving = Threads.daemon("events", () -> shared.statuses().save(last));
    saving.start();
    Threads.awaitCleanUp(saving, LONGEST_LAST_SAVE);
  }
}
