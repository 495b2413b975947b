package io.sfmirror.benchmark;

import static java.util.stream.Collectors.joining;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EventBus;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Simulator;
import java.io.BufferedReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * {@code run --every 1h} with change events: how long a change takes until another connection sees
 * it in the table, and what that costs in API calls.
 */
final class Events implements AutoCloseable {
  private static final int LONE_CHANGES = 20;
  // The five objects take turns, so each has been quiet for longer than eventInterval.
  private static final Duration BETWEEN_LONE_CHANGES = Duration.ofMillis(2300);
  private static final int CHANGES_A_SECOND = 100;
  private static final int STEADY_CHANGES = 70 * CHANGES_A_SECOND;
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);

  private final Org org = new Org(Instant::now);
  private final Simulator simulator = new Simulator(org, 0);
  private final List<OrgObject> objects = new ArrayList<>();
  // Of the first object, by their Number__c.
  private final List<String> ids = new ArrayList<>();
  private final List<Instant> calls = new CopyOnWriteArrayList<>();
  private final Target target;
  private final Process process;
  private final BufferedReader cycles;

  /**
   * Returns when the tables are loaded, the streams are open, and the polls after that are done.
   */
  private Events(Target target) throws Exception {
    this.target = target;
    org.advance(Duration.ofDays(-1));
    for (int i = 0; i < EventBus.MOST_OBJECTS; i++) {
      objects.add(
          org.define(
              Describes.object("Item" + i + "__c", "a0" + i, "Number__c:int", "Changed__c:int")));
      org.events().capture(objects.get(i).name());
    }
    IntStream.range(0, STEADY_CHANGES)
        .forEach(
            n -> ids.add(objects.get(0).insert(Map.of("Number__c", "" + n, "Changed__c", "0"))));
    org.advance(Duration.ofDays(1));
    org.events().limitDeliveries(0, 50_000);
    org.setNetwork(
        new LinkModel(Benchmark.LINK.latency(), Duration.ZERO, Benchmark.LINK.bytesPerSecond()));
    simulator.hook(
        (request, normal) -> {
          calls.add(Instant.now());
          return normal.get();
        });
    target.reset();
    process =
        new Sfmirror(simulator.url(), target)
            .follow(
                simulator.serveEvents(0).url(),
                objects.stream()
                    .map(object -> "{name: " + object.name() + ", events: true}")
                    .collect(joining(", ")));
    cycles = process.inputReader();
    cycles.readLine();
    Thread.sleep(30_000);
    while (cycles.ready()) {
      cycles.readLine();
    }
  }

  static void measure(Target target) throws Exception {
    try (Events events = new Events(target);
        Connection watcher = target.connect()) {
      events.loneChanges(watcher);
      events.steadyChanges(watcher);
    }
  }

  private void loneChanges(Connection watcher) throws SQLException {
    long callsBefore = org.apiCalls();
    List<Duration> delays = new ArrayList<>();
    for (int i = 0; i < LONE_CHANGES; i++) {
      OrgObject object = objects.get(i % objects.size());
      Instant start = Instant.now();
      String id = object.insert(Map.of("Changed__c", "1"));
      while (number(watcher, "SELECT COUNT(*) FROM %s WHERE id = '%s'".formatted(table(object), id))
          == 0) {
        lookAgainSoon(start);
      }
      delays.add(Duration.between(start, Instant.now()));
      sleepUntil(start.plus(BETWEEN_LONE_CHANGES));
    }
    print(
        "a lone change",
        delays,
        "%d API calls for %d".formatted(org.apiCalls() - callsBefore, LONE_CHANGES));
  }

  /** Each change is to another row of one object. */
  private void steadyChanges(Connection watcher) throws SQLException {
    Instant start = Instant.now().plusSeconds(10);
    List<Instant> changedAt = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> changing =
        CompletableFuture.runAsync(
            () -> {
              for (int n = 0; n < STEADY_CHANGES; n++) {
                sleepUntil(start.plusMillis(1000L * n / CHANGES_A_SECOND));
                changedAt.add(Instant.now());
                objects.get(0).update(ids.get(n), Map.of("Changed__c", "1"));
              }
            });
    String firstMissing =
        "SELECT COALESCE(MIN(number__c), %d) FROM %s WHERE changed__c = 0"
            .formatted(STEADY_CHANGES, table(objects.get(0)));
    List<Duration> delays = new ArrayList<>();
    while (delays.size() < STEADY_CHANGES) {
      long arrived = number(watcher, firstMissing);
      Instant now = Instant.now();
      while (delays.size() < arrived) {
        delays.add(Duration.between(changedAt.get(delays.size()), now));
      }
      lookAgainSoon(start);
    }
    changing.join();
    long busiestMinute =
        calls.stream()
            .filter(from -> from.isAfter(start))
            .mapToLong(
                from ->
                    calls.stream()
                        .filter(call -> !call.isBefore(from) && call.isBefore(from.plusSeconds(60)))
                        .count())
            .max()
            .orElseThrow();
    print(
        CHANGES_A_SECOND + " changes a second",
        delays,
        busiestMinute + " API calls in the busiest minute");
  }

  private static String table(OrgObject object) {
    return Target.tableOf(object.name());
  }

  private static long number(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }

  private static void lookAgainSoon(Instant since) {
    if (since.plus(Duration.ofMinutes(10)).isBefore(Instant.now())) {
      throw new IllegalStateException("A change has not arrived");
    }
    sleepUntil(Instant.now().plus(BETWEEN_LOOKS));
  }

  private static void sleepUntil(Instant time) {
    while (Instant.now().isBefore(time)) {
      LockSupport.parkNanos(Duration.between(Instant.now(), time).toNanos());
    }
  }

  private static void print(String what, List<Duration> delays, String cost) {
    double[] seconds =
        delays.stream().mapToDouble(delay -> delay.toMillis() / 1000.0).sorted().toArray();
    System.out.printf(
        Locale.ROOT,
        "  %-22s median %.2f s, 95th percentile %.2f s, longest %.2f s; %s%n",
        what,
        seconds[seconds.length / 2],
        seconds[(int) Math.ceil(seconds.length * 0.95) - 1],
        seconds[seconds.length - 1],
        cost);
  }

  @Override
  public void close() throws SQLException, InterruptedException {
    process.destroy();
    process.waitFor();
    simulator.close();
    target.reset();
  }
}
