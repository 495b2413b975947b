package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ShortRuns;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that takes more API calls than any one run has. */
class FewCallsTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  private void fillOrg(int rows, String... fields) {
    accounts = s.accounts(fields);
    // In the order in which slices read them.
    ids = s.insert(accounts, rows).stream().sorted().toList();
  }

  private void renameAll(String name) {
    ids.forEach(id -> accounts.update(id, Map.of("Name", name)));
    s.passHours(1);
  }

  private List<Result> syncUntilDone(int calls, int mostRuns) {
    return new ShortRuns(s, calls).untilDone(mostRuns);
  }

  /** Leaves the changes of 60 rows half read. */
  private void beginSlices() {
    fillOrg(60);
    s.load();
    s.org.limitPages(5);
    renameAll("Edited");
    s.leaveApiCalls(10);
    assertThat(s.json("sync").exits(Exit.POSTPONED).number("updated")).isBetween(20L, 40L);
    s.passHours(1);
  }

  @Test
  void wideRowsThatSoapCannotAffordAreReadByBulkInOneCommit() {
    fillOrg(9000, "A__c:textarea:32000", "B__c:textarea:32000");
    s.defaults.put("largeExtract", "9000");
    s.load();
    s.defaults.remove("largeExtract");
    renameAll("Edited");

    assertThat(syncUntilDone(25, 1).get(0).number("updated")).isEqualTo(9000);

    assertThat(s.sent("bulk.create")).hasSize(1);
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void changesArriveInSlicesAndNoRowIsReadTwice(String api) {
    fillOrg(90);
    s.load();
    s.defaults.put("api", api);
    s.org.limitPages(2);
    renameAll("Edited");

    List<Result> runs = syncUntilDone(25, 5);

    assertThat(runs).hasSizeGreaterThan(2);
    assertThat(runs.stream().mapToLong(run -> run.number("extracted")).sum()).isEqualTo(90);
    assertThat(s.simulator.jobStates()).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void aTableIsNotCalledCurrentUntilItsLastSliceIsIn() {
    beginSlices();

    assertThat(s.json("status").text("watermark")).isEqualTo("2026-03-04T09:00:00Z");
    s.leaveApiCalls(1000);
    assertThat(s.run("sync", "--dry-run").out()).contains("rest of the rows", "catch-up");
  }

  @Test
  void whatChangesBehindTheCursorIsCaughtUpWithoutAReconcile() {
    beginSlices();
    accounts.update(ids.get(0), Map.of("Name", "Again"));
    accounts.delete(ids.get(1));
    accounts.hardDelete(ids.get(2));
    s.passHours(1);

    s.leaveApiCalls(1000);
    s.sync();

    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
    s.sync().reads(0);
  }

  @Test
  void aNewFieldOrAnEmptiedTableStartsTheSlicesOver() {
    beginSlices();
    s.db.execute("DELETE FROM {sf_account}");
    syncUntilDone(16, 8);
    s.assertMirrored(accounts);

    renameAll("Again");
    s.leaveApiCalls(10);
    s.json("sync").exits(Exit.POSTPONED);
    accounts.putField(Describes.field("Added__c:int"));
    accounts.changeSilently(ids.get(0), Map.of("Added__c", "7"));
    syncUntilDone(30, 5);
    s.assertMirrored(accounts);
  }

  @ParameterizedTest(name = "row {0}")
  @ValueSource(ints = {0, 58})
  void aWithheldRowIsAProblemAndHoldsUpNoOtherChange(int withheld) {
    fillOrg(60);
    s.load();
    s.org.limitPages(3);
    renameAll("Edited");
    accounts.setDeliverable(ids.get(withheld), false);
    // Neither of these may make up for it in the count.
    accounts.delete(ids.get(1));
    accounts.update(ids.get(2), Map.of("Name", "Just now"));
    accounts.hardDelete(ids.get(59));

    Result last;
    int runs = 0;
    do {
      s.leaveApiCalls(18);
      last = s.json("sync");
      s.passMinutes(15);
    } while (last.code() == Exit.POSTPONED && ++runs < 4);

    last.exits(Exit.PARTIAL).hasProblem("short-read");
    assertThat(s.db.ids("sf_account")).hasSize(58);
  }

  @Test
  void aRowThatASliceLeavesAloneForItsNewerStampIsRepaired() {
    fillOrg(60);
    s.load();
    s.org.limitPages(5);
    renameAll("Edited");
    s.db.execute(
        "UPDATE {sf_account} SET [systemmodstamp] = [systemmodstamp] + INTERVAL '150' MINUTE WHERE"
            + " [id] = '"
            + ids.get(0)
            + "'");
    s.leaveApiCalls(10);
    s.syncFinding("differs");

    s.leaveApiCalls(1000);
    s.sync();

    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--full", "--since=2026-03-04T10:55:00Z"})
  void aWindowThatIsAskedForHasTheRowsBeforeTheCursorToo(String option) {
    beginSlices();
    accounts.changeSilently(ids.get(0), Map.of("Name", "No stamp shows it"));
    s.leaveApiCalls(1000);

    s.sync(option).reads(60);

    s.assertMirrored(accounts);
  }

  @Test
  void theRestOfAFullReadIsNotForgottenWhenItStartsOver() {
    fillOrg(60);
    s.defaults.put("deepReconcile", "off");
    s.load();
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Name", "No stamp shows it")));
    s.org.limitPages(5);
    s.leaveApiCalls(10);
    long first = s.json("sync", "--full").exits(Exit.POSTPONED).number("updated");
    s.leaveApiCalls(10);
    assertThat(s.json("sync", "--full").number("updated"))
        .as("it goes on")
        .isBetween(1L, 59 - first);
    accounts.putField(Describes.field("Added__c:int"));

    s.leaveApiCalls(1000);
    s.sync();

    s.assertMirrored(accounts);
  }

  @Test
  void anObjectWithoutQueryMoreIsSlicedByItsPagesOfIds() {
    fillOrg(1900, "A__c:textarea:32000", "B__c:textarea:32000");
    s.load();
    accounts.with(Quirk.NO_QUERY_MORE);
    renameAll("Edited");

    assertThat(syncUntilDone(12, 6)).hasSizeGreaterThan(1);

    s.assertMirrored(accounts);
  }

  @Test
  void aDeleteLogFullOfUndeletedRowsGivesWayToAReconcile() {
    fillOrg(60);
    s.load();
    ids.forEach(accounts::delete);
    ids.forEach(accounts::undelete);
    accounts.hardDelete(ids.get(59));
    s.passHours(1);
    s.org.limitPages(3);

    syncUntilDone(16, 12);

    s.assertMirrored(accounts);
  }

  @Test
  void aBulkJobThatHasExpiredBetweenTwoSlicesIsReplaced() {
    s.defaults.put("api", "bulk");
    fillOrg(60);
    s.load();
    s.org.limitPages(3);
    renameAll("Edited");
    s.leaveApiCalls(16);
    assertThat(s.json("sync").exits(Exit.POSTPONED).number("updated")).isPositive();
    s.passDays(8);

    s.leaveApiCalls(1000);
    s.sync();

    s.assertMirrored(accounts);
  }

  @Test
  void rowsThatLeaveTheFilterDuringSlicesAreRemoved() {
    fillOrg(60);
    s.account("where: Name != 'Out'");
    s.load();
    s.org.limitPages(5);
    ids.subList(1, 60).forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    accounts.update(ids.get(0), Map.of("Name", "Out"));
    s.passHours(1);

    syncUntilDone(14, 8);

    s.assertMirrored(accounts, row -> !row.get("Name").equals("Out"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"target-max", "stored"})
  void aFirstLoadEndsAndIsNotRepeated(String strategy) {
    fillOrg(60);
    s.defaults.put("watermark", strategy);
    s.init();
    s.passHours(1);
    s.org.limitPages(5);

    syncUntilDone(14, 8);

    s.assertMirrored(accounts);
    s.sync().reads(0);
  }

  @Test
  void anObjectWithoutAStampIsReadByUpkeep() {
    OrgObject settings = s.org.define(Describes.bare("Setting", "0S0", "Id:id", "Name:string:9"));
    ids = s.insert(settings, 40);
    s.top.put("objects", "[Setting]");
    s.load();
    s.org.limitPages(4);
    settings.changeSilently(ids.get(39), Map.of("Name", "Edited"));
    settings.hardDelete(ids.get(38));
    s.insert(settings, 1);

    List<Result> runs = IntStream.range(0, 4).mapToObj(i -> new ShortRuns(s, 12).once()).toList();

    assertThat(runs)
        .as("it is never as of the run's start")
        .allMatch(run -> run.code() == Exit.POSTPONED);
    s.assertMirrored(settings);
  }

  @ParameterizedTest(name = "COUNT() works: {0}")
  @ValueSource(booleans = {true, false})
  void oneAbsentRowOfThousandsIsDeleted(boolean counts) {
    fillOrg(3000);
    s.defaults.put("deepReconcile", "off");
    s.load();
    if (!counts) {
      accounts.with(Quirk.NO_COUNT);
    }
    accounts.setVisible(ids.get(1500), false);
    s.org.limitPages(50);
    s.passDays(1);

    List<Result> runs = syncUntilDone(25, 6);

    runs.get(runs.size() - 1).changes(deleted(1));
    assertThat(s.db.count("{sf_account}")).isEqualTo(2999);
  }

  @Test
  void manyAbsentRowsThatAreBackAreReadAFewAtATime() {
    fillOrg(80);
    s.load();
    ids.subList(0, 60).forEach(id -> accounts.setVisible(id, false));
    s.syncFinding("mass-delete", "--reconcile");
    ids.forEach(id -> accounts.setVisible(id, true));
    s.accept("Account", "mass-delete");
    s.org.limitPages(3);

    syncUntilDone(16, 8);

    s.assertMirrored(accounts);
  }
}
