package io.sfmirror.events;

import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import eventbus.v1.ProducerEvent;
import eventbus.v1.ReplayPreset;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.PubSubError;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.EventsScenarioTest;
import io.sfmirror.support.Relay;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After each fault, the changes of the gap arrive with no timed poll, and events work again. */
class StreamFaultTest extends EventsScenarioTest {
  private void changeInTheGap() {
    withoutEvents(() -> rename(5, "Changed in the gap"));
  }

  @Test
  void aSilentStreamIsReplaced() {
    // The org's clock stands still, so no keepalive comes. Only a new stream can bring the event.
    s.salesforce.put("eventsTimeout", "1s");
    run.listen();
    run.pubSub.silenceStreams();
    rename(0, "Unheard");
    changeInTheGap();

    s.log.await("warning .*The stream has been silent for 1s");
    s.log.await("more of its events");
    run.awaitMirrored(accounts);
    assertEventsWork();
  }

  @Test
  void afterAResetItGoesOnFromItsPositionAndNoEventIsDeliveredTwice() {
    run.listen();
    rename(0, "Before");
    run.awaitRead();
    changeInTheGap();
    synchronized (s.org) {
      run.pubSub.resetStreams();
      rename(1, "While there is no stream");
    }

    assertThat(run.awaitSubscription().getReplayPreset()).isEqualTo(ReplayPreset.CUSTOM);
    s.log.await("warning .*failed with INTERNAL");
    s.log.await("listening to its change events");
    run.awaitMirrored(accounts);
    assertEventsWork();
    assertThat(s.org.events().deliveries()).isEqualTo(3);
  }

  @Test
  void gapsArePolledAtOnceAndWhenTheyKeepComingEventsAreStillRead() {
    s.defaults.put("eventInterval", "1h");
    run.listen();
    for (int gap = 0; gap < 2; gap++) {
      run.pubSub.resetStreams();
      run.awaitPoll();
      run.awaitStream();
    }
    run.pubSub.resetStreams();
    run.awaitStream();
    rename(0, "The next poll is an hour away");

    run.awaitRead();
    s.assertMirrored(accounts);
    assertThat(s.sent("getServerTimestamp")).as("polls").hasSize(2);
  }

  @Test
  void aCutConnectionIsOpenedAgain() throws IOException {
    try (Relay relay = new Relay(run.pubSub.url())) {
      s.salesforce.put("eventsUrl", relay.url());
      run.listen();
      changeInTheGap();
      relay.resetClientSides();

      s.log.await("warning .*failed with UNAVAILABLE");
      run.awaitMirrored(accounts);
      assertEventsWork();
    }
  }

  @Test
  void aLongOutageIsOneWarningAndEndsWithAPoll() {
    run.listen();
    run.pubSub.failWith(PubSubError.OUTAGE);
    run.awaitPoll();
    IntStream.range(0, 3).forEach(i -> s.log.await("still reconnecting"));
    rename(0, "During the outage");
    run.pubSub.recover();

    assertThat(run.awaitStream().getReplayPreset()).isEqualTo(ReplayPreset.LATEST);
    run.awaitMirrored(accounts);
    assertThat(s.log.lines(" warning ")).singleElement().asString().contains("service.unavailable");
    assertEventsWork();
  }

  @Test
  void anExpiredSessionIsRenewedOnce() {
    run.listen();
    s.simulator.logins().expireSessions();
    changeInTheGap();
    run.pubSub.resetStreams();

    run.awaitStream();
    run.awaitMirrored(accounts);
    assertEventsWork();
    assertThat(s.sent("token")).hasSize(1);
  }

  @Test
  void theFirstEventAfterTheSessionHasExpiredArrives() {
    run.listen();
    s.passHours(3);
    rename(0, "Its schema is asked for with the old session");

    run.awaitSubscription();
    run.awaitMirrored(accounts);
    assertEventsWork();
    assertThat(s.log.lines("cannot be decoded")).isEmpty();
  }

  @Test
  void aSessionThatIsAlwaysRefusedIsNotRenewedAgainAndAgain() {
    run.listen();
    run.pubSub.failWith(PubSubError.BAD_TOKEN);

    s.log.await("warning .*service.auth.error");
    awaitState("unavailable");
    assertThat(s.sent("token")).hasSize(1);
  }

