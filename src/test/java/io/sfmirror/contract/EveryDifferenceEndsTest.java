package io.sfmirror.contract;

import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.support.Backup;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.People;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Differences that no stamp shows, and restored backups. */
class EveryDifferenceEndsTest extends ContractTest {
  @ParameterizedTest(name = "synced together: {0}")
  @ValueSource(booleans = {true, false})
  void theLookupsToADeletedParentAreCleared(boolean together) {
    OrgObject accounts = s.accounts();
    List<String> parents = s.insert(accounts, 3);
    OrgObject contacts = s.contacts().with(Quirk.SILENTLY_CLEARED_LOOKUPS);
    contacts.putField(Describes.lookup("AccountId", "Account"));
    parents.forEach(parent -> contacts.insert(Map.of("AccountId", parent)));
    s.top.put("objects", "[Contact, Account]");
    s.load();

    accounts.delete(parents.get(0));
    accounts.hardDelete(parents.get(1));
    s.passHours(1);
    if (!together) {
      s.sync("--objects", "Account");
      s.passHours(1);
    }
    (together ? s.sync() : s.sync("--objects", "Contact")).changes(updated(2));

    s.assertReadOnlyChanges(contacts);
    assertThat(s.db.count("{sf_contact} WHERE [accountid] IS NULL")).isEqualTo(2);
    s.assertMirrored(contacts);
  }

  @Test
  void theyAreClearedAfterAPauseThatTheDeleteLogDoesNotSpan() {
    OrgObject accounts = s.accounts();
    String parent = s.insert(accounts, 2).get(0);
    OrgObject contacts = s.contacts().with(Quirk.SILENTLY_CLEARED_LOOKUPS);
    contacts.putField(Describes.lookup("AccountId", "Account"));
    contacts.insert(Map.of("AccountId", parent));
    s.top.put("objects", "[Contact, Account]");
    s.defaults.put("deepReconcile", "off");
    s.load();
    accounts.hardDelete(parent);
    s.passDays(20);

    s.sync().changes(updated(1));
    s.assertMirrored(contacts);
  }

  @Test
  void aFileThatHasGoneMissingIsFetchedAgainAtTheEndOfARound() throws IOException {
    FilesOnDisk files = new FilesOnDisk(s);
    String id = files.upload(2).get(0);
    s.load();
    Files.delete(files.directory.resolve(files.pathOf(id)));
    s.passDays(1);

    s.sync();
    assertThat(files.downloaded()).containsExactly(id);
    files.assertHas(2);
  }

