package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.bulkPagesFrom;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.firstRow;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Requests;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that overlap: probes, describes, and the pages of a Bulk job. */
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

  @ParameterizedTest(name = "API version {0}")
  @ValueSource(strings = {"62.0", "65.0"})
  void fivePagesAreDownloadedAtOnceAndEachOnlyOnce(String version) {
    s.salesforce.put("apiVersion", version);
    answerOnceThereAre(5, "bulk.results");
    assertLoads();
    assertThat(mostAtOnce).hasValue(5);
    assertThat(s.sent("bulk.resultPages")).hasSizeGreaterThan(1);
    assertThat(s.sent("bulk.results"))
        .map(Request::parameters)
        .isNotEmpty()
        .doesNotHaveDuplicates()
        .noneMatch(parameters -> parameters.containsKey("maxRecords"));
  }

  @ParameterizedTest
  @CsvSource({"apiVersion, 57.0", "connections, 1"})
  void pagesAreNotListedWhereThatIsNoUse(String key, String value) {
    s.salesforce.put(key, value);
    assertLoads();
    assertThat(s.sent("bulk.resultPages")).isEmpty();
  }

  @ParameterizedTest(name = "{0} to {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # in the list               | becomes                  | then the pages are
          nextRecordsUrl              | nextRecordUrl            | listed
          /resultpages                | /resultPages             | listed
          :"/services                 | :"https://other.invalid/services | listed
          "done":false                | "done":true              | followed
          results\\?locator=\\w+ | results?locator=MA       | followed
          resultpages\\?locator=\\w+ | resultpages?locator=MA | followed
          resultUrl                   | somethingNew             | followed
          """)
  void anOddListLosesNoRow(String pattern, String replacement, String how) {
    s.on(
        every("bulk.resultPages"),
        (request, normal) -> normal.get().edited(json -> json.replaceAll(pattern, replacement)));
    assertLoads();
    assertThat(s.sent("bulk.create")).hasSize(1);
    assertThat(
            s.sent("bulk.results").stream()
                .anyMatch(page -> page.parameters().containsKey("maxRecords")))
        .isEqualTo(how.equals("followed"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"NOT_FOUND", "SERVER_UNAVAILABLE"})
  void withoutAListTheLocatorsAreFollowed(String code) {
    s.refuse(every("bulk.resultPages"), code, "No");
    assertLoads();
    assertThat(s.sent("bulk.create")).hasSize(1);
  }

  @Test
  void listedPagesNeedNotNameOneAnother() {
    s.on(every("bulk.results"), (request, normal) -> normal.get().header("Sforce-Locator", "null"));
    assertLoads();
    assertThat(s.sent("bulk.create")).hasSize(1);
  }

  @Test
  void aListThatSkipsAPageIsNotTrustedAgain() {
    s.on(
        every("bulk.resultPages"),
        (request, normal) ->
            normal.get().edited(json -> json.replaceFirst("\\{\"resultUrl[^}]*},", "")));
    s.load();
    s.assertMirrored(accounts);
    assertThat(s.sent("bulk.create")).hasSize(2);
  }

  @Test
  void aPageThatNeverArrivesWholeIsReadInPieces() {
    s.on(
        bulkPagesFrom(30).and(page -> !page.parameters().containsKey("maxRecords")),
        (request, normal) -> normal.get().delivered(EditableResponse.Delivery.CUT));
    assertLoads();
    assertThat(s.sent("bulk.create")).hasSize(1);
  }

  @Test
  void eachRefusalForConcurrencyGivesUpAConnection() {
    Set<Integer> refused = ConcurrentHashMap.newKeySet();
    s.refuse(
        every("bulk.results").and(page -> firstRow(page) < 20 && refused.add(firstRow(page))),
        "REQUEST_LIMIT_EXCEEDED",
        "ConcurrentRequests (Concurrent API Requests) Limit exceeded.");
    assertLoads();
    assertThat(refused).hasSizeGreaterThan(3);
    assertThat(s.sent("bulk.results"))
        .filteredOn(bulkPagesFrom(40))
        .map(Requests::firstRow)
        .isNotEmpty()
        .isSorted();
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
