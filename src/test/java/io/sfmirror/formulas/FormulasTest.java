package io.sfmirror.formulas;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.support.Deals;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.ShortRuns;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Formulas follow their parents and the date, between two periodic refreshes. */
class FormulasTest extends ScenarioTest {
  private List<String> queriesOf(String object) {
    return s.requests.stream()
        .map(Request::soql)
        .filter(soql -> soql.contains("FROM " + object + " "))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[Opportunity]", "[Opportunity, Account]"})
  void oneRenamedAccountHasItsTenDealsRead(String objects) {
    Deals org = new Deals(s, 50, 10);
    s.top.put("objects", objects);
    s.load();
    org.renameAccount(7);

    s.sync().reads(10).changes(updated(10));
    assertThat(s.queries(org.deals, "queryAll")).singleElement(STRING).doesNotContain("Name");
    s.assertMirrored(org.deals);

    s.passMinutes(11);
    s.sync().changesNothing();
    assertThat(s.sync().reads(0).json().path("apiCalls").asInt()).as("an idle run").isEqualTo(4);
    assertThat(queriesOf("Account")).hasSize(1);
  }

  @Test
  void throughAnyDepthAndThroughOtherFormulas() {
    Deals org = new Deals(s, 3, 2);
    org.users.putField(Describes.lookup("ManagerId", "User"));
    List<String> managers = s.insert(org.users, 6);
    String report = org.userIds.get(0);
    for (String manager : managers) {
      org.users.update(report, Map.of("ManagerId", manager));
      report = manager;
    }
    org.users.putFormula("Third__c", "Manager.Manager.Manager.Name");
    org.accounts.putFormula("Boss__c", "Owner.Manager.Manager.Manager.Third__c");
    org.deals.putFormula("Hidden__c", "Account.Boss__c");
    org.deals.putFormula("Shown__c", "'To ' & Hidden__c");
    s.load();

    org.users.update(managers.get(5), Map.of("Name", "Renamed"));
    s.sync().reads(2).changes(updated(2));
    s.assertMirrored(org.deals);

    // A row on the way changes hands.
    s.load();
    org.accounts.update(org.accountIds.get(1), Map.of("OwnerId", org.userIds.get(0)));
    s.sync().changes(updated(2));
    s.assertMirrored(org.deals);
  }

  @Test
  void throughALookupToSeveralObjects() {
    Deals org = new Deals(s, 1, 3);
    OrgObject queues = s.org.define(Describes.object("Group", "00G", "Name:string:40"));
    org.deals.putField(Describes.lookup("OwnerId", "Group", "User"));
    org.deals.putFormula("Agent__c", "Owner:User.Name");
    org.deals.insert(Map.of("OwnerId", s.insert(queues, 1).get(0)));
    org.deals.insert(Map.of("OwnerId", org.userIds.get(0)));
    s.load();
    org.renameFirstUser();

    s.sync().reads(1).changes(updated(1));
    assertThat(queriesOf("Group")).isEmpty();
    s.assertMirrored(org.deals);
  }

  @Test
  void aParentIsAskedAboutOnceForAllItsChildren() {
    Deals org = new Deals(s, 2, 1);
    List<OrgObject> children = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      OrgObject child =
          s.org.define(Describes.object("Item" + i + "__c", "a0" + i, "AccountId:reference"));
      child.putFormula("Agent__c", "Account.Owner.Name");
      child.insert(Map.of("AccountId", org.accountIds.get(0)));
      children.add(child);
    }
    s.top.put("objects", "['*__c', Opportunity]");
    s.load();
    s.sync();
    assertThat(s.sent("composite")).as("eight objects and two parents").hasSize(2);
    assertThat(s.sent("describeSObjects")).isEmpty();
    assertThat(s.sent("queryAll")).isEmpty();

    org.renameFirstUser();
    s.sync();
    assertThat(queriesOf("User")).as("a count, and the Ids").hasSize(2);
    assertThat(queriesOf("Account")).as("a count, and the user's accounts").hasSize(2);
    children.forEach(s::assertMirrored);
  }

  @Test
  void aParentThatCommitsLateIsWaitedFor() {
    Deals org = new Deals(s, 2, 2);
    s.load();
    Org.Transaction slow = s.org.begin();
    s.load();
    s.load();
    slow.commit(() -> org.renameAccount(0));
    s.sync().changes(updated(2));
  }

  @Test
  void anUndeletedParentGetsItsChildrenBack() {
    Deals org = new Deals(s, 1, 1);
    s.load();
    org.accounts.delete(org.accountIds.get(0));
    s.load().changes(updated(1));
    org.accounts.undelete(org.accountIds.get(0));
    org.deals.changeSilently(
        org.deals.rows().get(0).get("Id"), Map.of("AccountId", org.accountIds.get(0)));
    s.sync().changes(updated(1));
    s.assertMirrored(org.deals);
  }