  @Test
  void anExpiredReplayIdIsGivenUp() {
    run.listen();
    run.pubSub.silenceStreams();
    rename(0, "Its event expires");
    s.passHours(73);
    run.pubSub.resetStreams();

    assertThat(run.awaitStream().getReplayPreset()).isEqualTo(ReplayPreset.LATEST);
    s.log.await("replayid.corrupted");
    run.awaitMirrored(accounts);
    assertEventsWork();
  }

  @Test
  void aChangedSchemaBringsItsColumn() {
    run.listen();
    assertEventsWork();
    accounts.putField(Describes.field("Added__c:string:9"));
    accounts.update(ids.get(0), Map.of("Added__c", "new"));

    s.log.await("due for a poll, as the object's fields have changed");
    run.awaitMirrored(accounts);
    assertEventsWork();
    assertThat(s.log.lines("cannot be decoded| warning ")).isEmpty();
  }

  private static Named<UnaryOperator<ProducerEvent>> withPayload(String name, String hex) {
    return Named.of(name, event -> event.toBuilder().setPayload(ByteString.fromHex(hex)).build());
  }

  static Stream<Named<UnaryOperator<ProducerEvent>>> damage() {
    return Stream.of(
        withPayload("a payload that is cut short", "0e4163"),
        withPayload("a text that claims two billion bytes", "80d0acf30e41"),
        withPayload("a list that claims two billion Ids", "024180d0acf30e0241"),
        Named.of(
            "an unknown schema",
            event -> event.toBuilder().setSchemaId("AAAAAAAAAAAAAAAAAAAAAA").build()));
  }

  @ParameterizedTest
  @MethodSource("damage")
  void anEventThatCannotBeDecodedIsMadeUpForByAPoll(UnaryOperator<ProducerEvent> damage) {
    run.listen();
    run.pubSub.editEvents(damage);
    rename(0, "Its event is damaged");
    run.pubSub.editEvents(UnaryOperator.identity());

    s.log.await("An event cannot be decoded");
    run.awaitMirrored(accounts);
    assertEventsWork();
    assertThat(run.otherSubscriptions()).as("the stream stays open").isEmpty();
  }

  @Test
  void aRestartPollsAtOnceWhateverTheSchedule() {
    s.defaults.put("every", "12h");
    run.listen();
    run.stop();
    rename(0, "While sfmirror is down");

    run.start("--cron", "0 0 29 2 *");
    run.awaitPoll();
    s.assertMirrored(accounts);
    // A new stream misses its first seconds.
    run.awaitSubscription();
    rename(1, "Just after subscribing");
    s.passMinutes(5);
    run.awaitMirrored(accounts);
    assertEventsWork();
  }

  @ParameterizedTest
  @ValueSource(strings = {"token", "getServerTimestamp", "queryAll"})
  void aFirstPollThatFailsIsTriedAgain(String operation) {
    s.top.put("retries", "0");
    s.refuse(first(operation), "SERVER_UNAVAILABLE", "Down");
    run.start("--cron", "0 0 29 2 *");

    run.awaitStream();
    s.assertMirrored(accounts);
  }

  @Test
  void aPollAfterAGapThatFailsIsTriedAgain() {
    s.top.put("retries", "0");
    run.listen();
    s.refuse(first("getServerTimestamp"), "SERVER_UNAVAILABLE", "Down");
    changeInTheGap();
    run.pubSub.resetStreams();

    s.log.await("The cycle failed");
    run.awaitMirrored(accounts);
    assertEventsWork();
  }

  @Test
  void aSlowDatabaseDoesNotBlockTheStreamAndAFloodBecomesAPoll() {
    run.listen();
    int events = 250;
    // The merge waits until all events have been taken, which is more than one request's worth.
    s.whenLogged(
        "SQL: (MERGE|INSERT) INTO \\S*sf_account",
        () -> {
          changeInTheGap();
          for (int event = 0; event < events; event++) {
            List<String> others =
                IntStream.range(event * 50, event * 50 + 50)
                    .mapToObj(n -> RecordIds.numbered("001", "Zz", n))
                    .toList();
            s.org.events().publish(accounts, "UPDATE", others);
          }
          s.log.awaitThat(() -> assertThat(s.org.events().deliveries()).isEqualTo(1 + events));
        });
    rename(0, "Slow to merge");

    s.log.await("due for a poll, as events have named more than 10000 records");
    run.awaitMirrored(accounts);
  }
}
