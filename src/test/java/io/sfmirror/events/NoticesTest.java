package io.sfmirror.events;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.sfmirror.simulator.ChangeEvent;
import io.sfmirror.simulator.Describes;
import io.sfmirror.support.EventsScenarioTest;
import io.sfmirror.support.People;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of event does to the table. */
class NoticesTest extends EventsScenarioTest {
  @Test
  void theRecordedPayloadNamesItsRecord() throws IOException {
    byte[] payload =
        Files.readAllBytes(Recorded.path("events/FetchResponse-Account-update.payload.bin"));
    String schemaId =
        run.pubSub.addSchema(
            Recorded.json("events/schema-AccountChangeEvent.json").path("schema").toString());
    run.listen();
    run.pubSub.editEvents(
        event ->
            event.toBuilder()
                .setSchemaId(schemaId)
                .setPayload(ByteString.copyFrom(payload))
                .build());

    rename(0, "Any event will do");

    assertThat(run.awaitRead()).contains("events named 1 record");
    assertThat(s.queries(accounts, "queryAll"))
        .anyMatch(soql -> soql.endsWith("Id IN ('0014H00002LbR7Q')"));
    assertThat(s.log.lines("cannot be decoded")).isEmpty();
  }

  @Test
  void anEventWithSeveralIdsIsOneRead() {
    run.listen();
    s.org.begin().commit(() -> ids.forEach(id -> accounts.update(id, Map.of("Amount", "5"))));

    assertThat(run.awaitRead()).endsWith("6 records: 0 inserted, 6 updated, 0 deleted, 1 API call");
    assertThat(s.org.events().deliveries()).isEqualTo(1);
    s.assertMirrored(accounts);
  }

