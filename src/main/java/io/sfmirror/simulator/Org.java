package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The simulated org's state: its clock, objects and limits. It is also the lock for all of them.
 */
public final class Org {
  private static final Duration REPLICATION_REACH = Duration.ofDays(30);

  private final Map<String, OrgObject> objects = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Transaction> open = new ArrayList<>();
  private final Random random = new Random(1);
  private final EventBus events = new EventBus(this);
  private Supplier<Instant> clock;
  private Duration moved = Duration.ZERO;
  private String id = "00D000000000001EAA";
  private final Map<String, String> permissions = new TreeMap<>();
  private Instant replicationEnabled = Instant.EPOCH;
  private ZoneId userZone = ZoneId.of("America/Los_Angeles");
  private long apiCalls;
  private long apiLimit = 5_000_000;
  private int bulkJobsLeft = 10_000;
  private int pageSize = 2000;
  private LinkModel link = LinkModel.INSTANT;

  /** The org's time is that of the clock, plus whatever {@link #advance} adds. */
  public Org(Supplier<Instant> clock) {
    this.clock = clock;
    permit("PermissionsViewAllData", true);
    permit("PermissionsViewEncryptedData", true);
    permit("PermissionsQueryAllFiles", true);
    permit("PermissionsViewSetup", true);
  }

  public synchronized Instant now() {
    return clock.get().plus(moved);
  }

  public synchronized void advance(Duration by) {
    moved = moved.plus(by);
    events.wakeStreams();
  }

  public EventBus events() {
    return events;
  }

  /** Adds an object from a REST describe. */
  public synchronized OrgObject define(JsonNode describe) {
    OrgObject object = new OrgObject(this, describe);
    objects.put(object.name(), object);
    return object;
  }

  synchronized void renamed(String before, OrgObject object) {
    objects.remove(before);
    objects.put(object.name(), object);
  }

  /** Gives the user a permission or takes it away, as UserPermissionAccess then reports. */
  public synchronized void permit(String permission, boolean granted) {
    permissions.put(permission, String.valueOf(granted));
  }

  synchronized boolean permits(String permission) {
    return "true".equals(permissions.get(permission));
  }

  private OrgObject permissionAccess() {
    String[] fields =
        permissions.keySet().stream().map(name -> name + ":boolean").toArray(String[]::new);
    OrgObject access =
        new OrgObject(
            this,
            Describes.bare("UserPermissionAccess", "0M5", fields).put("replicateable", false));
    access.insert(permissions);
    return access;
  }

  public synchronized ZoneId userZone() {
    return userZone;
  }

  public synchronized void moveUserTo(ZoneId zone) {
    userZone = zone;
  }

  public synchronized OrgObject object(String name) {
    OrgObject object =
        objects.getOrDefault(name, name.equals("UserPermissionAccess") ? permissionAccess() : null);
    if (object == null) {
      throw new Refusal("INVALID_TYPE", "sObject type '" + name + "' is not supported.");
    }
    return object;
  }

  public synchronized List<OrgObject> objects() {
    return List.copyOf(objects.values());
  }

  public synchronized String id() {
    return id;
  }

  /** As after a sandbox refresh: the same address, another org. */
  public synchronized void changeId(String newId) {
    id = newId;
  }

  public synchronized void limitApiCalls(long used, long limit) {
    apiCalls = used;
    apiLimit = limit;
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

  public synchronized void limitBulkJobs(int left) {
    bulkJobsLeft = left;
  }

  synchronized void spendBulkJob() {
    if (bulkJobsLeft == 0) {
      throw new Refusal(
          "LIMIT_EXCEEDED", "Max bulk v2 query jobs (10000) per 24 hrs has been reached (10000)");
    }
    bulkJobsLeft--;
  }

  /** Caps the pages of queries and of Bulk results, so that a few rows make many pages. */
  public synchronized void limitPages(int rows) {
    pageSize = rows;
  }

  synchronized int pageSize() {
    return pageSize;
  }

  public synchronized void reachBy(LinkModel slower) {
    link = slower;
  }

  synchronized LinkModel link() {
    return link;
  }

  Random random() {
    return random;
  }

  public synchronized Transaction begin() {
    Transaction transaction = new Transaction(now());
    open.add(transaction);
    return transaction;
  }

  /** As in a new org: getUpdated and getDeleted refuse to start before this moment. */
  public synchronized void enableReplicationNow() {
    replicationEnabled = now();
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
    if (from.isBefore(replicationEnabled)) {
      throw new Refusal(
          "INVALID_REPLICATION_DATE", "startDate before org replication enabled date");
    }
  }

  /** The minute up to which every transaction has ended, but never one outside the period. */
  synchronized Instant latestDateCovered(Instant start, Instant end) {
    Instant covered =
        Stream.concat(Stream.of(end, now()), open.stream().map(transaction -> transaction.start))
            .min(Comparator.naturalOrder())
            .orElseThrow();
    return Collections.max(List.of(start, covered)).truncatedTo(ChronoUnit.MINUTES);
  }

  /** Changes that are stamped when it begins, and that nobody sees until it commits. */
  public final class Transaction {
    private final Instant start;

    private Transaction(Instant start) {
      this.start = start;
    }

    /** Makes the changes with the clock turned back to the transaction's start. */
    public void commit(Runnable changes) {
      synchronized (Org.this) {
        events.inTransaction(() -> runAtStart(changes));
      }
    }

    private void runAtStart(Runnable changes) {
      Supplier<Instant> running = clock;
      clock = () -> start.minus(moved);
      try {
        changes.run();
      } finally {
        clock = running;
        open.remove(this);
      }
    }
  }
}