  @Test
  void aTableThatFitsOneCallIsComparedWholeByEachReconcile() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 5);
    s.load();
    accounts.changeSilently(ids.get(4), Map.of("Name", "Changed silently"));
    s.db.execute(
        "UPDATE {sf_account} SET [name] = 'Changed by hand' WHERE [id] = '" + ids.get(0) + "'");
    s.passDays(1);

    s.sync().changes(updated(2));
    assertThat(s.queries(accounts, "queryAll")).hasSize(1);
    s.assertMirrored(accounts);
  }

  @Test
  void eachRowOfALargerTableIsComparedOnceInDeepReconcile() {
    // With two long texts, a call has no more than 200 rows.
    OrgObject accounts = s.accounts("Notes__c:textarea:1000", "Terms__c:textarea:1000");
    List<String> ids = s.insert(accounts, 240);
    s.defaults.put("deepReconcile", "3d");
    s.passHours(1);
    s.sync("--create-missing");
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Name", "Changed silently")));

    for (int day = 1; day <= 3; day++) {
      s.passDays(1);
      s.sync().changes(updated(80));
    }
    s.assertMirrored(accounts);
  }

  @Test
  void aRestoredTableGetsItsBackfillsAndItsProtectionAgain() {
    People people = new People(s, 3);
    s.defaults.put("reconcile", "off");
    s.load();
    Backup backup = new Backup(s.db, "sf_contact");
    people.contacts.putField(Describes.field("Added__c:int"));
    people.ids.forEach(id -> people.contacts.changeSilently(id, Map.of("Added__c", "7")));
    people.protect("Contact.SSN__c", "'type:email'");
    s.load();

    backup.restore();
    assertThat(s.sync().warnings()).contains("as after a restore");

    assertThat(s.db.column("SELECT [added__c] FROM {sf_contact}")).containsExactly("7", "7", "7");
    assertThat(s.db.everything()).doesNotContain("private.example", "987-65-");
    people.assertEmailsHashedWith(People.KEY);
    assertThat(s.sync().warnings()).isEqualTo("[]");
  }

  @Test
  void restoredVersionsCatchUpAndGetTheirProtectionAgain() {
    People people = new People(s, 3);
    s.defaults.put("history", "true");
    s.load();
    Backup backup = new Backup(s.db, "sf_contact_versions");
    people.contacts.update(people.ids.get(0), Map.of("Name", "Edited"));
    people.contacts.hardDelete(people.ids.get(1));
    people.protect("Contact.SSN__c", "'type:email'");
    s.load();
    s.json("erase", "Contact", people.ids.get(2)).exits(Exit.OK);

    backup.restore();
    s.sync();

    VersionsOf versions = new VersionsOf(s, "sf_contact");
    versions.assertSound();
    assertThat(versions.values(people.ids.get(0), "name")).containsExactly("Person 0", "Edited");
    assertThat(s.db.everything()).doesNotContain("private.example", "987-65-", "Person 2");
  }

  @Test
  void versionsThatAreRestoredWhileTheKeyIsMissingAreHashedOnceItIsBack() {
    People people = new People(s, 1);
    s.defaults.put("history", "true");
    s.load();
    Backup backup = new Backup(s.db, "sf_contact", "sf_contact_versions");
    people.protect("", "'type:email'");
    s.load();

    backup.restore();
    String rules = s.top.remove("privacy");
    s.syncFinding("lifted-protection");
    s.top.put("privacy", rules);
    s.sync();
    assertThat(s.db.everything()).doesNotContain("private.example");
  }

  @Test
  void aLostCheckpointAddsNoVersion() {
    People people = new People(s, 3);
    s.defaults.put("history", "true");
    people.protectAll();
    s.load();
    people.contacts.update(people.ids.get(0), Map.of("Name", "Edited"));
    s.load();
    VersionsOf versions = new VersionsOf(s, "sf_contact");
    List<VersionsOf.Version> before = versions.all("email");

    s.db.execute("DELETE FROM {sfmirror_checkpoints}");
    s.load();
    s.load();

    assertThat(versions.all("email")).hasSize(4).isEqualTo(before);
    versions.assertSound();
  }

  /** Leaves three files, of which the database knows one. Returns the Ids of the other two. */
  private List<String> restoreToBeforeTwoFiles(FilesOnDisk files) {
    files.upload(1);
    s.load();
    Backup backup = new Backup(s.db, "sf_contentversion", "sfmirror_files", "sfmirror_checkpoints");
    List<String> later = files.upload(2);
    s.load();
    later.forEach(files.org.versions::hardDelete);
    backup.restore();
    return later;
  }

  @Test
  void filesThatNothingPointsToAreFoundAndOnlyAnErasureRemovesOneAtOnce() {
    FilesOnDisk files = new FilesOnDisk(s);
    List<String> orphans = restoreToBeforeTwoFiles(files);
    s.passDays(1);
    s.json("sync").exits(Exit.PARTIAL).hasProblem("orphan-files", "2 files", orphans.get(0));
    assertThat(files.all()).hasSize(3);

    s.json("erase", "ContentVersion", orphans.get(0)).exits(Exit.OK);
    assertThat(files.all()).hasSize(2).noneMatch(path -> path.contains(orphans.get(0)));

    s.accept("ContentVersion", "orphan-files");
    s.sync();
    files.assertHas(1);
  }

  @Test
  void aPrivacyRuleReachesFilesThatNothingPointsTo() {
    FilesOnDisk files = new FilesOnDisk(s);
    restoreToBeforeTwoFiles(files);
    s.top.put("privacy", "{exclude: [ContentVersion.VersionData]}");
    s.sync();
    assertThat(files.all()).isEmpty();
  }

  @Test
  void aVersionNeverBeginsLaterThanItWasSeen() {
    OrgObject accounts = s.accounts();
    String id = s.insert(accounts, 2).get(0);
    s.defaults.put("history", "true");
    s.load();
    accounts.changeSilently(
        id, Map.of("Name", "Ahead", "SystemModstamp", "2027-03-04T09:00:00.000Z"));
    s.load();
    Instant between = s.org.now().minusSeconds(1);
    accounts.update(id, Map.of("Name", "Edited"));
    s.load();

    VersionsOf versions = new VersionsOf(s, "sf_account");
    assertThat(
            Stream.of(between, s.org.now())
                .flatMap(
                    time ->
                        versions.of(id, "name").stream().filter(version -> version.covers(time)))
                .map(VersionsOf.Version::value))
        .containsExactly("Ahead", "Edited");
    versions.assertSound();
  }
}
