package io.sfmirror.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Simulator;
import io.sfmirror.support.Recorded;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** What it costs to keep an org of 800 objects mirrored, of which nine in ten are empty. */
final class WholeOrg implements AutoCloseable {
  private static final int OBJECTS = 800;
  private static final int CYCLES_A_DAY = 288;
  // 45 minutes, so that every: auto keeps a busy object at full pace.
  private static final int CYCLES_BETWEEN_EDITS = 9;
  private static final String ALL = "'Object*'";

  private final Org org = new Org(Instant::now);
  private final Simulator simulator = new Simulator(org, 0);
  private final Traffic traffic = new Traffic();
  private final List<OrgObject> withRows = new ArrayList<>();

  WholeOrg() throws IOException {
    org.advance(Duration.ofDays(-1));
    List<JsonNode> describes = describes();
    for (int i = 0; i < OBJECTS; i++) {
      ObjectNode describe = describes.get(i % describes.size()).deepCopy();
      OrgObject object = org.define(describe.put("name", name(i)).put("keyPrefix", "a00"));
      if (i % 10 == 0) {
        IntStream.range(0, 10).forEach(row -> object.insert(Map.of()));
        withRows.add(object);
      }
    }
    IntStream.range(0, 100).forEach(i -> org.define(madeUp("Wide" + i + "__c", 500)));
    org.advance(Duration.ofDays(1));
    simulator.hook(traffic);
  }

  private static String name(int number) {
    return "Object" + number + "__c";
  }

  /** Recorded ones where there are any. */
  private static List<JsonNode> describes() {
    if (System.getProperty("sfmirror.recorded", "").isEmpty()) {
      return List.of(madeUp("Any__c", 80));
    }
    return Recorded.list("describe").stream()
        .map(Recorded::json)
        .filter(
            describe -> describe.path("fields").findValuesAsText("name").contains("SystemModstamp"))
        .toList();
  }

  static JsonNode madeUp(String name, int fields) {
    return Describes.object(
        name,
        "a00",
        IntStream.range(5, fields)
            .mapToObj(i -> "Field" + i + "__c:string:80")
            .toArray(String[]::new));
  }

  void measure(Target target) throws Exception {
    Sfmirror sfmirror = new Sfmirror(simulator.url(), target);
    Timings timings = new Timings();
    org.setNetwork(Benchmark.LINK);
    target.reset();

    timings.time("init of 800 objects", () -> sfmirror.run(ALL, "init"));
    traffic.reset();
    timings.time("first run", () -> sfmirror.run(ALL, "sync"));
    long firstBytes = traffic.bytes();

    traffic.reset();
    requireIdle(sfmirror.run(ALL, "sync", "--verbose"));
    System.out.printf(
        Locale.ROOT,
        "  An idle run: %d calls, %,d statements (%.1f an object), %,d bytes (%.1f%% of the first"
            + " run's %,d)%n",
        traffic.apiCallsOtherThan(""),
        Sfmirror.statementsLogged(),
        (double) Sfmirror.statementsLogged() / OBJECTS,
        traffic.bytes(),
        100.0 * traffic.bytes() / firstBytes,
        firstBytes);
    timings.time("idle run", () -> requireIdle(sfmirror.run(ALL, "sync")));
    if (Benchmark.includes("day")) {
      measureADay(sfmirror);
    }
    timings.time(
        "first run of 100 objects of 500 fields",
        () -> sfmirror.run("'Wide*'", "sync", "--create-missing"));
    target.reset();
    timings.print();
  }

  static void requireIdle(JsonNode result) {
    Benchmark.require(result.findValues("extracted").stream().mapToLong(JsonNode::asLong).sum(), 0);
  }

  /** The cycles follow one another at once, and each moves the org's clock on by five minutes. */
  private void measureADay(Sfmirror sfmirror) throws Exception {
    org.setNetwork(LinkModel.INSTANT);
    traffic.reset();
    AtomicInteger cycles = new AtomicInteger();
    simulator.hook(
        (request, normal) -> {
          if (request.operation().equals("getServerTimestamp")) {
            editSome(cycles.getAndIncrement());
            org.advance(Duration.ofMinutes(5));
          }
          return traffic.handle(request, normal);
        });
    sfmirror.run(
        "{name: " + ALL + ", every: auto, lookback: 1m}",
        "run",
        "--every",
        "1ms",
        "--cycles",
        "" + CYCLES_A_DAY);
    Benchmark.require(cycles.get(), CYCLES_A_DAY);
    System.out.printf(
        Locale.ROOT,
        "  The first day with every: auto: %,d calls, and %,d with those that fetch rows%n",
        traffic.apiCallsOtherThan("queryAll|queryMore"),
        traffic.apiCallsOtherThan(""));
    simulator.hook(traffic);
    org.setNetwork(Benchmark.LINK);
  }

  private void editSome(int cycle) {
    for (int i = cycle % CYCLES_BETWEEN_EDITS; i < withRows.size(); i += CYCLES_BETWEEN_EDITS) {
      OrgObject object = withRows.get(i);
      object.update(object.rows().get(0).get("Id"), Map.of());
    }
  }

  @Override
  public void close() {
    simulator.close();
  }
}