  @Test
  void gapEventsAreAsGoodAsOthers() {
    accounts.delete(ids.get(3));
    run.listen();
    withoutEvents(
        () -> {
          rename(0, "Too large for an event");
          accounts.hardDelete(ids.get(1));
          accounts.undelete(ids.get(3));
        });
    Map.of("GAP_UPDATE", 0, "GAP_DELETE", 1, "GAP_UNDELETE", 3)
        .forEach((type, row) -> s.org.events().publish(accounts, type, List.of(ids.get(row))));

    run.awaitMirrored(accounts);
    assertThat(s.sent("getServerTimestamp")).as("polls").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"GAP_OVERFLOW, 000000000000000AAA", "GAP_UPDATE, 001*", "UPDATE, x') OR (Id != 'y"})
  void anEventThatNamesNoRecordMakesTheObjectDue(String type, String id) {
    run.listen();
    withoutEvents(() -> rename(0, "Changed along with thousands"));
    s.org.events().publish(accounts, type, List.of(id));

    s.log.await("due for a poll, as an event does not name its records");
    run.awaitPoll();
    s.assertMirrored(accounts);
    assertThat(s.requests).isNotEmpty().noneMatch(request -> request.soql().contains(id));
  }

  @Test
  void aConversionThatLosesValuesIsReadAgain() {
    ids.forEach(id -> accounts.update(id, Map.of("Amount", "12345")));
    s.passHours(1);
    run.listen();
    accounts.putField(Describes.field("Amount:string:3"));
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Amount", "123")));
    s.org.events().publish(accounts, "GAP_UPDATE", List.of("001*"));

    run.awaitMirrored(accounts);
  }

  @Test
  void aChangeThatAQueryDoesNotShowYetIsAskedForAgain() {
    run.listen();
    s.passMinutes(1);
    // The events come before the queries show an update and an insert.
    accounts.setVisible(ids.get(1), false);
    s.org.events().publish(accounts, "UPDATE", ids.subList(0, 2));
    assertThat(run.awaitRead()).contains("0 updated, 0 deleted, 2 not shown yet");

    withoutEvents(() -> List.of(0, 1).forEach(row -> rename(row, "Late")));
    accounts.setVisible(ids.get(1), true);

    run.awaitMirrored(accounts);
    assertThat(s.sent("getServerTimestamp")).as("polls").isEmpty();
  }

  @Test
  void anOldDeleteDoesNotRemoveARecordThatIsBack() {
    run.listen();
    List<ChangeEvent> delete = s.org.events().withhold(() -> accounts.delete(ids.get(0)));
    accounts.undelete(ids.get(0));
    run.awaitRead();
    delete.forEach(s.org.events()::publish);

    assertThat(run.awaitRead()).contains("0 deleted");
    s.assertMirrored(accounts);
  }

  @Test
  void anEventDoesNotMoveAWatermarkThatGoesByTheTablesMaximum() {
    accounts.update(ids.get(0), Map.of("Amount", "1"));
    s.account("watermarkField: Amount, reconcile: off");
    run.listen();
    withoutEvents(() -> accounts.insert(Map.of("Amount", "5")));
    accounts.insert(Map.of("Amount", "9"));
    run.awaitRead();
    run.stop();

    assertThat(s.json("status").text("watermark")).isEqualTo("1");
    s.sync().changes(inserted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void rowsEnterAndLeaveTheFilter() {
    accounts.update(ids.get(0), Map.of("Amount", "9"));
    s.account("where: Amount > 2");
    run.listen();
    s.org
        .begin()
        .commit(
            () -> {
              accounts.update(ids.get(0), Map.of("Amount", "1"));
              accounts.update(ids.get(1), Map.of("Amount", "7"));
              rename(2, "Still outside");
            });

    s.log.awaitThat(() -> assertThat(s.db.ids("sf_account")).containsExactly(ids.get(1)));
    assertThat(s.sent("getServerTimestamp")).as("polls").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"flag, 1", "ignore, 0"})
  void aDeleteFollowsTheMode(String mode, int flagged) {
    s.defaults.put("deletes", mode);
    run.listen();
    accounts.delete(ids.get(0));
    run.awaitRead();

    assertThat(s.db.ids("sf_account")).hasSize(6);
    assertThat(s.db.count("{sf_account} WHERE [isdeleted] = TRUE")).isEqualTo(flagged);
  }

  @Test
  void privacyRulesApply() {
    People people = new People(s, 2);
    people.protectAll();
    s.org.events().capture("Contact");
    run.listen();
    String id = people.contacts.insert(People.valuesOf(2));
    run.awaitRead();
    run.stop();

    assertThat(s.db.value("sf_contact", "email", id))
        .isEqualTo(People.hash(People.KEY, People.email(2)));
    people.assertNoTraceIn(s.db.everything() + s.printed);
    assertThat(s.requests).noneMatch(request -> request.soql().contains("SSN__c"));
  }

  @Test
  void aRowThatCannotBeStoredIsARejectAndTheOthersArrive() {
    run.listen();
    withoutEvents(
        () -> {
          accounts.update(ids.get(0), Map.of("Amount", "many"));
          rename(1, "Fine");
        });
    s.org.events().publish(accounts, "GAP_UPDATE", ids.subList(0, 2));

    assertThat(run.awaitRead()).contains("1 updated", "1 in sfmirror_rejects");
    assertThat(s.db.ids("sfmirror_rejects")).containsExactly(ids.get(0));
  }

  @Test
  void aTableThatHasLostItsRowsGetsAPollFirst() {
    run.listen();
    s.db.execute("DELETE FROM {sf_account}");
    rename(0, "Renamed");

    s.log.await("left to a poll. Its table has been changed");
    run.awaitMirrored(accounts);
  }

  @Test
  void aFailedReadIsLeftToAPoll() {
    run.listen();
    s.refuse(request -> request.soql().contains("Id IN"), "QUERY_TIMEOUT", "Too slow");
    rename(0, "Renamed");

    s.log.await("left to a poll");
    run.awaitMirrored(accounts);
  }

  @Test
  void upkeepMakesWayForEvents() {
    // The read is queued a moment after its event, so the back-fill needs ranges to spare.
    List<String> all = new ArrayList<>(ids);
    all.addAll(s.insert(accounts, 20));
    s.defaults.put("upkeepRows", "1");
    s.org.limitPages(1);
    run.listen();
    // The back-fill's first range waits until an event has come.
    s.whenLogged(
        "upkeep has come as far as",
        () -> {
          s.log.skip();
          rename(0, "During the back-fill");
          s.log.await("more of its events");
        });
    accounts.putField(Describes.field("Added__c:int"));
    all.forEach(id -> accounts.changeSilently(id, Map.of("Added__c", "1")));
    // Any event shows the new field, which makes a poll due. One that names no record would ask
    // for a second poll, and events wait for that.
    s.org.events().publish(accounts, "GAP_UPDATE", List.of(ids.get(0)));

    s.log.awaitThat(() -> assertThat(s.log.lines("events named")).isNotEmpty());
    run.awaitMirrored(accounts);
    assertThat(s.log.lines("upkeep has come as far as|events named"))
        .last()
        .asString()
        .contains("upkeep");
  }

  @Test
  void emptiedHistoryIsStartedAgainByAPoll() {
    s.defaults.put("history", "true");
    run.listen();
    s.db.execute("DELETE FROM {sf_account_versions}");
    rename(0, "Renamed");

    s.log.await("history starts again from the current rows");
    new VersionsOf(s, "sf_account").assertSound();
  }
}
