package io.sfmirror.events;

import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.PubSubError;
import io.sfmirror.support.EventsScenarioTest;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Events leave the org's deliveries to others, and its API calls to the timed polls. */
class GoodNeighbourTest extends EventsScenarioTest {
  private void makeChanges(int changes) {
    IntStream.range(0, changes).forEach(i -> rename(i % ids.size(), "Change " + i));
  }

  @Test
  void onlyTheConfiguredObjectsAreSubscribedTo() {
    OrgObject contacts = s.contacts();
    s.org.events().capture("Contact");
    s.top.put("objects", "[Account, {name: Contact, events: false}]");
    run.listen();
    contacts.insert(Map.of("Name", "Waits for the poll"));
    assertEventsWork();

    assertThat(run.otherSubscriptions()).isEmpty();
    assertThat(s.org.events().deliveries()).isEqualTo(1);
    assertThat(s.db.ids("sf_contact")).isEmpty();
  }

  @Test
  void itStopsListeningAtTheReserveAndPollsUntilDeliveriesHaveComeFree() {
    s.org.events().limitDeliveries(/* used= */ 550, /* limit= */ 1000);
    run.start("--every", "300ms");
    run.awaitStream();
    makeChanges(400);

    s.log.await("warning .*nearly down to the 200 that are left for others");
    awaitState("paused");
    rename(0, "Polled");
    run.awaitMirrored(accounts);
    assertThat(s.org.events().deliveries()).isEqualTo(800);

    s.log.skip();
    s.passHours(25);
    run.awaitStream();
    assertEventsWork();
  }

  @Test
  void anAllocationThatOthersHaveSpentPausesItUntilSomeHasComeFree() {
    run.start("--every", "300ms");
    run.awaitStream();
    s.org.events().limitDeliveries(/* used= */ 1000, /* limit= */ 1000);
    rename(0, "Not delivered");

    s.log.await("warning .*subscription.limit.exceeded");
    awaitState("paused");
    run.awaitMirrored(accounts);
    assertThat(run.otherSubscriptions()).as("it does not try again at once").isEmpty();

    s.log.skip();
    s.passHours(25);
    run.awaitStream();
    assertEventsWork();
  }

  @Test
  void theLimitOnClientsIsNotTakenForSpentDeliveries() {
    run.start("--every", "300ms");
    run.awaitStream();

    run.pubSub.failWith(PubSubError.TOO_MANY_CLIENTS);

    assertThat(s.log.await("warning .*concurrent.client.limit.exceeded"))
        .contains("too many subscribers")
        .doesNotContain("deliveries");
    awaitState("unavailable");
    run.pubSub.recover();
    s.passMinutes(11);
    run.awaitStream();
  }

  @Test
  void checkDoesNotTakeACustomObjectThatIsListedByItsIdForOff() {
    s.org.define(Describes.object("Item__c", "a01", "Name:string:80"));
    s.org.events().capture("Item__c");
    s.top.put("objects", "[Item__c]");
    s.on(
        every("tooling.query"),
        (request, normal) ->
            normal.get().edited(json -> json.replace("Item__ChangeEvent", "01I000000000001AAA")));

    assertThat(s.run("check").out()).contains("can listen to the change events of Item__c");
  }

  @Test
  void withoutAReserveTheLimitsAreNeverRead() {
    s.org.permit("PermissionsViewSetup", false);
    s.salesforce.put("eventsReserve", "0");
    run.listen();
    makeChanges(150);

    run.awaitMirrored(accounts);
    assertThat(s.log.lines(" warning ")).isEmpty();
  }

  @Test
  void aReserveThatCannotBeKeptMeansNoStream() {
    s.org.permit("PermissionsViewSetup", false);
    run.start("--every", "1h");

    s.log.await(
        "warning .*Grant the user View Setup and Configuration, or set salesforce.eventsReserve to"
            + " 0");
    assertThat(run.otherSubscriptions()).isEmpty();
  }

  @Test
  void eventsLeaveTheCallsThatADayOfPollsNeeds() {
    s.leaveApiCalls(1000);
    run.listen();
    // Other integrations spend calls too. A tenth of the 1000 is always kept; the polls' come on
    // top.
    s.org.limitApiCalls(1000 - 250, 1100);
    s.log.awaitThat(
        () -> {
          makeChanges(1);
          assertThat(s.log.lines("kept for the timed polls")).isNotEmpty();
        });
    awaitState("paused");
    run.stop();

    long before = s.org.apiCalls();
    s.sync();
    long dayOfPolls = 24 * (s.org.apiCalls() - before);
    assertThat(1000 - before).as("calls above the reserve").isBetween(100 + dayOfPolls - 2, 250L);
    s.assertMirrored(accounts);
  }
}
