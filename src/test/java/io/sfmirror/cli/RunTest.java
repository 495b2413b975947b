package io.sfmirror.cli;

import static io.sfmirror.support.Requests.nth;
import static io.sfmirror.support.Web.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.daemon.Schedule;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The scheduler, its metrics, and shards. */
class RunTest extends ScenarioTest {
  private static final String PROTOBUF =
      "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited";

  private static String healthBesideStalledClients(int port, int clients) {
    if (clients == 0) {
      return get(port, "/health").substring(0, 3);
    }
    try (Socket stalled = new Socket("127.0.0.1", port)) {
      stalled.getOutputStream().write("GET /health HTTP/1.1\r\n".getBytes(UTF_8));
      String health = healthBesideStalledClients(port, clients - 1);
      // Had the check waited for this client to be dropped, no answer would come here.
      stalled.getOutputStream().write("Host: here\r\n\r\n".getBytes(UTF_8));
      String answer = new String(stalled.getInputStream().readNBytes(12), UTF_8);
      return answer.equals("HTTP/1.1 " + health) ? health : "blocked";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void theMetricsPortAnswersEveryKindOfClient() {
    s.insert(s.accounts(), 3);
    int port = Scenario.closedPort();
    Map<String, String> replies = new ConcurrentHashMap<>();

    s.before(
        nth(2, "getServerTimestamp"),
        () -> {
          replies.put("healthz", get(port, "/healthz"));
          replies.put("unknown", get(port, "/-/healthy"));
          replies.put("crowded", healthBesideStalledClients(port, 12));
          replies.put("open", get(port, "/metrics", "application/openmetrics-text"));
          replies.put("protobuf", get(port, "/metrics", PROTOBUF + ",text/plain;q=0.5"));
        });
    s.run("run", "--every", "1ms", "--cycles", "2", "--create-missing", "--metrics-port", "" + port)
        .exits(Exit.OK);

    assertThat(replies)
        .containsEntry("healthz", "200 ok\n")
        .containsEntry("unknown", "404 Try /metrics or /health\n")
        .containsEntry("crowded", "200");
    assertThat(replies.get("open"))
        .contains("sfmirror_rows_total{action=\"inserted\",object=\"Account\"} 3.0")
        .doesNotContain("_created");
    assertThat(replies.get("protobuf")).startsWith("200 ").contains("sfmirror_rows_total");
  }

  @Test
  void aMetricsPortThatCannotBeHad() {
    String taken = "" + URI.create(s.simulator.url()).getPort();
    for (String port : List.of(taken, "70000")) {
      s.run("run", "--every", "1ms", "--cycles", "1", "--metrics-port", port)
          .fails(Exit.USAGE, "--metrics-port", port);
    }
  }

  @Test
  void aFailedCycleDoesNotEndItAndShowsInTheMetrics() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 3);
    s.top.put("retries", "0");
    int port = Scenario.closedPort();
    List<String> health = new ArrayList<>();
    AtomicReference<String> metrics = new AtomicReference<>();
    s.tamper(
        (request, normal) -> {
          if (request.operation().equals("getServerTimestamp")) {
            health.add(healthBesideStalledClients(port, 1));
            metrics.set(get(port, "/metrics"));
            s.insert(accounts, 1);
          }
          boolean down =
              health.size() == 2 || health.size() == 3 && request.operation().equals("queryAll");
          return down ? new Refusal("SERVER_UNAVAILABLE", "Down").replyTo(request) : normal.get();
        });
    Result result =
        s.run(
                "run",
                "--every",
                "1ms",
                "--cycles",
                "5",
                "--create-missing",
                "--metrics-port",
                "" + port,
                "--log-json")
            .exits(Exit.OK);
    s.assertMirrored(accounts);
    assertThat(s.sent("token")).as("one session for all cycles").hasSize(1);
    assertThat(health).containsExactly("200", "200", "503", "503", "200");
    assertThat(metrics.get())
        .contains(
            "sfmirror_rows_total{action=\"inserted\",object=\"Account\"} 7.0",
            "sfmirror_failures_total{object=\"Account\",status=\"failed\"} 2.0",
            "sfmirror_cycles_total{result=\"failed\"} 2.0",
            "sfmirror_object_api_calls_total{object=\"Account\"} 3.0",
            "sfmirror_lag_seconds{object=\"Account\"}");
    assertThat(
            result.err().lines().map(line -> new Result(0, line, "").json().path("level").asText()))
        .containsExactly("info", "info", "error", "error", "info", "info", "info");
  }

  @Test
  void anObjectCanHaveASlowerInterval() {
    s.accounts();
    s.org.define(Describes.object("Contact", "003"));
    s.top.put("objects", "[Account, {name: Contact, every: 1h}]");
    s.hook(
        (request, normal) -> {
          s.passMinutes(request.operation().equals("getServerTimestamp") ? 30 : 0);
          return normal.get();
        });
    Result result =
        s.json("run", "--every", "1ms", "--cycles", "4", "--create-missing").exits(Exit.OK);
    assertThat(result.out().lines().map(line -> line.contains("Contact")))
        .containsExactly(true, false, true, false);
  }

  @Test
  void aStartThatPassesDuringACycleIsLeftOut() {
    Instant start = Instant.parse("2026-03-04T09:00:00Z");
    Schedule every = Schedule.every(Duration.ofMinutes(5));
    assertThat(every.next(null, start)).isEqualTo(start);
    assertThat(every.next(start, start.plusSeconds(40))).isEqualTo("2026-03-04T09:05:00Z");
    assertThat(every.next(start, start.plusSeconds(700))).isEqualTo("2026-03-04T09:15:00Z");
  }

  @Test
  void cronFollowsItsZoneThroughAChangeOfClocks() {
    Schedule daily = Schedule.cron("0 6 * * *", ZoneId.of("Europe/Paris"));
    Instant winter = daily.next(null, Instant.parse("2026-03-28T00:00:00Z"));
    assertThat(winter).isEqualTo("2026-03-28T05:00:00Z");
    assertThat(daily.next(winter, winter)).isEqualTo("2026-03-29T04:00:00Z");
  }

  @Test
  void shardsShareOutTheObjectsAndKeepThemWhenMoreArrive() {
    SampleOrg sample = new SampleOrg(s.org, 9, 1);
    s.top.put("objects", "'*'");
    List<List<String>> shares =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    s.sync("--create-missing", "--shard", i + "/3").json().findValuesAsText("name"))
            .toList();
    assertThat(shares).isNotEmpty().noneMatch(List::isEmpty);
    assertThat(shares.stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(sample.objectNames());
    s.org.define(Describes.object("Aardvark__c", "a99"));
    assertThat(s.sync("--create-missing", "--shard", "1/3").json().findValuesAsText("name"))
        .filteredOn(name -> !name.equals("Aardvark__c"))
        .isEqualTo(shares.get(1));
  }

  @Test
  void aProgressLineHasRowsRateAndTimeLeft() {
    assertThat(ProgressDisplay.line("Account", 250_000, 1_000_000, Duration.ofSeconds(50)))
        .isEqualTo("Account: 250,000 of 1,000,000 rows, 5,000 rows/s, 2m 30s left");
  }
}
