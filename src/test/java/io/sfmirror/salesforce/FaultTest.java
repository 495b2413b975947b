package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test injects a fault, and then compares the table with the org. */
class FaultTest extends ScenarioTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    ids = s.insert(accounts, 40);
    s.org.limitPages(8);
  }

  private static Hook fault(String name) {
    return (request, normal) ->
        switch (name) {
          case "503" ->
              new Response(503, "text/html", "<html>Down for maintenance</html>".getBytes(UTF_8));
          case "html" ->
              new Response(
                  200,
                  "text/html",
                  "<html><body>Sign in to the network</body></html>".getBytes(UTF_8));
          case "cut" -> normal.get().delivered(EditableResponse.Delivery.CUT);
          case "stalled" -> normal.get().delivered(EditableResponse.Delivery.STALLED);
          case "halved" -> normal.get().edited(text -> text.substring(0, text.length() / 2));
          case "concurrency" ->
              new Refusal(
                      "REQUEST_LIMIT_EXCEEDED",
                      "ConcurrentRequests (Concurrent API Requests) Limit exceeded.")
                  .replyTo(request);
          default -> new Refusal(name, "Injected").replyTo(request);
        };
  }

  private void endBulkResultsAfterOnePage() {
    // So that the pages are not listed.
    s.salesforce.put("connections", "1");
    s.tamper(
        (request, normal) ->
            request.operation().equals("bulk.results")
                ? normal.get().header("Sforce-Locator", "null")
                : normal.get());
  }

  static Stream<Arguments> transientFaults() {
    Stream<Arguments> once =
        Stream.of("token", "describeSObjects", "composite", "getUpdated", "bulk.create")
            .flatMap(
                operation ->
                    Stream.of("503", "cut")
                        .map(fault -> Arguments.of(fault, operation, 1, "10000")));
    Stream<Arguments> inMidDownload =
        Stream.of("queryMore", "bulk.results")
            .flatMap(
                operation ->
                    Stream.of("503", "html", "cut", "stalled", "halved", "concurrency")
                        .flatMap(
                            fault ->
                                Stream.of("10", "10000")
                                    .map(large -> Arguments.of(fault, operation, 2, large))));
    return Stream.of(
            once,
            inMidDownload,
            Stream.of(
                Arguments.of("INVALID_QUERY_LOCATOR", "queryMore", 2, "10"),
                Arguments.of("INVALID_QUERY_LOCATOR", "queryMore", 2, "10000"),
                Arguments.of("NOT_FOUND", "bulk.results", 3, "10")))
        .flatMap(cases -> cases);
  }

  @ParameterizedTest(name = "{0} on {1}, largeExtract {3}")
  @MethodSource("transientFaults")
  void aPassingFaultIsRiddenOut(String fault, String operation, int n, String largeExtract) {
    s.defaults.putAll(
        Map.of(
            "api", operation.startsWith("bulk") ? "bulk" : "soap", "largeExtract", largeExtract));
    if (fault.equals("stalled")) {
      s.salesforce.put("readTimeout", "500ms");
      s.top.put("retries", "10");
    }
    s.on(nth(n, operation), fault(fault));
    s.load().changes(inserted(40));
    assertThat(s.sent(operation)).as("it was asked again").hasSizeGreaterThan(n);
    assertThat(s.queries(accounts, operation.startsWith("bulk") ? "queryAll" : "bulk.create"))
        .as("the other API did not stand in")
        .isEmpty();

    s.assertMirrored(accounts);
  }

  @Test
  void aLastingFaultFailsItsObjectAloneAndLosesNothing() {
    OrgObject contacts = s.org.define(Describes.object("Contact", "003", "Name:string:20"));
    s.insert(contacts, 3);
    s.top.put("objects", "[Account, Contact]");
    s.refuse(every("queryMore"), "SERVER_UNAVAILABLE", "Down");
    Result result = s.json("sync", "--create-missing").exits(Exit.PARTIAL);
    assertThat(s.sent("queryMore")).as("one try and two retries").hasSize(3);
    assertThat(result.json().findValuesAsText("status")).containsExactly("failed", "ok");
    assertThat(s.db.count("{sf_account}")).isZero();
    s.assertMirrored(contacts);
    s.endFault();
    s.sync();
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({"QUERY_TIMEOUT, 10000", "OPERATION_TOO_LARGE, 10"})
  void aRangeThatIsTooMuchIsSplitAndEveryPartIsRead(String code, String largeExtract) {
    s.defaults.putAll(Map.of("api", "soap", "largeExtract", largeExtract));
    s.org.limitPages(2000);
    s.tamper(
        (request, normal) -> {
          Response reply = normal.get();
          return reply.text().split("<records").length > 12
              ? new Refusal(code, "Too much").replyTo(request)
              : reply;
        });
    s.load().changes(inserted(40));
    // Thirty in one second, which no range of time can part.
    ids.subList(0, 30).forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    s.passHours(1);
    ids.subList(30, 40).forEach(id -> accounts.update(id, Map.of("Name", "Later")));
    s.sync().changes(updated(40));
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({"1, 2, false", "99, 2, true"})
  void aFailedBulkJobIsRepeatedAndThenLeftToSoap(int failures, int jobs, boolean soap) {
    s.defaults.put("api", "bulk");
    AtomicInteger left = new AtomicInteger(failures);
    s.editReplies(
        text ->
            text.contains("JobComplete") && left.getAndDecrement() > 0
                ? text.replace("JobComplete", "Failed")
                : text);
    assertThat(s.load().warnings().contains("Read over SOAP")).isEqualTo(soap);
    assertThat(s.sent("bulk.create")).hasSize(jobs);
    s.assertMirrored(accounts);
  }

  @Test
  void aBulkJobThatDeliversFewerRowsThanItAnnouncedDoesNotCountAsARead() {
    s.defaults.put("api", "bulk");
    s.load();
    ids.forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    endBulkResultsAfterOnePage();
    assertThat(s.sync("--full").changes(updated(40)).warnings()).contains("two Bulk jobs");
    assertThat(s.sent("bulk.create")).hasSize(2);
    s.assertMirrored(accounts);
  }

  @Test
  void aShortFirstLoadDoesNotPassForDone() {
    s.defaults.putAll(Map.of("largeExtract", "10", "reconcile", "off"));
    endBulkResultsAfterOnePage();
    assertThat(s.load().warnings()).contains("two Bulk jobs");
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"unknown\":0", "\"numberRecordsProcessed\":0"})
  void aJobThatAnnouncesNothingIsCheckedAgainstACount(String announcement) {
    s.defaults.put("api", "bulk");
    s.passHours(1);
    s.tamper(
        (request, normal) ->
            request.operation().equals("bulk.results")
                ? normal.get().header("Sforce-Locator", "null")
                : normal
                    .get()
                    .edited(json -> json.replace("\"numberRecordsProcessed\":40", announcement)));
    assertThat(s.sync("--create-missing").warnings()).contains("two Bulk jobs");
    s.assertMirrored(accounts);
    s.editReplies(json -> json.replace("numberRecordsProcessed", "unknown"));
    assertThat(s.sync("--full").warnings()).isEqualTo("[]");
    s.assertMirrored(accounts);
  }

  @Test
  void rowsDeletedInMidQueryDoNotFailTheObject() {
    s.before(first("queryMore"), () -> ids.subList(0, 20).forEach(accounts::hardDelete));
    assertThat(s.sync("--create-missing").err()).contains("asking again");
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void theReserveStopsTheRunAndWhatIsFinishedIsKept() {
    OrgObject contacts = s.org.define(Describes.object("Contact", "003", "Name:string:20"));
    s.insert(contacts, 39);
    s.top.putAll(Map.of("objects", "[Account, Contact]", "parallelism", "1"));
    s.init();
    s.org.limitApiCalls(786, 1000);
    Result result = s.json("sync").exits(Exit.POSTPONED);
    assertThat(result.json().findValuesAsText("status")).containsExactly("ok", "postponed");
    assertThat(result.err()).contains("apiReserve");
    assertThat(s.org.apiCalls()).isEqualTo(800);
    s.assertMirrored(accounts);
    assertThat(s.db.count("{sf_contact}")).as("the pages that it has paid for").isBetween(1L, 38L);
    s.salesforce.put("apiReserve", "50");
    s.sync();
    s.assertMirrored(contacts);
    s.org.limitApiCalls(1000, 1000);
    s.run("sync").fails(Exit.POSTPONED, "daily API calls are spent");
  }
}
