package io.sfmirror.cli;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Web.get;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.config.Pace;
import io.sfmirror.config.Times;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With every: auto, run looks at quiet objects less often. */
class EveryAutoTest extends ScenarioTest {
  private OrgObject accounts;

  @BeforeEach
  void load() {
    accounts = s.accounts();
    s.insert(accounts, 1);
    s.defaults.putAll(Map.of("every", "AUTO", "reconcile", "off"));
    s.load();
  }

  @ParameterizedTest(name = "quiet for {0}")
  @CsvSource({"0,", "59m,", "1h, 10m", "3h, 30m", "6h, 1h", "30d, 1h"})
  void theIntervalGrowsWithTheQuietTime(String quiet, String interval) {
    assertThat(Pace.AUTO.intervalAfter(Times.duration(quiet)))
        .isEqualTo(interval == null ? null : Times.duration(interval));
  }

  /** For each cycle, 20 minutes apart: x if it looked at the object. */
  private String turns(String object, int cycles, IntConsumer beforeCycle, String... options) {
    AtomicInteger cycle = new AtomicInteger();
    s.before(
        every("getServerTimestamp"),
        () -> {
          beforeCycle.accept(cycle.incrementAndGet());
          s.passMinutes(20);
        });
    String[] arguments =
        Stream.concat(Stream.of("--every", "1ms", "--cycles", "" + cycles), Stream.of(options))
            .toArray(String[]::new);
    return s.json("run", arguments)
        .exits(Exit.OK)
        .out()
        .lines()
        .map(line -> line.contains('"' + object + '"') ? "x" : "-")
        .collect(joining());
  }

  @ParameterizedTest
  @ValueSource(strings = {"insert", "hard delete"})
  void aQuietObjectIsLookedAtHourlyUntilItsFirstChange(String change) {
    s.passHours(6);
    Runnable edit =
        change.equals("insert")
            ? () -> s.insert(accounts, 1)
            : () -> accounts.hardDelete(accounts.rows().get(0).get("Id"));
    assertThat(
            turns(
                "Account",
                9,
                cycle -> {
                  if (cycle == 5) {
                    edit.run();
                  }
                }))
        .isEqualTo("x--x--xxx");
    s.assertMirrored(accounts);
  }

  @Test
  void anObjectThatCannotBeReplicatedIsTriedHourly() {
    s.org.define(Describes.object("Link", "06A")).with(OrgObject.Quirk.NEEDS_FILTER);
    s.top.put("objects", "'*'");
    int port = Scenario.closedPort();
    List<String> metrics = new CopyOnWriteArrayList<>();
    IntConsumer scrape = cycle -> metrics.add(get(port, "/metrics"));
    assertThat(turns("Link", 4, scrape, "--metrics-port", "" + port)).isEqualTo("x--x");
    assertThat(metrics.get(2))
        .as("between its turns, it is not an object that could stall")
        .contains("sfmirror_every_seconds{object=\"Account\"}")
        .doesNotContain("sfmirror_every_seconds{object=\"Link\"}");
  }

  @Test
  void theMetricsShowTheInterval() {
    s.passHours(6);
    s.sync();
    int port = Scenario.closedPort();
    AtomicReference<String> metrics = new AtomicReference<>();
    turns("Account", 2, cycle -> metrics.set(get(port, "/metrics")), "--metrics-port", "" + port);
    assertThat(metrics.get()).contains("sfmirror_every_seconds{object=\"Account\"} 3600.0");
  }

  @Test
  void statusAllowsForTheInterval() {
    s.run("status", "--max-lag", "1ms").exits(Exit.PARTIAL);
    s.passHours(6);
    s.sync();
    assertThat(s.json("status", "--max-lag", "1ms").exits(Exit.OK).number("everySeconds"))
        .isEqualTo(3600);
    s.insert(accounts, 1);
    s.sync().changes(inserted(1));
    s.run("status", "--max-lag", "1ms").exits(Exit.PARTIAL);
  }

  @Test
  void checkCountsQuietObjectsHourlyAndBusyOnesAtFullPace() {
    new SampleOrg(s.org, 120, 0);
    s.top.put("objects", "'*'");
    JsonNode calls = s.json("check", "--every", "5m").exits(Exit.OK).json().path("dailyApiCalls");
    // Three for each cycle, the probes, and the daily describes.
    assertThat(calls.path("idle").asInt()).isEqualTo(288 * 3 + 24 * 120 / 5 + 2);
    assertThat(calls.path("busy").asInt()).isEqualTo(288 * 3 + 288 * 120 / 5 + 2 + 288 * 120);
  }
}
