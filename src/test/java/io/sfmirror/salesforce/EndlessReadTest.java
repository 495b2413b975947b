package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.bulkPagesFrom;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads that Salesforce would keep going for ever. */
class EndlessReadTest extends ScenarioTest {
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 12);
    s.org.limitPages(4);
    s.init();
    s.passHours(1);
  }

  /** Answers every such request with the reply to the first, edited. */
  private void repeatFirstReply(
      String operation, BiFunction<EditableResponse, Integer, Response> edit) {
    AtomicReference<Response> first = new AtomicReference<>();
    AtomicInteger count = new AtomicInteger();
    s.on(
        every(operation),
        (request, normal) -> {
          Response reply = first.updateAndGet(known -> known == null ? normal.get() : known);
          Response copy = new Response(reply.status(), "", reply.text().getBytes(UTF_8));
          reply.headers().forEach(copy::header);
          return edit.apply(new EditableResponse(copy), count.incrementAndGet());
        });
  }

  @ParameterizedTest
  @CsvSource({"the same, same locator", "new, kept sending more", "new and empty, empty pages"})
  void aSoapLocatorThatLeadsNowhereIsGivenUp(String pages, String words) {
    repeatFirstReply(
        "queryMore",
        (reply, n) ->
            reply
                .edited(
                    xml ->
                        pages.startsWith("new")
                            ? xml.replace("</queryLocator>", n + "</queryLocator>")
                            : xml)
                .edited(
                    xml ->
                        pages.endsWith("empty")
                            ? xml.replaceAll("(?s)<records .*</records>", "")
                            : xml));

    s.run("sync").fails(Exit.PARTIAL, words);
    assertThat(s.sent("queryMore")).hasSizeLessThan(40);
    assertThat(s.db.ids("sf_account")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBulkLocatorThatLeadsNowhereIsGivenUp(boolean changing) {
    s.defaults.put("api", "bulk");
    repeatFirstReply(
        "bulk.results", (reply, n) -> reply.header("Sforce-Locator", changing ? "L" + n : "L"));

    assertThat(s.sync().warnings()).contains("Read over SOAP", "two Bulk jobs");
    s.assertMirrored(accounts);
    assertThat(s.sent("bulk.results")).hasSizeLessThan(30);
    assertThat(s.simulator.jobStates()).as("their results are removed").isEmpty();
  }

  @ParameterizedTest(name = "largeExtract {0}")
  @ValueSource(strings = {"5", "10000"})
  void aJobThatMissesItsDeadlineIsAbortedAndSoapTakesOver(String largeExtract) {
    accounts.with(Quirk.ENDLESS_BULK_JOBS);
    s.defaults.putAll(Map.of("api", "bulk", "bulkTimeout", "1ms", "largeExtract", largeExtract));

    assertThat(s.sync().warnings()).contains("Read over SOAP", "bulkTimeout");
    assertThat(s.simulator.jobStates()).containsExactly("Aborted");
    s.assertMirrored(accounts);
  }

  private void leaveALoadWaitingForAnEndlessJob() {
    accounts.with(Quirk.ENDLESS_BULK_JOBS);
    s.defaults.put("largeExtract", "5");
    s.leaveApiCalls(8);
    s.json("sync").exits(Exit.POSTPONED);
    assertThat(s.simulator.jobStates())
        .as("the next run may go on with it")
        .containsExactly("InProgress");
    s.leaveApiCalls(1000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "api is soap",
        "its deadline has passed",
        "the query has changed",
        "the table is dropped"
      })
  void aStoredJobThatNeverEndsIsAbortedOnce(String change) {
    leaveALoadWaitingForAnEndlessJob();
    if (change.contains("deadline")) {
      s.passHours(3);
    } else {
      s.defaults.put("api", "soap");
    }
    if (change.contains("query")) {
      s.account("where: Name != 'x'");
    }
    if (change.contains("dropped")) {
      s.init("--drop");
    }

    s.sync().changes(inserted(12));
    assertThat(s.simulator.jobStates()).containsExactly("Aborted");
    s.assertMirrored(accounts);
  }

  @Test
  void apiSoapAlsoGetsPastAJobThatIsHalfRead() {
    s.defaults.put("largeExtract", "5");
    s.overrideDialect("commit.rows=1");
    s.refuse(bulkPagesFrom(1), "SERVER_UNAVAILABLE", "Down");
    assertThat(s.json("sync").exits(Exit.PARTIAL).number("inserted")).isPositive();

    s.defaults.put("api", "soap");
    s.sync();
    assertThat(s.simulator.jobStates()).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void aJobThatNoRunWillReadIsAbortedAtTheApiReserve() {
    accounts.with(Quirk.ENDLESS_BULK_JOBS);
    s.defaults.put("api", "bulk");
    // Calls were plenty when it began, so it has no cursor that a later run could go on from.
    s.before(first("bulk.status"), () -> s.org.limitApiCalls(900_000, 1_000_000));

    s.json("sync").exits(Exit.POSTPONED);
    assertThat(s.simulator.jobStates()).containsExactly("Aborted");
  }

  private static Response busy(Request request, String retryAfter) {
    return new Refusal("SERVER_UNAVAILABLE", "Busy")
        .replyTo(request)
        .header("Retry-After", retryAfter);
  }

  @ParameterizedTest
  @ValueSource(strings = {"token", "composite", "queryAll"})
  void aShortRetryAfterIsWaitedFor(String operation) {
    s.on(first(operation), (request, normal) -> busy(request, "1"));

    assertThat(s.sync().err()).contains("Waiting 1s, as Salesforce has asked");
    s.assertMirrored(accounts);
  }

  @Test
  void aLongRetryAfterPostponesTheWorkAndSilencesTheFollowingCycles() {
    s.on(first("queryAll"), (request, normal) -> busy(request, "1800"));

    s.run("run", "--every", "1ms", "--cycles", "2").fails(Exit.POSTPONED, "no more calls for 30m");
    assertThat(s.requests).last().extracting(Request::operation).isEqualTo("queryAll");
    assertThat(s.sent("queryAll")).hasSize(1);
  }
}
