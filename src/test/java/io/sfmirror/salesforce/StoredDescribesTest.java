package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A sync fetches a describe only when it may have changed. */
class StoredDescribesTest extends ScenarioTest {
  private OrgObject accounts;
  private OrgObject contacts;
  private String id;

  @BeforeEach
  void loadTwoObjects() {
    accounts = s.accounts("Secret__c:int");
    contacts = s.contacts();
    id = accounts.insert(Map.of("Name", "One", "Added__c", "7"));
    s.top.put("objects", "'*'");
    s.defaults.put("reconcile", "off");
    s.load();
  }

  private List<String> described() {
    return s.sent("describeSObjects").stream()
        .flatMap(
            request ->
                Pattern.compile("sObjectType[^>]*>(\\w+)<").matcher(request.body()).results())
        .map(match -> match.group(1))
        .toList();
  }

  @Test
  void anIdleRunAsksWithinItsProbesAndFetchesNone() {
    s.sync();
    assertThat(described()).isEmpty();
    assertThat(s.sent("composite")).hasSize(1);
    assertThat(s.sent("rest.describe"))
        .map(request -> request.headers().get("if-modified-since"))
        .containsExactly("Wed, 04 Mar 2026 09:59:00 GMT", "Wed, 04 Mar 2026 09:59:00 GMT");
  }

  @Test
  void aNewFieldArrivesInTheNextRunEvenIfItIsAddedInTheSecondOfADescribe() {
    s.sync("--reconcile");
    accounts.putField(Describes.field("Added__c:int"));
    s.passMinutes(5);
    s.sync().changes(updated(1));
    assertThat(described()).containsExactly("Account");
    assertThat(s.db.value("sf_account", "added__c", id)).isEqualTo("7");
    s.passMinutes(5);
    s.sync();
    assertThat(described()).isEmpty();
  }

  @Test
  void aNewObjectThatFailsItsSecondCheckIsNotDroppedSilently() {
    OrgObject leads = s.org.define(Describes.object("Lead", "00Q", "Name:string:9"));
    leads.putField(Describes.lookup("AccountId", "Account"));
    leads.putFormula("Customer__c", "Account.Name");
    s.top.put("objects", "[Account, Lead]");
    s.top.put("privacy", "{exclude: [Account.Secret__c]}");
    // Lead's protection depends on Account's describe, so it is checked again once that is new.
    accounts.putField(Describes.field("Added__c:int"));
    AtomicInteger samples = new AtomicInteger();
    s.refuse(
        request -> request.soql().contains("FROM Lead") && samples.incrementAndGet() > 1,
        "INVALID_TYPE_FOR_OPERATION",
        "No");

    s.run("sync", "--create-missing").fails(Exit.USAGE, "Lead");
  }

  @Test
  void aCycleOfRunSeesANewFieldToo() {
    s.before(
        nth(2, "getServerTimestamp"), () -> accounts.putField(Describes.field("Added__c:int")));
    s.run("run", "--every", "1ms", "--cycles", "2").exits(Exit.OK);
    assertThat(described()).containsExactly("Account");
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a day passes",
        "--reconcile",
        "--full",
        "another user",
        "another version",
        "the row is damaged",
        "no composite",
        "the clock goes back"
      })
  void aChangeThatMovesNoDateIsFoundWhen(String event) {
    accounts.changeDescribeSilently(() -> accounts.putField(Describes.field("Added__c:int")));
    s.sync();
    assertThat(s.db.columns("sf_account")).doesNotContain("added__c");
    switch (event) {
      case "a day passes" -> s.passHours(23);
      case "another user" ->
          s.editReplies(json -> json.replace("005000000000001AAA", "005000000000002AAA"));
      case "another version" -> s.salesforce.put("apiVersion", "60.0");
      case "the row is damaged" -> s.db.execute("UPDATE {sfmirror_describes} SET [state] = '{}'");
      case "no composite" -> s.refuse(every("composite"), "NOT_FOUND", "No such resource");
      case "the clock goes back" -> s.passHours(-2);
      default -> s.sync(event);
    }
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void aFieldThatIsHiddenSilentlyFailsOneQueryAndNoLaterOne() {
    accounts.changeDescribeSilently(() -> accounts.hideField("Secret__c"));
    accounts.update(id, Map.of("Name", "Edited"));
    s.syncFinding("stale-column").changes(updated(1));
    s.json("sync").hasProblem("stale-column", "no longer shows Secret__c");
    assertThat(s.queries(accounts, "queryAll"))
        .isNotEmpty()
        .noneMatch(soql -> soql.contains("Secret__c"));
  }

  @Test
  void aSkippedObjectIsNotDescribedAgainEitherUntilItChanges() {
    OrgObject links =
        s.org.define(Describes.object("Link", "06A")).with(OrgObject.Quirk.NEEDS_FILTER);
    OrgObject odd = s.org.define(Describes.bare("Odd", "a02", "Name:string:9"));
    s.load();
    assertThat(s.sync().object("Link").path("status").asText()).isEqualTo("skipped");
    assertThat(described()).as("without an Id there is no probe to ask in").containsExactly("Odd");

    links.without(OrgObject.Quirk.NEEDS_FILTER);
    odd.putField(Describes.field("Id:id"));
    s.insert(odd, 1);
    assertThat(s.sync("--create-missing").json().findValuesAsText("status")).containsOnly("ok");
    s.assertMirrored(odd);
  }

  @Test
  void anObjectThatLosesItsIdIsSkippedAtOnce() {
    contacts.hideField("Id");
    s.json("sync").exits(Exit.PARTIAL).hasProblem("hidden-object", "it has no Id field");
  }

  @Test
  void aHugeChangedDescribeDoesNotSpoilTheOthersAnswers() {
    accounts.putField(Describes.field("Added__c:int").put("inlineHelpText", "x".repeat(5 << 20)));
    s.sync();
    assertThat(described()).containsExactly("Account");
    assertThat(s.sent("queryAll")).noneMatch(request -> request.soql().contains("Contact"));
  }

  @Test
  void atTheApiReserveAnObjectWithAChangedDescribeDoesNotPassForSynced() {
    accounts.putField(Describes.field("Added__c:int"));
    s.leaveApiCalls(4);
    assertThat(s.json("sync").exits(Exit.POSTPONED).json().findValuesAsText("status"))
        .containsExactly("postponed", "ok");
  }

  @Test
  @Slow
  void aHundredObjectsOfFiveHundredFieldsFitTheHeap() throws Exception {
    String[] fields =
        IntStream.range(0, 500).mapToObj(i -> "Field" + i + "__c:string:80").toArray(String[]::new);
    IntStream.range(0, 100)
        .forEach(i -> s.org.define(Describes.object("Wide" + i + "__c", "a00", fields)));
    try (Child child = new Child(s.arguments("objects"))) {
      assertThat(child.finish()).isZero();
      assertThat(child.lines())
          .filteredOn(line -> line.matches("Wide.*SystemModstamp.*"))
          .hasSize(100);
    }
  }
}