  @Test
  void aResumedLoadCatchesUpWithItsParents() {
    Deals org = new Deals(s, 1, 8);
    s.defaults.putAll(Map.of("largeExtract", "4", "api", "soap"));
    s.overrideDialect("commit.rows=1");
    s.org.limitPages(3);
    s.passHours(1);
    s.refuse(every("queryMore"), "SERVER_UNAVAILABLE", "Down");
    assertThat(s.json("sync", "--create-missing").exits(Exit.PARTIAL).number("inserted"))
        .isPositive();
    s.endFault();
    org.renameAccount(0);
    s.passHours(1);

    s.sync();
    s.assertMirrored(org.deals);
  }

  @Test
  void anEditToAFormulaReachesThoseThatUseIt() {
    Deals org = new Deals(s, 2, 1);
    org.accounts.putFormula("Tier__c", "'Gold'");
    org.deals.putFormula("Tier__c", "Account.Tier__c");
    org.deals.putFormula("Label__c", "Customer__c & '!'");
    s.load();

    org.accounts.putFormula("Tier__c", "Owner.Name");
    s.load().changes(updated(2));
    org.renameFirstUser();
    s.load().reads(1).changes(updated(1));
    org.deals.putFormula("Customer__c", "'Nobody'");
    s.load();
    s.assertMirrored(org.deals);
    s.sync().reads(0);
  }

  @Test
  void todayIsReadAgainAfterTheUsersMidnight() {
    Deals org = new Deals(s, 1, 2);
    org.accounts.putFormula("Day__c", "TODAY()");
    org.deals.putFormula("Day__c", "Account.Day__c");
    // The load is at 10:00 UTC, which is 19:00 there.
    s.org.moveUserTo(ZoneId.of("Asia/Tokyo"));
    s.load();

    s.passMinutes(3 * 60 + 59);
    s.sync().reads(0);
    assertThat(s.sent("getUserInfo")).isEmpty();
    s.passMinutes(1);
    s.sync().changes(updated(2));
    s.assertMirrored(org.deals);

    s.passMinutes(23 * 60 + 59);
    s.sync();
    assertThat(s.sent("queryAll")).as("the reconcile has moved to midnight too").isEmpty();
  }

  @Test
  void tooManyChildrenAreLeftToOneRefresh() {
    Deals org = new Deals(s, 2, 2);
    s.load();
    org.renameAccount(0);
    s.passMinutes(1);
    s.on(
        request -> request.soql().contains(org.accountIds.get(0)),
        (request, normal) ->
            normal
                .get()
                .edited(
                    xml ->
                        xml.replaceAll("<records.*</records>", "")
                            .replace("<size>2<", "<size>50001<")
                            .replace("<size>4<", "<size>50003<")));

    s.sync().changes(updated(2));
    assertThat(s.queries(org.deals, "queryAll")).anyMatch(soql -> soql.contains("ORDER BY Id"));

    // The first account is still in the window.
    s.passMinutes(1);
    org.renameAccount(1);
    s.sync().changes(updated(2));
    s.assertReadOnlyChanges(org.deals);
    s.assertMirrored(org.deals);
  }

  @Test
  void soAreTooManyParents() {
    Deals org = new Deals(s, 2, 2);
    s.load();
    org.renameAccount(0);
    s.on(
        request -> request.soql().contains("FROM Account"),
        (request, normal) ->
            normal
                .get()
                .edited(
                    text ->
                        text.replace("\"totalSize\":1", "\"totalSize\":20001")
                            .replace("<size>1<", "<size>20001<")));

    s.sync().changes(updated(2));
    assertThat(s.queries(org.deals, "queryAll")).singleElement(STRING).contains("ORDER BY Id");

    // A parent that keeps changing causes one refresh an hour.
    s.passMinutes(30);
    org.renameAccount(1);
    s.on(
        request -> request.soql().contains("FROM Account"),
        (request, normal) ->
            normal.get().edited(text -> text.replaceAll("(\"totalSize\":|<size>)\\d+", "$120001")));
    assertThat(s.sync().changesNothing().warnings()).contains("an hour after");
    s.passMinutes(30);
    s.sync().changes(updated(2));
  }

  @ParameterizedTest
  @CsvSource({
    "FROM Account, SERVER_UNAVAILABLE, 5",
    "AccountId IN, SERVER_UNAVAILABLE, 5",
    "AccountId IN, REQUEST_LIMIT_EXCEEDED, 7"
  })
  void aFaultOnTheWayHoldsUpNoChangeAndLosesNone(String query, String code, int exit) {
    Deals org = new Deals(s, 2, 2);
    s.load();
    org.renameAccount(0);
    org.deals.insert(Map.of());
    s.passHours(1);
    s.refuse(request -> request.soql().contains(query), code, "Injected");

    assertThat(s.json("sync").exits(exit).changes(inserted(1)).err())
        .contains("may be outdated", code);
    s.endFault();
    s.passHours(1);
    s.sync().changes(updated(2));
  }

