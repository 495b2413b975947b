package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.firstRow;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that overlap: probes, describes, and the Bulk jobs of a large read. */
class SideBySideTest extends ScenarioTest {
  private final AtomicInteger mostAtOnce = new AtomicInteger();
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 60);
    s.org.limitPages(6);
    s.defaults.putAll(Map.of("api", "bulk", "largeExtract", "10"));
  }

  /** Holds the operation's calls back until this many are under way at once. */
  private void answerOnceThereAre(int calls, String operation) {
    AtomicInteger underWay = new AtomicInteger();
    CompletableFuture<Void> enough = new CompletableFuture<>();
    s.on(
        every(operation),
        (request, normal) -> {
          if (mostAtOnce.accumulateAndGet(underWay.incrementAndGet(), Math::max) >= calls) {
            enough.complete(null);
          }
          enough.orTimeout(1, TimeUnit.MINUTES).join();
          Response reply = normal.get();
          underWay.decrementAndGet();
          return reply;
        });
  }

  private Result assertLoads() {
    Result result = s.load().reads(60);
    s.assertMirrored(accounts);
    return result;
  }

  @ParameterizedTest
  @ValueSource(strings = {"composite", "describeSObjects"})
  void callsForManyObjectsOverlapUpToTheLimit(String operation) {
    new SampleOrg(s.org, 301, 0);
    s.salesforce.put("connections", "3");
    answerOnceThereAre(3, operation);
    s.json("objects").exits(Exit.OK);
    assertThat(mostAtOnce).hasValue(3);
  }

  @Test
  @Slow
  void oneSlowMomentOnAllConnectionsDoesNotEndTheSharingOfProbes() {
    new SampleOrg(s.org, 40, 0);
    CompletableFuture<Void> allAbandoned = new CompletableFuture<>();
    AtomicInteger abandoned = new AtomicInteger();
    s.whenLogged(
        line -> line.contains("slow to count") && abandoned.incrementAndGet() == 5,
        () -> allAbandoned.complete(null));
    s.before(every("composite"), allAbandoned::join);
    assertThat(s.json("objects").exits(Exit.OK).err()).contains("slow to count");
    assertThat(s.sent("composite")).hasSize(40 / 5);
  }

  @Test
  @Slow
  void abandonedProbesKeepTheirPlacesAndChangesGoOnInTheOneThatIsLeft() {
    List<OrgObject> objects =
        IntStream.range(100, 220)
            .mapToObj(i -> s.org.define(Describes.object("Item" + i, "" + i, "Name:string:9")))
            .toList();
    s.top.put("objects", "['Item*']");
    s.defaults.remove("api");
    s.load();
    s.insert(objects.get(119), 1);
    CompletableFuture<Void> countsEnd = new CompletableFuture<>();
    AtomicInteger open = new AtomicInteger();
    s.on(
        request -> !request.operation().startsWith("rest."),
        (request, normal) -> {
          mostAtOnce.accumulateAndGet(open.incrementAndGet(), Math::max);
          if (request.operation().equals("composite")) {
            countsEnd.join();
          }
          Response reply = normal.get();
          open.decrementAndGet();
          return reply;
        });

    try {
      s.sync();
    } finally {
      countsEnd.complete(null);
    }

    assertThat(s.sent("composite")).hasSize(5);
    assertThat(mostAtOnce).hasValue(6);
    s.assertMirrored(objects.get(119));
  }

  @Test
  @Slow
  void anAbandonedProbeGivesUpItsPlaceAfterTheReadTimeout() {
    s.load();
    s.salesforce.putAll(Map.of("connections", "1", "readTimeout", "11s"));
    CompletableFuture<Void> never = new CompletableFuture<>();
    s.before(every("composite"), never::join);

    // Upkeep may not take the place that is kept for changes.
    try {
      assertThat(s.sync("--reconcile").err()).contains("slow to count");
    } finally {
      never.complete(null);
    }
  }

  @Test
  void asManyJobsAreDownloadedAtOnceAsThereAreConnections() {
    s.defaults.put("largeExtract", "1");
    answerOnceThereAre(5, "bulk.results");

    assertLoads();

    assertThat(mostAtOnce).hasValue(5);
    assertThat(s.sent("bulk.results")).map(Request::uri).doesNotHaveDuplicates();
  }

  @Test
  void theJobsOfTwoObjectsShareTheConnections() {
    OrgObject contacts = s.contacts();
    s.insert(contacts, 60);
    s.top.put("objects", "[Account, Contact]");
    s.defaults.put("largeExtract", "1");
    s.salesforce.put("connections", "3");
    // The first job of each object, and two more.
    answerOnceThereAre(4, "bulk.results");

    s.load();

    assertThat(s.sent("bulk.create")).hasSize(6);
    assertThat(mostAtOnce).hasValue(4);
    s.assertMirrored(accounts);
    s.assertMirrored(contacts);
  }

  @Test
  void nearTheApiReserveEachCallBringsAPageThatIsKept() {
    s.overrideDialect("commit.rows=1");
    s.init();
    s.passHours(1);
    s.leaveApiCalls(13);
    long kept = s.json("sync").exits(Exit.POSTPONED).number("inserted");
    assertThat(s.sent("bulk.results")).isNotEmpty().allMatch(page -> firstRow(page) < kept);
    s.leaveApiCalls(1000);
    s.sync().reads(60 - kept);
    s.assertMirrored(accounts);
  }

  @Test
  void aJobLastsAsLongAsTheLinkSays() {
    s.org.setNetwork(new LinkModel(Duration.ZERO, Duration.ofSeconds(28), 0));
    s.defaults.put("bulkTimeout", "100ms");
    assertThat(assertLoads().warnings()).contains("was still InProgress");

    s.defaults.remove("bulkTimeout");
    s.before(nth(2, "bulk.status"), () -> s.org.advance(Duration.ofSeconds(28)));
    assertThat(s.sync("--full").warnings()).isEqualTo("[]");
    assertThat(s.sent("bulk.status")).hasSize(2);
  }
}
