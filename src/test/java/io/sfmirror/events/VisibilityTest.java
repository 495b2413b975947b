package io.sfmirror.events;

import static io.sfmirror.support.Web.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.PubSubError;
import io.sfmirror.support.EventsScenarioTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.RefusingProxy;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the metrics, status and check say of change events. */
class VisibilityTest extends EventsScenarioTest {
  @Test
  void theMetricsAndStatusFollowTheStreamAndALostOneIsOnlyAWarning() throws IOException {
    int port = Scenario.closedPort();
    run.listen("--metrics-port", "" + port);
    rename(0, "Renamed");
    s.log.awaitThat(
        () -> assertThat(s.db.count("{sfmirror_events} WHERE [delay_ms] IS NOT NULL")).isOne());

    assertThat(get(port, "/metrics"))
        .contains(
            "sfmirror_event_stream{object=\"Account\",state=\"listening\"} 1.0",
            "sfmirror_event_stream{object=\"Account\",state=\"paused\"} 0.0",
            "sfmirror_events_received_total{object=\"Account\"} 1.0",
            "sfmirror_event_delay_seconds_count{object=\"Account\"} 1",
            "sfmirror_rows_total{action=\"updated\",object=\"Account\"} 1.0",
            "sfmirror_api_calls_total " + s.org.apiCalls() + ".0");
    assertHasWhatTheAlertRulesUse(get(port, "/metrics"));
    Result listening = s.run("status", "--json").exits(Exit.OK);
    JsonNode events = listening.first().path("events");
    assertThat(events.path("state").asText()).isEqualTo("listening");
    assertThat(events.path("received").asInt()).isOne();
    assertThat(events.path("lastEvent").isTextual() && events.path("delaySeconds").isNumber())
        .isTrue();
    assertThat(listening.warnings()).isEqualTo("[]");
    assertThat(s.run("status").out())
        .contains("Change events: listening, 1 received", "from commit to table");

    run.pubSub.failWith(PubSubError.ORG_MIGRATED);
    awaitState("unavailable");

    assertThat(get(port, "/health")).startsWith("200");
    assertThat(get(port, "/metrics"))
        .contains("state=\"listening\"} 0.0", "state=\"unavailable\"} 1.0");
    assertThat(s.run("status", "--json", "--strict").exits(Exit.OK).warnings())
        .contains("Change events are not arriving", "org.migrated", "half an hour");
  }

  private static void assertHasWhatTheAlertRulesUse(String metrics) throws IOException {
    String rules =
        Files.readString(Path.of("sample-config/deploy/prometheus-alerts.yml"))
            .replaceAll("summary:.*", "");
    assertThat(
            Pattern.compile("sfmirror_\\w+")
                .matcher(rules)
                .results()
                .map(match -> "\n" + match.group() + "{"))
        .as("the metrics that the alert rules use")
        .isNotEmpty()
        .allMatch(metrics::contains);
  }

  @Test
  void syncIgnoresEventsAndStatusSaysThatNothingListens() {
    s.load();
    assertThat(run.otherSubscriptions()).isEmpty();
    assertThat(s.json("status").exits(Exit.OK).warnings()).contains("Only 'sfmirror run' listens");
  }

  @Test
  void anObjectWithCaptureOffIsPolledUntilAnAdminTurnsItOn() {
    s.contacts();
    s.top.put("objects", "[Contact]");
    run.start("--every", "300ms");
    s.log.await("warning Contact: .*Change Data Capture is off.*In Setup");

    s.org.events().capture("Contact");
    s.passMinutes(11);
    assertThat(run.awaitStream().getTopicName()).isEqualTo("/data/ContactChangeEvent");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void checkNamesTheObjectsWithCaptureOffAndChangesNothing(boolean mayViewSetup) {
    s.org.permit("PermissionsViewSetup", mayViewSetup);
    s.contacts();
    s.org.define(Describes.object("Item__c", "a01"));
    s.org.events().capture("Item__c");
    s.top.put("objects", "[Account, Contact, Item__c]");

    assertThat(s.run("check").exits(Exit.OK).out().replaceAll("\\s+", " "))
        .contains(
            "can listen to the change events of Account, Item__c",
            "Change Data Capture is off for Contact,",
            "In Setup, open Change Data Capture",
            mayViewSetup ? "The org has 25000 of its 25000" : "Grant the user View Setup");
    assertThat(run.otherSubscriptions()).isEmpty();
    assertThat(s.requests)
        .filteredOn(request -> request.uri().getPath().contains("tooling"))
        .isNotEmpty()
        .allMatch(request -> request.method().equals("GET"));
  }

  @Test
  void checkKeepsCallsForThePollsOfFormulaParentsToo() {
    s.org.limitApiCalls(/* used= */ 11_000, /* limit= */ 15_000);
    s.org.define(Describes.object("User", "005", "Name:string:80"));
    accounts.putField(Describes.lookup("OwnerId", "User"));
    long withoutFormula = callsKeptForPolls();

    accounts.putFormula("Owner__c", "Owner.Name");

    assertThat(callsKeptForPolls()).isGreaterThan(withoutFormula);
  }

  private long callsKeptForPolls() {
    String report = s.json("check").exits(Exit.OK).out();
    return Long.parseLong(
        report.replaceFirst("(?s).* (\\d+) are kept for the timed polls.*", "$1"));
  }

  @Test
  void checkNamesWhatElseKeepsEventsAway() {
    s.org.limitApiCalls(/* used= */ 11_000, /* limit= */ 15_000);
    s.org.events().limitDeliveries(/* used= */ 7950, /* limit= */ 10_000);
    s.salesforce.put("eventsTimeout", "1m");
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("kept for the timed polls", "too few for all objects", "silent for 270 seconds");

    s.org.permit("PermissionsViewAllData", false);
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("topic.meta.permission", "View All Records");

    s.org.permit("PermissionsViewAllData", true);
    s.salesforce.put("eventsUrl", "http://127.0.0.1:" + Scenario.closedPort());
    assertThat(s.run("check").exits(Exit.OK).out()).contains("check salesforce.eventsUrl");

    s.salesforce.put("eventsUrl", run.pubSub.url().replace("http:", "https:"));
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("No object gets change events")
        .doesNotContainPattern("\\p{XDigit}{40}");

    s.simulator.logins().issueJwtTokens();
    assertThat(s.run("check").out()).contains("turn off JWT-based access tokens");
  }

  @Test
  void theConnectionGoesThroughTheProxy() throws IOException {
    String pubSub = "localhost:" + Scenario.closedPort();
    s.salesforce.put("eventsUrl", "https://" + pubSub);
    try (RefusingProxy proxy = new RefusingProxy("403")) {
      s.environment.put("HTTPS_PROXY", "http://me:s3cret@127.0.0.1:" + proxy.port());

      Result check = s.run("check").exits(Exit.OK);

      assertThat(check.out()).contains("403", "HTTPS_PROXY").doesNotContain("s3cret");
      assertThat(proxy.request().join())
          .startsWith("CONNECT " + pubSub + " HTTP/1.1")
          .anyMatch(
              header ->
                  header.endsWith(
                      "Basic " + Base64.getEncoder().encodeToString("me:s3cret".getBytes(UTF_8))));
    }
  }
}
