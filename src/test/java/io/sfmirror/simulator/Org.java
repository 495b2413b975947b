package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A simulated org that a test can reconfigure: its permissions, limits, Id and open transactions.
 */
public final class Org extends SimulatedOrg {
  private final List<Transaction> open = new ArrayList<>();
  private final ControlledEventBus events = new ControlledEventBus(this);
  private String id = super.id();
  private ZoneId userZone = super.userZone();
  private int pageSize = super.pageSize();
  private long bulkPageBytes = super.bulkPageBytes();
  private Instant replicationEnabled = Instant.EPOCH;
  private @Nullable Transaction committing;

  public Org(Supplier<Instant> clock) {
    super(clock);
  }

  @Override
  public synchronized Instant now() {
    return committing == null ? super.now() : committing.start;
  }

  @Override
  public ControlledEventBus events() {
    return events;
  }

  @Override
  public synchronized OrgObject define(JsonNode describe) {
    return (OrgObject) super.define(describe);
  }

  @Override
  public synchronized OrgObject object(String name) {
    return (OrgObject) super.object(name);
  }

  @Override
  SimulatedObject newObject(JsonNode describe) {
    return new OrgObject(this, describe);
  }

  @Override
  public synchronized List<OrgObject> objects() {
    return super.objects().stream().map(OrgObject.class::cast).toList();
  }

  synchronized void renamed(String before, OrgObject object) {
    objects.remove(before);
    objects.put(object.name(), object);
  }

  /** Gives the user a permission or takes it away, as UserPermissionAccess then reports. */
  public synchronized void permit(String permission, boolean granted) {
    permissions.put(permission, String.valueOf(granted));
  }

  @Override
  public synchronized ZoneId userZone() {
    return userZone;
  }

  public synchronized void moveUserTo(ZoneId zone) {
    userZone = zone;
  }

  @Override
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

  public synchronized void limitBulkJobs(int left) {
    bulkJobsLeft = left;
  }

  /** Caps the pages of queries and of Bulk results, so that a few rows make many pages. */
  public synchronized void limitPages(int rows) {
    pageSize = rows;
  }

  @Override
  synchronized int pageSize() {
    return pageSize;
  }

  public synchronized void limitBulkPageBytes(long bytes) {
    bulkPageBytes = bytes;
  }

  @Override
  synchronized long bulkPageBytes() {
    return bulkPageBytes;
  }

  /** As in a new org: getUpdated and getDeleted refuse to start before this moment. */
  public synchronized void enableReplicationNow() {
    replicationEnabled = now();
  }

  @Override
  synchronized void requireReplicationPeriod(Instant start, Instant end) {
    super.requireReplicationPeriod(start, end);
    if (start.truncatedTo(ChronoUnit.MINUTES).isBefore(replicationEnabled)) {
      throw new Refusal(
          "INVALID_REPLICATION_DATE", "startDate before org replication enabled date");
    }
  }

  /** An open transaction holds it back to the minute in which the transaction began. */
  @Override
  synchronized Instant latestDateCovered(Instant start, Instant end) {
    return super.latestDateCovered(
        start,
        Stream.concat(Stream.of(end), open.stream().map(transaction -> transaction.start))
            .min(Comparator.naturalOrder())
            .orElseThrow());
  }

  public synchronized Transaction begin() {
    Transaction transaction = new Transaction(now());
    open.add(transaction);
    return transaction;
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
      Transaction outer = committing;
      committing = this;
      try {
        changes.run();
      } finally {
        committing = outer;
        open.remove(this);
      }
    }
  }
}
