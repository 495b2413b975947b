package io.sfmirror.events;

import io.sfmirror.command.EventCallBudget;
import io.sfmirror.config.Config;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.events.ChangeEvents;
import io.sfmirror.schedule.Scheduler;
import io.sfmirror.secret.Secrets;
import io.sfmirror.sync.DataPolicy;
import io.sfmirror.target.Target;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the change events of the objects that ask for it. The cycles of {@code run} tell it what
 * they do, and it begins with an object once a poll of that has succeeded. For any other object its
 * methods do nothing, or just the work that they are given.
 */
public final class EventFollower implements AutoCloseable {
  private static final Duration LONGEST_LAST_SAVE = Duration.ofSeconds(2);

  /** Hears of each read for events, on the object's worker. */
  public interface Observer {
    /**
     * {@code delays} has, for each record, the time from its commit in Salesforce to the table.
     * {@code problems} are the table's open ones if rows were rejected, and otherwise none.
     */
    void read(String object, Counts counts, List<Duration> delays, List<Problem> problems);
  }

  private final Config config;
  private final Salesforce salesforce;
  private final SharedTarget target;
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
  public EventFollower(
      Config config,
      Salesforce salesforce,
      Target target,
      DataPolicy policy,
      Secrets secrets,
      Scheduler scheduler,
      Duration pollInterval,
      Observer observer) {
    this.config = config;
    this.salesforce = salesforce;
    this.target = new SharedTarget(target, config.parallelism());
    // Each poll has had its own quick retries already.
    this.retries = new PollRetries(scheduler, config.retries().delay().multipliedBy(10));
    OrgClock clock = new OrgClock();
    this.shared =
        new FollowedObject.Shared(
            new RecordReader(salesforce, this.target, policy, secrets, clock),
            new EventCallBudget(salesforce.usage(), pollInterval),
            clock,
            // Each read is followed by a save. The scheduler then lets go of a database file again.
            new StatusSaver(this.target, secrets, this::statusesByTable, scheduler::wake),
            threads,
            scheduler::makeDue,
            observer);
  }

  public boolean isConfigured() {
    return config.objects().stream().anyMatch(entry -> entry.settings().followsEvents());
  }

  /** After a start, an object with events is polled whatever its schedule says. */
  public boolean needsFirstPoll(String object) {
    return !firstCycleHasBegun && followsEvents(object);
  }

  private boolean followsEvents(String object) {
    ObjectEntry entry = config.entryFor(object);
    return entry != null && entry.settings().followsEvents();
  }

  /** Before the object's first query of a cycle. */
  public void pollBegins(String object) {
    find(object).ifPresent(followed -> followed.backlog().pollBegins());
  }

  /** {@code all} names every object that is replicated, and {@code due} are those in this cycle. */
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

  /** For a cycle that did not reach its objects. */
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

  /** For a poll that has committed its changes. */
  public synchronized void pollSucceeded(ReplicatedObject object) {
    if (!object.settings().followsEvents() || threads.isShutdown()) {
      return;
    }
    retries.cancel(object.name());
    if (events == null) {
      events = salesforce.changeEvents(shared.clock());
      threads.execute(shared.statuses()::run);
    }
    objects
        .computeIfAbsent(object.name(), name -> new FollowedObject(object, orgId, shared))
        .pollSucceeded(object, orgId, events);
    shared.statuses().saveSoon();
  }

  /** For a poll that has committed no changes, because it failed, was postponed or was skipped. */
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

  /** Does a job's work on the object's table, while no read for events does. */
  public void inTurn(String object, Runnable work) {
    find(object).ifPresentOrElse(followed -> followed.inTurn(work), work);
  }

  /**
   * Like {@link #inTurn}, but for upkeep, which can take hours. It is asked to stop when a read for
   * events is waiting, and is called again after that read.
   */
  public void upkeepBetweenReads(
      String object, Consumer<BooleanSupplier> upkeep, BooleanSupplier changesAreWaiting) {
    AtomicBoolean madeWay = new AtomicBoolean();
    BooleanSupplier shouldStop =
        () -> {
          if (find(object).filter(FollowedObject::isWaitingForTurn).isPresent()) {
            madeWay.set(true);
          }
          return madeWay.get() || changesAreWaiting.getAsBoolean();
        };
    do {
      madeWay.set(false);
      inTurn(object, () -> upkeep.accept(shouldStop));
    } while (madeWay.get() && !changesAreWaiting.getAsBoolean());
  }

  /** Calls {@link Target#release}, unless a thread for events is using the database. */
  public void releaseTargetIfUnused() {
    target.releaseIfUnused();
  }

  /** By object name. */
  public Map<String, EventStatus> statuses() {
    Map<String, EventStatus> statuses = new TreeMap<>();
    objects.forEach((name, followed) -> statuses.put(name, followed.status()));
    return statuses;
  }

  private Map<String, EventStatus> statusesByTable() {
    Map<String, EventStatus> statuses = new TreeMap<>();
    objects.values().forEach(followed -> statuses.put(followed.table(), followed.status()));
    return statuses;
  }

  @Override
  public void close() {
    objects.values().forEach(FollowedObject::stop);
    retries.objects().forEach(retries::cancel);
    Workers.stop(List.of(threads));
    Map<String, EventStatus> last = statusesByTable();
    last.replaceAll((table, status) -> status.stopped("'sfmirror run' has ended."));
    // This thread may have been interrupted, and a dead database must not hold up the stop.
    Thread saving = Threads.daemon("events", () -> shared.statuses().save(last));
    saving.start();
    Threads.awaitCleanUp(saving, LONGEST_LAST_SAVE);
  }
}