  @Test
  void childrenThatLeaveNoCallForAnOutdatedRowGiveWayToARefresh() {
    Deals org = new Deals(s, 1, 60);
    s.defaults.put("history", "true");
    s.load();
    // A version needs the whole row, if the table's has another stamp.
    s.db.execute("UPDATE {sf_opportunity} SET [systemmodstamp] = '2026-03-01 00:00:00'");
    org.renameAccount(0);
    s.passHours(1);
    s.org.limitPages(3);

    new ShortRuns(s, 18).untilDone(10);

    s.assertMirrored(org.deals);
  }

  @Test
  void aParentThatCannotBeReadIsLeftToThePeriodicRefresh() {
    Deals org = new Deals(s, 1, 2);
    org.accounts.refuseQueries("INSUFFICIENT_ACCESS", "No");
    s.load();
    org.renameAccount(0);
    assertThat(s.sync().changesNothing().warnings())
        .contains("Formulas that read Account wait", "INSUFFICIENT_ACCESS");
    s.passDays(1);
    s.sync().changes(updated(2));
  }

  @Test
  void formulaRefreshOffTurnsItAllOff() {
    Deals org = new Deals(s, 1, 2);
    org.deals.putFormula("Day__c", "TODAY()");
    s.defaults.putAll(Map.of("formulaRefresh", "off", "reconcile", "off"));
    s.load();
    org.renameAccount(0);
    s.passDays(1);

    s.sync().reads(0);
    assertThat(s.requests).noneMatch(request -> request.body().contains("Account"));
    assertThat(s.sent("getUserInfo")).isEmpty();
  }

  @Test
  void checkCountsTheAddedCallsAndADryRunNamesTheRead() {
    Deals org = new Deals(s, 1, 1);
    org.deals.putFormula("Agent__c", "Account.Owner.Name");
    IntStream.range(0, 4)
        .forEach(i -> s.org.define(Describes.object("Item" + i + "__c", "a0" + i)));
    s.top.put("objects", "[Opportunity, '*__c']");
    s.load();
    assertThat(s.run("sync", "--dry-run").exits(Exit.OK).out())
        .contains("children of changed parents");

    JsonNode following = s.json("check", "--every", "1h").json().path("dailyApiCalls");
    s.defaults.put("formulaRefresh", "off");
    JsonNode off = s.json("check", "--every", "1h").json().path("dailyApiCalls");

    assertThat(following.path("idle").asInt() - off.path("idle").asInt())
        .as("a second probe call an hour, and the parents' describes")
        .isEqualTo(24 + 1);
    assertThat(following.path("busy").asInt() - off.path("busy").asInt())
        .as("and an hour: the Ids of two parents, and the children along two lookups")
        .isEqualTo(24 + 1 + 24 * 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FROM Account", "AccountId IN"})
  void aRefusalThatComesOnceLosesNothing(String query) {
    Deals org = new Deals(s, 2, 2);
    s.load();
    org.renameAccount(0);
    s.passHours(1);
    Predicate<Request> reads = request -> request.soql().contains(query);
    s.refuse(reads.and(first("queryAll")), "INSUFFICIENT_ACCESS", "Once");
    s.sync().changes(updated(2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShortReadOfParentsOrChildrenIsMadeUpFor(boolean ofParents) {
    Deals org = new Deals(s, 1, 1);
    OrgObject withholding = ofParents ? org.accounts : org.deals;
    String id = withholding.rows().get(0).get("Id");
    s.load();
    org.renameAccount(0);
    withholding.setDeliverable(id, false);
    s.passHours(1);
    // Without the parent's Id, a refresh of all rows takes the place of following it.
    Result result = ofParents ? s.sync() : s.syncFinding("short-read");
    result.changes(updated(ofParents ? 1 : 0));
    withholding.setDeliverable(id, true);
    s.passHours(1);
    s.sync().changes(updated(ofParents ? 0 : 1));
    s.assertMirrored(org.deals);
  }

  @Test
  void aParentWithoutADescribeIsNamedAndCaughtUpWithOnceItHasOne() {
    Deals org = new Deals(s, 1, 1);
    s.refuse(
        every("describeSObjects").and(request -> request.body().contains("Account")),
        "UNKNOWN_EXCEPTION",
        "Injected");
    s.load();
    org.renameAccount(0);
    assertThat(s.load().changesNothing().err()).contains("do not follow Account");
    s.endFault();
    s.sync().changes(updated(1));
  }
}
