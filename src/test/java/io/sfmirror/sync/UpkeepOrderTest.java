package io.sfmirror.sync;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What upkeep does whatever the database is. */
class UpkeepOrderTest extends ScenarioTest {
  @Test
  void oneObjectsUpkeepDoesNotTakeTheCallsForAnothersChanges() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 60);
    OrgObject contacts = s.contacts();
    s.top.putAll(Map.of("objects", "[Account, Contact]", "parallelism", "1"));
    s.load();
    s.org.limitPages(4);
    s.passDays(1);
    ids.subList(0, 2).forEach(id -> accounts.update(id, Map.of("Name", "Larger, so first")));
    s.insert(contacts, 1);
    s.leaveApiCalls(12);

    s.json("sync").exits(Exit.POSTPONED).changes(updated(2));
    s.assertMirrored(contacts);
  }

  @Test
  void withFewCallsLeftALargeObjectIsReadByPagesAndNotByAJob() {
    s.insert(s.accounts(), 60);
    s.defaults.put("api", "bulk");
    s.load();
    s.org.limitPages(4);
    s.passDays(1);
    s.leaveApiCalls(12);

    assertThat(
            s.json("sync").exits(Exit.POSTPONED).first().path("upkeep").path("rowsDone").asLong())
        .isPositive();
    assertThat(s.sent("bulk.create")).isEmpty();
  }

  @Test
  void aLongPassOverSoapCommitsSeveralPagesAtATime() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 50_000);
    s.load();
    s.defaults.put("api", "soap");
    accounts.setVisible(accounts.rows().get(49_000).get("Id"), false);

    Result result = s.sync("--reconcile", "--verbose").changes(deleted(1));
    assertThat(
            result.err().lines().filter(line -> line.contains("upkeep has come as far as")).count())
        .isBetween(
            20L,
            s.queries(accounts, "queryAll").stream()
                    .filter(soql -> soql.contains("ORDER BY"))
                    .count()
                - 1);
  }

  @Test
  void anObjectThatCannotBeSortedIsReadInOnePiece() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 9);
    s.load();
    s.org.limitPages(4);
    accounts.setVisible(ids.get(0), false);
    s.refuse(
        request -> request.soql().contains("ORDER BY"),
        "INVALID_FIELD",
        "field 'Id' can not be sorted in a query call");

    s.sync("--reconcile").changes(deleted(1));
  }

  @Test
  void aNeedThatComesUpInEveryRunDoesNotRestartThePass() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 24);
    s.load();
    s.org.limitPages(4);
    accounts.setVisible(accounts.rows().get(23).get("Id"), false);
    // A refused delete log is a gap, which calls for a reconcile.
    s.refuse(
        request -> request.operation().matches("getDeleted|rest.deleted"),
        "INVALID_REPLICATION_DATE",
        "Too early");

    for (int run = 0; run < 4; run++) {
      s.leaveApiCalls(11);
      s.passMinutes(5);
      s.json("sync");
    }
    s.assertMirrored(accounts);
  }

  @Test
  void accessThatIsLostNearTheEndOfAPassStillTripsTheGuard() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 110);
    s.defaults.put("upkeepRows", "50");
    s.load();
    s.before(
        request ->
            request
                .soql()
                .contains(
                    "Id > '"
                        + accounts.rows().stream()
                            .skip(99)
                            .findFirst()
                            .map(row -> row.get("Id"))
                            .orElse("-")),
        () -> ids.forEach(id -> accounts.setVisible(id, false)));

    s.json("sync", "--reconcile").changesNothing().fails(Exit.PARTIAL, "110 of 110");
  }

  @Test
  void upkeepThatFindsTheLockTakenIsPostponed() {
    s.insert(s.accounts(), 1);
    s.insert(s.contacts(), 1);
    s.top.putAll(Map.of("objects", "[Account, Contact]", "parallelism", "1"));
    s.load();
    // While Account's upkeep runs, a verify takes Contact's lock, and holds it until the sync has
    // ended.
    CompletableFuture<Void> locked = new CompletableFuture<>();
    CompletableFuture<Void> synced = new CompletableFuture<>();
    AtomicReference<CompletableFuture<Result>> verify = new AtomicReference<>();
    s.on(
        request -> request.operation().equals("queryAll"),
        (request, normal) -> {
          if (request.soql().contains("FROM Contact")) {
            locked.complete(null);
            synced.join();
          } else if (verify.get() == null) {
            verify.set(
                CompletableFuture.supplyAsync(() -> s.json("verify", "--objects", "Contact")));
            locked.join();
          }
          return normal.get();
        });
    Result result = s.json("sync", "--reconcile");
    synced.complete(null);
    verify.get().join().exits(Exit.OK);

    assertThat(
            result
                .exits(Exit.POSTPONED)
                .object("Contact")
                .path("upkeep")
                .path("failures")
                .asInt(-1))
        .isZero();
  }

  @Test
  void anObjectThatIsReadWholeGetsItsEditsWhileTheGuardHolds() {
    OrgObject things =
        s.org.define(
            Describes.bare("Thing", "a01", "Id:id", "Name:string:20").put("replicateable", false));
    List<String> ids = s.insert(things, 101);
    s.top.put("objects", "[Thing]");
    s.load();
    ids.subList(1, 101).forEach(id -> things.setVisible(id, false));
    s.json("sync").fails(Exit.PARTIAL, "100 of 101");

    things.update(ids.get(0), Map.of("Name", "Edited"));
    s.json("sync").changes(updated(1)).fails(Exit.PARTIAL, "100 of 101");
    assertThat(s.queries(things, "queryAll")).as("it backs off").hasSize(1);

    ids.forEach(id -> things.setVisible(id, true));
    s.sync().changesNothing();
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void aPassingFaultGetsOneMoreTryAndNewWorkIsNotKeptWaiting() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.load();
    s.passDays(1);
    s.refuse(request -> request.soql().contains("ORDER BY"), "SERVER_UNAVAILABLE", "Down");
    assertThat(s.json("sync").exits(Exit.PARTIAL).text("error")).doesNotContain("tried again from");
    assertThat(s.json("sync").exits(Exit.PARTIAL).text("error")).contains("tried again from");
    s.endFault();
    s.json("sync").fails(Exit.PARTIAL, "Down");
    assertThat(s.run("sync", "--dry-run").out()).contains("no upkeep: it waits until");

    accounts.putField(Describes.field("Added__c:int"));
    assertThat(s.sync().owed()).isEmpty();
  }

  @Test
  void aRefreshThatWasAskedForDoesNotLeaveTwoPassesADay() {
    OrgObject accounts = s.accounts();
    accounts.putField(Describes.field("Score__c:int").put("calculated", true));
    s.insert(accounts, 2);
    s.load();
    s.passHours(11);
    s.sync("--refresh-formulas");
    s.passHours(12);
    s.sync();
    assertThat(s.queries(accounts, "queryAll"))
        .singleElement()
        .asString()
        .contains("SystemModstamp", "Score__c");
    s.passHours(12);
    s.sync();
    assertThat(s.queries(accounts, "queryAll")).isEmpty();
  }
}
