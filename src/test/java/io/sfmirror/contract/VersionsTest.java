package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.VersionsOf;
import io.sfmirror.support.VersionsOf.Version;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code history: true} keeps. */
class VersionsTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;
  private VersionsOf versions;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Amount:int");
    ids =
        IntStream.range(0, 4)
            .mapToObj(i -> accounts.insert(Map.of("Name", "Row " + i, "Amount", "5")))
            .toList();
    s.defaults.put("history", "true");
    versions = new VersionsOf(s, "sf_account");
  }

  /** Returns when the change was made. The sync comes ten minutes later. */
  private Instant syncAfter(Runnable change, String... options) {
    s.passHours(1);
    Instant made = s.org.now();
    change.run();
    s.passMinutes(10);
    s.sync(options);
    return made;
  }

  @ParameterizedTest
  @ValueSource(strings = {"remove", "flag"})
  void eachStateOfARowLastsFromItsStampToTheNext(String deletes) {
    s.defaults.putAll(Map.of("deletes", deletes, "where", "Amount > 2"));
    s.load();
    String id = ids.get(0);

    Instant renamed = syncAfter(() -> accounts.update(id, Map.of("Name", "ROW 0")));
    Instant deleted =
        syncAfter(
            () -> {
              accounts.delete(id);
              accounts.update(ids.get(1), Map.of("Amount", "1"));
              accounts.hardDelete(ids.get(2));
            });
    Instant seen = s.org.now();
    Instant undeleted = syncAfter(() -> accounts.undelete(id));
    s.sync();
    s.sync("--full");

    assertThat(versions.of(id, "name"))
        .containsExactly(
            new Version(id, "Row 0", Scenario.START, renamed, "changed"),
            new Version(id, "ROW 0", renamed, deleted, "deleted"),
            new Version(id, "ROW 0", undeleted, null, null));
    assertThat(versions.of(ids.get(1), "amount"))
        .containsExactly(new Version(ids.get(1), "5", Scenario.START, seen, "left filter"));
    assertThat(versions.of(ids.get(2), "amount"))
        .containsExactly(new Version(ids.get(2), "5", Scenario.START, seen, "deleted"));
    assertThat(versions.count()).isEqualTo(6);
    versions.assertSound();

    // A new filter and a row that is hidden both show only as absence.
    s.defaults.put("where", "Amount > 2 AND Name != 'Row 3'");
    syncAfter(() -> accounts.setVisible(id, false), "--allow-mass-delete");
    assertThat(versions.of(ids.get(3), "name"))
        .extracting(Version::reason)
        .containsExactly("left filter");
    assertThat(versions.of(id, "name")).last().extracting(Version::reason).isEqualTo("deleted");
  }

  @Test
  void editsWithinOneSecondEachGetAVersion() {
    s.load();
    String id = ids.get(0);
    Instant second = s.org.now();
    for (String name : List.of("First", "Second", "Third")) {
      accounts.update(id, Map.of("Name", name));
      s.sync();
    }
    s.passMinutes(5);
    accounts.changeSilently(id, Map.of("Name", "Unstamped"));
    s.sync("--full");

    assertThat(versions.values(id, "name"))
        .containsExactly("Row 0", "First", "Second", "Third", "Unstamped");
    assertThat(versions.of(id, "name"))
        .extracting(Version::from)
        .containsExactly(
            Scenario.START, second, second.plusMillis(1), second.plusMillis(2), s.org.now());
    versions.assertSound();
  }

  @Test
  void formulasAndNewColumnsGoIntoTheCurrentVersion() {
    accounts.putField(Describes.readOnlyField("Age__c:int").put("calculated", true));
    s.load();
    accounts.putField(Describes.field("Tier__c:string:5"));
    syncAfter(
        () ->
            ids.forEach(
                id -> accounts.changeSilently(id, Map.of("Age__c", "1", "Tier__c", "Gold"))),
        "--refresh-formulas");
    accounts.putField(Describes.field("Zone__c:string:5"));
    syncAfter(
        () ->
            ids.forEach(
                id -> accounts.changeSilently(id, Map.of("Age__c", "2", "Zone__c", "East"))),
        "--full");

    assertThat(versions.count()).isEqualTo(4);
    s.assertMirrored(accounts);
    versions.assertSound();

    s.defaults.put("historyOfFormulas", "true");
    syncAfter(
        () -> accounts.changeSilently(ids.get(0), Map.of("Age__c", "3")), "--refresh-formulas");
    assertThat(versions.values(ids.get(0), "age__c")).containsExactly("2", "3");
    assertThat(versions.count()).isEqualTo(5);
    versions.assertSound();
  }

  @Test
  void oldValuesOutlastAChangeOfType() {
    s.load();
    String id = ids.get(0);
    syncAfter(() -> accounts.update(id, Map.of("Name", "x".repeat(300), "Amount", "6.5")));
    accounts.putField(Describes.field("Amount:date"));
    syncAfter(
        () -> ids.forEach(each -> accounts.changeSilently(each, Map.of("Amount", "2026-01-02"))));
    syncAfter(() -> accounts.update(id, Map.of("Amount", "2026-01-03")));

    assertThat(s.db.type("sf_account_versions", "amount")).isEqualTo("date");
    assertThat(versions.values(id, "amount"))
        .containsExactly(null, null, "2026-01-02", "2026-01-03");
    assertThat(versions.values(id, "amount__former").subList(0, 2))
        .extracting(Double::valueOf)
        .containsExactly(5.0, 6.5);
    assertThat(new BigDecimal(versions.values(ids.get(1), "amount__former").get(0)))
        .as("the value that was current when the type changed")
        .isEqualByComparingTo("5");
    assertThat(versions.count()).isEqualTo(10);
    versions.assertSound();

    s.top.put("privacy", "{exclude: [Account.Amount]}");
    s.sync();
    assertThat(versions.values(id, "amount__former")).isNotEmpty().containsOnlyNulls();
  }

  @Test
  void aBackfillKeepsTheValuesThatChangedWhileAFieldWasLeftOut() {
    s.load();
    s.defaults.put("excludeFields", "Amount");
    s.syncFinding("stale-column");
    accounts.changeSilently(ids.get(0), Map.of("Amount", "7"));
    s.defaults.remove("excludeFields");
    syncAfter(() -> {});

    assertThat(versions.values(ids.get(0), "amount")).containsExactly("5", "7");
    assertThat(versions.count()).isEqualTo(5);
    versions.assertSound();
  }

  @Test
  void rulesReachTheVersionsOfATableThatWasDropped() {
    People people = new People(s, 2);
    s.load();
    s.top.put("objects", "[Account]");
    people.protectAll();
    assertThat(s.load().err()).contains("do not reach sf_contact, sf_contact_versions,");
    s.db.execute("DROP TABLE {sf_contact}");
    assertThat(s.sync().err()).contains("do not reach sf_contact_versions,");

    s.top.put("objects", "[Account, {name: Contact, enabled: false}]");
    s.sync();
    people.assertNoTraceIn(s.db.everything());

    s.top.put("objects", "[Contact]");
    s.sync("--create-missing");
    assertThat(new VersionsOf(s, "sf_contact").values(people.ids.get(0), "email"))
        .containsExactly(People.hash(People.KEY, People.email(0)));
  }

  @Test
  void itStartsFromTheCurrentRowsAndCatchesUpAfterAPause() {
    s.defaults.remove("history");
    s.load();
    assertThat(s.db.names()).doesNotContain("sf_account_versions");

    s.defaults.put("history", "true");
    syncAfter(() -> accounts.update(ids.get(0), Map.of("Name", "Edited")));
    assertThat(versions.values(ids.get(0), "name")).containsExactly("Row 0", "Edited");

    s.defaults.put("history", "false");
    assertThat(s.sync().warnings()).contains("sf_account_versions is no longer updated");
    Instant edited =
        syncAfter(
            () -> {
              accounts.update(ids.get(1), Map.of("Name", "While off"));
              accounts.delete(ids.get(2));
            });
    s.passHours(1);
    s.sync();
    assertThat(versions.count()).isEqualTo(5);

    s.defaults.put("history", "true");
    s.sync().reads(0);
    assertThat(versions.of(ids.get(1), "name"))
        .last()
        .isEqualTo(new Version(ids.get(1), "While off", edited, null, null));
    versions.assertSound();
  }

  @Test
  void aReloadKeepsHistoryAndAddsOnlyWhatChanged() {
    s.defaults.put("largeExtract", "2");
    s.init();
    s.load();
    assertThat(s.sent("bulk.create")).hasSize(1);
    assertThat(s.db.type("sf_account_versions", "id"))
        .as("or joins could not use the index")
        .isEqualTo(s.db.type("sf_account", "id"));
    versions.assertSound();

    s.init("--drop");
    accounts.putField(Describes.field("Tier__c:string:5"));
    syncAfter(
        () -> {
          ids.forEach(id -> accounts.changeSilently(id, Map.of("Tier__c", "Gold")));
          accounts.update(ids.get(0), Map.of("Name", "Edited"));
          accounts.hardDelete(ids.get(1));
        });
    assertThat(versions.count()).isEqualTo(5);
    versions.assertSound();

    s.init("--drop", "--drop-history");
    assertThat(versions.count()).isZero();
  }

  @Test
  void keepHistoryPrunesOnlyVersionsThatEndedLongAgo() {
    s.defaults.put("reconcile", "off");
    s.load();
    syncAfter(() -> accounts.update(ids.get(0), Map.of("Name", "Second")));
    s.passDays(5);
    syncAfter(() -> accounts.update(ids.get(0), Map.of("Name", "Third")));
    s.passDays(1);
    s.sync();
    assertThat(versions.count()).isEqualTo(6);

    s.defaults.put("keepHistory", "3d");
    s.syncFinding("shorter-history").hasProblem("shorter-history", "1 of 6 versions");
    assertThat(versions.count()).isEqualTo(6);
    s.accept("Account", "shorter-history");
    s.sync().reads(0);
    assertThat(versions.values(ids.get(0), "name")).containsExactly("Second", "Third");
    versions.assertSound();
  }

  @Test
  void verifyComparesTheCurrentVersionsAndARepairMendsThem() {
    s.load();
    s.json("verify").exits(Exit.OK);
    s.db.execute(
        "UPDATE {sf_account} SET [name] = 'Damaged' WHERE [id] = '" + ids.get(0) + "'",
        "DELETE FROM {sf_account_versions} WHERE [id] = '" + ids.get(1) + "'",
        "DELETE FROM {sf_account} WHERE [id] = '" + ids.get(2) + "'");
    accounts.hardDelete(ids.get(2));

    assertThat(s.json("verify").exits(Exit.DIFFERENT).findsNothing().number("versions"))
        .isEqualTo(3);
    s.json("verify", "--repair").exits(Exit.OK);

    assertThat(versions.values(ids.get(0), "name")).containsExactly("Row 0");
    versions.assertSound();
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void privacyRulesAndErasuresReachOldVersions() {
    People people = new People(s, 3);
    VersionsOf ofContacts = new VersionsOf(s, "sf_contact");
    String id = people.ids.get(0);
    s.load();
    // Only an old version has an SSN.
    syncAfter(
        () ->
            people.ids.forEach(
                each ->
                    people.contacts.update(each, Map.of("Email", People.email(7), "SSN__c", ""))));

    people.protectAll();
    s.sync();
    people.assertNoTraceIn(s.db.everything());
    s.init("--drop");
    s.sync();
    assertThat(ofContacts.values(id, "email"))
        .containsExactly(
            People.hash(People.KEY, People.email(0)), People.hash(People.KEY, People.email(7)));
    ofContacts.assertSound();

    s.defaults.put("history", "false");
    s.sync();
    s.json("erase", "Contact", id).exits(Exit.OK);
    assertThat(s.db.everything()).doesNotContain("Person 0");
    assertThat(ofContacts.count()).isEqualTo(4);
  }

  @Test
  void aWideObjectsVersionsAreOneView() {
    s.overrideDialect("row.columns=16");
    s.defaults.put("keepHistory", "2d");
    s.load();
    String id = ids.get(0);
    IntStream.range(0, 20)
        .forEach(i -> accounts.putField(Describes.field("Note" + i + "__c:string:9")));
    syncAfter(
        () -> ids.forEach(each -> accounts.changeSilently(each, Map.of("Note19__c", "Filled"))));
    assertThat(s.db.names()).contains("sf_account__part2", "sf_account_versions__part3");
    assertThat(versions.count()).isEqualTo(4);

    syncAfter(() -> accounts.changeSilently(id, Map.of("Note19__c", "Edited")), "--full");
    syncAfter(() -> accounts.update(ids.get(1), Map.of("Note19__c", "x".repeat(300))));
    assertThat(versions.values(id, "note19__c")).containsExactly("Filled", "Edited");
    versions.assertSound();
    s.json("verify").exits(Exit.OK);

    s.passDays(3);
    s.sync();
    s.json("erase", "Account", id).exits(Exit.OK);
    assertThat(s.db.count("{sf_account_versions__part3}")).isEqualTo(3);
    versions.assertSound();
  }

  @Test
  void aRuleReachesAFieldThatOnlyTheVersionsStillHave() {
    People people = new People(s, 2);
    s.load();
    people.contacts.hideField("SSN__c");
    people.contacts.hideField("Email");
    s.init("--drop");
    s.sync();

    people.protectAll();
    s.sync();

    people.assertNoTraceIn(s.db.everything());
  }
}
