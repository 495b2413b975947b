package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.bulkPagesFrom;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.LinkModel;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Request;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A large read is split into Bulk jobs by ranges of Ids. With these six fields a job needs six rows
 * for each of largeExtract, and the simulator's Ids come from two blocks that lie far apart.
 */
class SplitReadTest extends ScenarioTest {
  private static final int ROWS = 100;

  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    ids = s.insert(accounts, ROWS);
    s.org.limitPages(6);
    s.defaults.putAll(Map.of("largeExtract", "1", "reconcile", "off"));
    s.overrideDialect("commit.rows=1");
    s.init();
    s.passHours(1);
  }

  private Result assertLoadsInJobs(int jobs) {
    Result result = s.sync().reads(ROWS).changes(inserted(ROWS));
    assertThat(s.sent("bulk.create")).hasSize(jobs);
    assertNoJobIsLeft();
    s.assertMirrored(accounts);
    return result;
  }

  /** One that was still running can only be aborted. */
  private void assertNoJobIsLeft() {
    assertThat(s.simulator.jobStates()).filteredOn(state -> !state.equals("Aborted")).isEmpty();
  }

  /** How many of the org's rows each job of the last command has asked for. */
  private List<Long> rowsOfJobs() {
    return s.sent("bulk.create").stream()
        .map(Request::soql)
        .map(
            soql ->
                ids.stream()
                    .filter(id -> id.compareTo(bound(soql, "Id > ", "")) > 0)
                    .filter(id -> id.compareTo(bound(soql, "Id <= ", "z")) <= 0)
                    .count())
        .toList();
  }

  private static String bound(String soql, String comparison, String otherwise) {
    Matcher bound = Pattern.compile(comparison + "'(\\w+)'").matcher(soql);
    return bound.find() ? bound.group(1) : otherwise;
  }

  private static Predicate<Request> countsOfRanges() {
    return request -> request.soql().contains("MIN(Id)");
  }

  /** Fails each job after its first pages, and returns how many rows were kept. */
  private long interrupt() {
    s.refuse(bulkPagesFrom(10), "SERVER_UNAVAILABLE", "Down");
    long kept = s.json("sync").exits(Exit.PARTIAL).number("inserted");
    s.endFault();
    assertThat(kept).isBetween(10L, ROWS - 1L).isEqualTo(s.db.count("{sf_account}"));
    s.passHours(1);
    return kept;
  }

  @Test
  void theRangesAreEvenAndTakeFewCallsToFind() {
    assertThat(assertLoadsInJobs(5).warnings()).isEqualTo("[]");

    assertThat(rowsOfJobs()).allMatch(rows -> rows >= 19 && rows <= 21);
    assertThat(s.sent("composite")).hasSizeLessThanOrEqualTo(7);
    assertThat(s.sent("bulk.resultPages")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "3, 1, 3", "20, 2, 7", "5, 7, 2", "5, 8, 1"})
  void theConnectionsAndTheSizeLimitTheJobs(int connections, int largeExtract, int jobs) {
    s.salesforce.put("connections", "" + connections);
    s.defaults.put("largeExtract", "" + largeExtract);

    assertLoadsInJobs(jobs);

    assertThat(s.requests.stream().anyMatch(countsOfRanges())).isEqualTo(jobs > 1);
  }

  @Test
  void aRowThatIsMadeOutsideTheKnownIdsIsReadToo() {
    s.before(
        first("bulk.create"),
        () -> s.insert(accounts, 8).forEach(id -> accounts.update(id, Map.of("Name", "Late"))));

    s.sync();

    assertThat(s.sent("bulk.create"))
        .map(Request::soql)
        .filteredOn(soql -> !soql.contains("Id > "))
        .hasSize(1);
    assertThat(s.sent("bulk.create"))
        .map(Request::soql)
        .filteredOn(soql -> !soql.contains("Id <= "))
        .hasSize(1);
    s.sync();
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({"2003, 3", "2001, 1", "1, 1"})
  void aFifthOfTheDailyJobsIsLeftToOthers(int left, int jobs) {
    s.org.limitBulkJobs(left);
    assertLoadsInJobs(jobs);
  }

  @Test
  void whenAQuotaThatCannotBeSeenRunsOutSoapReadsTheOtherRanges() {
    s.org.permit("PermissionsViewSetup", false);
    s.org.limitBulkJobs(2);

    assertThat(assertLoadsInJobs(5).warnings())
        .contains("Read over SOAP", "Max bulk v2 query jobs");

    assertThat(s.queries(accounts, "queryAll")).hasSize(3);
  }

  @Test
  void withFewCallsLeftItIsOneJob() {
    s.leaveApiCalls(200);
    assertLoadsInJobs(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"COUNT", "MIN\\(Id\\)"})
  void rowsThatCannotBeCountedAreSplitByTheirIdsAlone(String refused) {
    s.refuse(
        request -> Pattern.compile(refused).matcher(request.soql()).find(),
        "QUERY_TIMEOUT",
        "Your query request was running for too long.");

    assertLoadsInJobs(5);

    assertThat(rowsOfJobs()).allMatch(rows -> rows >= 18 && rows <= 22);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NOT_FOUND", "SERVER_UNAVAILABLE"})
  void withoutTheCompositeResourceItIsOneJob(String code) {
    s.refuse(every("composite"), code, "No");
    assertLoadsInJobs(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "expr0":\\d+     | "expr0":1000000
          "expr1":"\\w+"   | "expr1":"zzz"
          "expr2":"\\w+"   | "expr2":"001' OR Name != '"
          "expr2":"001     | "expr2":"999
          """)
  void oddAnswersAboutTheRangesLoseNoRow(String pattern, String replacement) {
    s.on(
        countsOfRanges(),
        (request, normal) -> normal.get().edited(json -> json.replaceAll(pattern, replacement)));

    s.sync().reads(ROWS);

    s.assertMirrored(accounts);
  }

  @Test
  void manyChangesAndUpkeepAreSplitToo() {
    s.sync();
    s.passHours(1);
    ids.forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    s.passHours(1);

    s.sync().reads(ROWS).changes(updated(ROWS));
    assertThat(s.sent("bulk.create")).hasSize(5);

    accounts.hardDelete(ids.get(0));
    s.passDays(40);
    s.sync("--reconcile");
    assertThat(s.sent("bulk.create"))
        .hasSizeGreaterThan(1)
        .noneMatch(job -> job.soql().contains("SystemModstamp >="));
    assertNoJobIsLeft();
    s.assertMirrored(accounts);
  }

  @Test
  void aReadThatCannotBeResumedLeavesNoJobBehind() {
    s.sync();
    s.refuse(bulkPagesFrom(10), "SERVER_UNAVAILABLE", "Down");

    s.json("sync", "--full").exits(Exit.PARTIAL);

    assertThat(s.sent("bulk.create")).hasSize(5);
    assertNoJobIsLeft();
  }

  @Test
  void soapTakesOverTheRangesOfJobsThatKeepComingShort() {
    s.sync();
    ids.forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    s.on(bulkPagesFrom(10), (request, normal) -> normal.get().header("Sforce-Locator", "null"));

    assertThat(s.sync().changes(updated(ROWS)).warnings()).contains("Read over SOAP");

    assertNoJobIsLeft();
    s.assertMirrored(accounts);
  }

  @Test
  void aLoadThatIsStoppedWhileItCreatesItsJobsAbortsThoseThatItKnows() {
    s.salesforce.put("connections", "2");
    CompletableFuture<Void> aborted = new CompletableFuture<>();
    s.on(
        nth(2, "bulk.create").or(every("bulk.abort")),
        (request, normal) -> {
          if (request.operation().equals("bulk.create")) {
            aborted.join();
            return new Refusal("SERVER_UNAVAILABLE", "Down").replyTo(request);
          }
          EditableResponse reply = normal.get();
          aborted.complete(null);
          return reply;
        });
    Thread command = Thread.currentThread();
    s.whenLogged("jobs/query: HTTP 200", command::interrupt);

    s.json("sync", "--verbose");

    Thread.interrupted();
    aborted.orTimeout(1, TimeUnit.MINUTES).join();
    assertThat(s.simulator.jobStates()).containsExactly("Aborted");
  }

  @Test
  void withFewCallsAResumedLoadReadsOneJobAtATime() {
    s.salesforce.put("connections", "15");
    s.refuse(every("bulk.results"), "SERVER_UNAVAILABLE", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.sent("bulk.create")).hasSize(15);
    s.endFault();
    s.leaveApiCalls(16);

    long kept = s.json("sync").exits(Exit.POSTPONED).number("inserted");

    assertThat(s.sent("bulk.status").stream().map(Request::uri).distinct()).hasSizeLessThan(6);
    assertThat(kept).isGreaterThan(10);
    s.leaveApiCalls(1000);
    s.sync().reads(ROWS - kept);
    s.assertMirrored(accounts);
  }

  @Test
  void aJobThatFailsIsReplacedAlone() {
    s.on(
        nth(4, "bulk.status"),
        (request, normal) ->
            normal.get().edited(json -> json.replaceFirst("InProgress|JobComplete", "Failed")));

    assertThat(assertLoadsInJobs(6).warnings()).isEqualTo("[]");
  }

  @Test
  void onlyOneJobIsPolledWhileAllAreRunning() {
    s.org.setNetwork(new LinkModel(Duration.ZERO, Duration.ofSeconds(28), 0));
    s.before(nth(2, "bulk.status"), () -> s.org.advance(Duration.ofSeconds(28)));

    assertLoadsInJobs(5);

    assertThat(s.sent("bulk.status").subList(0, 2))
        .map(Request::uri)
        .containsOnly(s.sent("bulk.status").get(0).uri());
  }

  @Test
  void eachRangeGoesOnWithItsOwnJobWhateverTheConnectionsAreThen() {
    long kept = interrupt();
    s.salesforce.put("connections", "1");

    s.sync().reads(ROWS - kept);

    assertThat(s.sent("bulk.create")).isEmpty();
    assertNoJobIsLeft();
    s.assertMirrored(accounts);
  }

  @Test
  void aRangeWhoseJobIsGoneBeforeItsFirstRowGetsANewOne() {
    s.refuse(every("bulk.results"), "SERVER_UNAVAILABLE", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    s.endFault();
    s.passDays(8);

    assertLoadsInJobs(5);

    assertThat(s.requests).noneMatch(countsOfRanges());
  }

  @Test
  void theJobsOfALoadThatStartsOverAreRemoved() {
    interrupt();
    accounts.putField(Describes.field("Added__c:string:9"));

    s.sync().reads(ROWS);

    assertNoJobIsLeft();
    s.assertMirrored(accounts);
  }

  /** Rows are passed on in groups of up to 128 KB, so these pages are cut after some of theirs. */
  private long interruptWithinPages() {
    accounts.putField(Describes.field("Text__c:textarea:131072"));
    Random random = new Random(1);
    ids.forEach(
        id -> accounts.update(id, Map.of("Text__c", new BigInteger(200_000, random).toString(32))));
    s.org.limitPages(2000);
    s.passHours(1);
    s.on(
        every("bulk.results"),
        (request, normal) -> normal.get().delivered(EditableResponse.Delivery.CUT));

    long kept = s.json("sync").exits(Exit.PARTIAL).number("inserted");
    s.endFault();
    assertThat(kept).isBetween(1L, ROWS / 2L);
    return kept;
  }

  @Test
  void aRangeGoesOnInTheMiddleOfAPage() {
    long kept = interruptWithinPages();

    s.sync().reads(ROWS - kept);

    assertThat(s.sent("bulk.create")).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void aPageThatHasChangedSinceIsNotTrusted() {
    interruptWithinPages();
    s.on(
        every("bulk.results").and(page -> s.sent("bulk.create").isEmpty()),
        (request, normal) ->
            normal.get().edited(csv -> csv.replaceFirst("\n(.*\n)((?s).*)", "\n$2$1")));

    s.sync();

    assertThat(s.sent("bulk.create")).isNotEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void whenTheCallsRunOutEveryRowThatCameIsKept() {
    s.overrideDialect("commit.rows=1000");
    AtomicInteger pages = new AtomicInteger();
    AtomicLong sentRows = new AtomicLong();
    s.on(
        every("bulk.results"),
        (request, normal) -> {
          EditableResponse page = normal.get();
          sentRows.addAndGet(
              Long.parseLong(page.headers().getOrDefault("Sforce-NumberOfRecords", "0")));
          if (pages.incrementAndGet() == 8) {
            s.org.limitApiCalls(4_999_999, 5_000_000);
          }
          return page;
        });

    long kept = s.json("sync").exits(Exit.POSTPONED).number("inserted");
    s.endFault();
    s.org.limitApiCalls(0, 5_000_000);

    assertThat(kept).isPositive().isEqualTo(sentRows.get());
    s.sync().reads(ROWS - kept);
    assertThat(s.sent("bulk.create")).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void eachRefusalForConcurrencyGivesUpAConnection() {
    s.top.put("retries", "4");
    AtomicInteger refusals = new AtomicInteger();
    AtomicInteger open = new AtomicInteger();
    AtomicInteger mostLater = new AtomicInteger();
    s.on(
        every("bulk.results"),
        (request, normal) -> {
          if (refusals.incrementAndGet() <= 4) {
            return new Refusal(
                    "REQUEST_LIMIT_EXCEEDED",
                    "ConcurrentRequests (Concurrent API Requests) Limit exceeded.")
                .replyTo(request);
          }
          mostLater.accumulateAndGet(open.incrementAndGet(), Math::max);
          EditableResponse reply = normal.get();
          open.decrementAndGet();
          return reply;
        });

    assertLoadsInJobs(5);

    assertThat(mostLater).hasValue(1);
  }
}
