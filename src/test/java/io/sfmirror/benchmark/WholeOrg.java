package io.sfmirror.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Simulator;
import io.sfmirror.support.Recorded;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** What it costs to keep an org of 800 objects mirrored, of which nine in ten are empty. */
final class WholeOrg implements AutoCloseable {
  private static final int OBJECTS = 800;
  private static final String ALL = "'Object*'";

  private final Org org = new Org(Instant::now);
  private final Simulator simulator = new Simulator(org, 0);
  private final Traffic traffic = new Traffic();

  WholeOrg() throws IOException {
    org.advance(Duration.ofDays(-1));
    List<JsonNode> describes = describes();
    for (int i = 0; i < OBJECTS; i++) {
      ObjectNode describe = describes.get(i % describes.size()).deepCopy();
      OrgObject object = org.define(describe.put("name", name(i)).put("keyPrefix", "a00"));
      if (i % 10 == 0) {
        IntStream.range(0, 10).forEach(row -> object.insert(Map.of()));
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
        traffic.apiCalls(),
        Sfmirror.statementsLogged().size(),
        (double) Sfmirror.statementsLogged().size() / OBJECTS,
        traffic.bytes(),
        100.0 * traffic.bytes() / firstBytes,
        firstBytes);
    timings.time("idle run", () -> requireIdle(sfmirror.run(ALL, "sync")));

    timings.time(
        "first run of 100 objects of 500 fields",
        () -> sfmirror.run("'Wide*'", "sync", "--create-missing"));
    target.reset();
    timings.print();
  }

  static void requireIdle(JsonNode result) {
    Benchmark.require(result.findValues("extracted").stream().mapToLong(JsonNode::asLong).sum(), 0);
  }

  @Override
  public void close() {
    simulator.close();
  }
}
