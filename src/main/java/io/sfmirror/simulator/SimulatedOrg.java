package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The simulated org's state: its clock, objects and limits. It is also the lock for all of them.
 * The tests extend this class and its neighbours with what no command needs, such as faults.
 */
public class SimulatedOrg {
  static final int DAILY_BULK_JOBS = 10_000;
  private static final Duration REPLICATION_REACH = Duration.ofDays(30);

  final Map<String, SimulatedObject> objects = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Random random = new Random(1);
  private final EventBus events = new EventBus(this);
  private final Supplier<Instant> clock;
  private Duration moved = Duration.ZERO;
  final Map<String, String> permissions = new TreeMap<>();
  long apiCalls;
  long apiLimit = 5_000_000;
  int bulkJobsLeft = DAILY_BULK_JOBS;
  private LinkModel link = LinkModel.INSTANT;

  /** The org's time is that of the clock, plus whatever {@link #advance} adds. */
  public SimulatedOrg(Supplier<Instant> clock) {
    this.clock = clock;
    Stream.of("ViewAllData", "ViewAllProfiles", "ViewEncryptedData", "QueryAllFiles", "ViewSetup")
        .forEach(name -> permissions.put("Permissions" + name, "true"));
  }

  public synchronized Instant now() {
    return clock.get().plus(moved);
  }

  public synchronized void advance(Duration by) {
    moved = moved.plus(by);
    events().wakeStreams();
  }

  public EventBus events() {
    return events;
  }

  /** Adds an object from a REST describe. */
  public synchronized SimulatedObject define(JsonNode describe) {
    SimulatedObject object = newObject(describe);
    objects.put(object.name(), object);
    return object;
  }

  SimulatedObject newObject(JsonNode describe) {
    return new SimulatedObject(this, describe);
  }

  synchronized boolean permits(String permission) {
    return "true".equals(permissions.get(permission));
  }

  private SimulatedObject permissionAccess() {
    String[] fields =
        permissions.keySet().stream().map(name -> name + ":boolean").toArray(String[]::new);
    SimulatedObject access =
        newObject(
            Describes.bare("UserPermissionAccess", "0M5", fields).put("replicateable", false));
    access.insert(permissions);
    return access;
  }

  public synchronized SimulatedObject object(String name) {
    SimulatedObject object =
        objects.getOrDefault(name, name.equals("UserPermissionAccess") ? permissionAccess() : null);
    if (object == null) {
      throw new Refusal("INVALID_TYPE", "sObject type '" + name + "' is not supported.");
    }
    return object;
  }

  public synchronized List<? extends SimulatedObject> objects() {
    return List.copyOf(objects.values());
  }

  public String id() {
    return "00D000000000001EAA";
  }

  public ZoneId userZone() {
    return ZoneId.of("America/Los_Angeles");
  }

  /** The most rows in a page of a query, or in one of a Bulk result that limits its rows. */
  int pageSize() {
    return 2000;
  }

  /** The size at which any page of a Bulk result is cut. Real ones have up to about 870 MB. */
  long bulkPageBytes() {
    return 870_000_000;
  }

  public synchronized long apiCalls() {
    return apiCalls;
  }

  synchronized long apiLimit() {
    return apiLimit;
  }

  synchronized long spendApiCall() {
    if (apiCalls >= apiLimit) {
      throw new Refusal("REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.");
    }
    return ++apiCalls;
  }

  synchronized void spendBulkJob() {
    if (bulkJobsLeft == 0) {
      throw new Refusal(
          "LIMIT_EXCEEDED", "Max bulk v2 query jobs (10000) per 24 hrs has been reached (10000)");
    }
    bulkJobsLeft--;
  }

  public synchronized void setNetwork(LinkModel slower) {
    link = slower;
  }

  synchronized LinkModel link() {
    return link;
  }

  Random random() {
    return random;
  }

  /** Throws unless getUpdated and getDeleted take the period. They drop its seconds. */
  synchronized void requireReplicationPeriod(Instant start, Instant end) {
    Instant from = start.truncatedTo(ChronoUnit.MINUTES);
    if (!from.plusSeconds(60).isBefore(end.truncatedTo(ChronoUnit.MINUTES))) {
      throw new Refusal(
          "INVALID_REPLICATION_DATE", "startDate must be more than one minute before endDate");
    }
    if (from.isBefore(now().minus(REPLICATION_REACH))) {
      throw new Refusal("INVALID_REPLICATION_DATE", "startDate cannot be more than 30 days ago");
    }
  }

  /** The minute up to which getUpdated is complete, but never one outside the period. */
  synchronized Instant latestDateCovered(Instant start, Instant end) {
    Instant covered = Collections.min(List.of(end, now()));
    return Collections.max(List.of(start, covered)).truncatedTo(ChronoUnit.MINUTES);
  }
}
