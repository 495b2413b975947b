package io.sfmirror.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.ShortRuns;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Few API calls, for work that spans objects or that only DuckDB's rare commits would lose. */
class FewCallsForManyObjectsTest extends ScenarioTest {
  @Test
  void theProbesLeaveCallsForTheChangesOfEachObjectInTurn() {
    List<OrgObject> objects =
        IntStream.range(10, 40)
            .mapToObj(i -> s.org.define(Describes.object("Item" + i, "a" + i, "Name:string:9")))
            .toList();
    s.top.put("objects", "['Item*']");
    s.load();
    OrgObject last = objects.get(objects.size() - 1);
    s.insert(last, 1);

    // Six of the nine calls would be probes, and three are what every run needs.
    for (int run = 0; run < 3; run++) {
      new ShortRuns(s, 9).once();
    }

    s.assertMirrored(last);
  }

  @Test
  void aDirectLoadKeepsItsPagesAlthoughNoCommitWasDue() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 60);
    s.defaults.putAll(Map.of("largeExtract", "10", "api", "soap"));
    s.init();
    s.passHours(1);
    s.org.limitPages(4);

    new ShortRuns(s, 12).untilDone(4);

    s.assertMirrored(accounts);
  }

  @Test
  void theFormulasOfManyChildrenAreRefreshed() {
    OrgObject partners = s.org.define(Describes.object("Partner", "a01", "Title:string:9"));
    String partner = partners.insert(Map.of("Title", "Old"));
    OrgObject accounts = s.accounts("PartnerId:reference");
    accounts.putFormula("Label__c", "Partner.Title");
    IntStream.range(0, 60).forEach(i -> accounts.insert(Map.of("PartnerId", partner)));
    s.load();
    s.org.limitPages(4);
    partners.update(partner, Map.of("Title", "New"));
    s.passHours(1);

    new ShortRuns(s, 14).untilDone(6);

    s.assertMirrored(accounts);
  }

  @Test
  void theManyChildrenOfADeletedParentAreReadAgain() {
    OrgObject accounts = s.accounts();
    String account = accounts.insert(Map.of());
    OrgObject contacts = s.contacts().with(Quirk.SILENTLY_CLEARED_LOOKUPS);
    contacts.putField(Describes.field("AccountId:reference"));
    IntStream.range(0, 60).forEach(i -> contacts.insert(Map.of("AccountId", account)));
    s.top.put("objects", "[Account, Contact]");
    s.load();
    s.org.limitPages(4);
    accounts.delete(account);
    s.passHours(1);

    new ShortRuns(s, 14).untilDone(4);

    s.assertMirrored(contacts);
  }

  @Test
  void manyRejectedRowsDoNotHoldUpTheOthers() {
    OrgObject accounts = s.accounts("Since__c:date");
    IntStream.range(0, 60).forEach(i -> accounts.insert(Map.of("Since__c", "soon")));
    String good = accounts.insert(Map.of());
    s.passHours(1);
    s.syncFinding("rejected-rows", "--create-missing");
    s.org.limitPages(4);
    accounts.hardDelete(good);
    s.insert(accounts, 1);
    s.passHours(1);

    s.leaveApiCalls(12);
    assertThat(s.json("sync").exits(Exit.PARTIAL).hasProblem("rejected-rows").text("watermark"))
        .isEqualTo("2026-03-04T10:00:00Z");

    assertThat(s.db.ids("sf_account")).hasSize(1).doesNotContain(good);
  }

  @Test
  void aResumedLoadSeesThatAParentsFormulaHasChanged() {
    OrgObject partners = s.org.define(Describes.object("Partner", "a01", "Title:string:9"));
    partners.putFormula("Agent__c", "Title");
    String partner = partners.insert(Map.of("Title", "Ann"));
    OrgObject accounts = s.accounts("PartnerId:reference");
    accounts.putFormula("Label__c", "Partner.Agent__c");
    IntStream.range(0, 40).forEach(i -> accounts.insert(Map.of("PartnerId", partner)));
    s.defaults.putAll(Map.of("largeExtract", "10", "api", "soap"));
    s.init();
    s.passHours(1);
    s.org.limitPages(4);
    assertThat(new ShortRuns(s, 12).once().exits(Exit.POSTPONED).number("inserted")).isPositive();
    partners.putFormula("Agent__c", "'by ' & Title");

    s.leaveApiCalls(1000);
    s.sync();

    s.assertMirrored(accounts);
  }
}
