package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Backup;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.People;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A change that a slip would explain, and that destroys or exposes data, waits until it is
 * accepted.
 */
class HoldsTest extends ContractTest {
  @Test
  void aMistypedFilterDeletesNoRowAndNoFile() {
    FilesOnDisk files = new FilesOnDisk(s);
    List<String> ids = files.upload(4);
    ids.forEach(id -> files.org.versions.update(id, Map.of("Title", "Completed")));
    s.load();

    s.defaults.put("where", "Title = 'Complete'");
    s.syncFinding("new-filter").changesNothing().hasProblem("new-filter", "4 of the 4 rows");
    // Neither a change of a row nor a whole read gets around the hold.
    files.org.versions.update(ids.get(0), Map.of("Title", "Completed"));
    s.passDays(1);
    s.syncFinding("new-filter").changesNothing();
    s.syncFinding("new-filter", "--full").changesNothing();
    s.json("verify", "--repair").exits(Exit.DIFFERENT);
    files.assertHas(4);

    s.defaults.put("where", "Title = 'Completed'");
    s.sync().changes(updated(1));
    files.assertHas(4);
  }

  @Test
  void anAcceptedFilterGoesAheadAndAnotherIsHeldAgain() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 20);
    s.load();
    s.account("where: Name != 'Row 0' AND Name != 'Row 1'");
    s.sync().changes(deleted(2));

    s.account("where: Name LIKE 'Row 1_'");
    accounts.update(ids.get(10), Map.of("Name", "Row 1x"));
    accounts.hardDelete(ids.get(11));
    s.passHours(1);
    s.syncFinding("new-filter").changes(updated(1), deleted(1));
    s.accept("Account", "new-filter");
    s.account("where: Name = 'Nobody'");
    s.syncFinding("new-filter").changesNothing();

    s.accept("Account", "new-filter");
    s.sync().changes(deleted(17));
  }

  @ParameterizedTest(name = "{0} of {1}")
  @CsvSource({"850, 1000", "29, 30"})
  void rowsThatBecomeInvisibleAreKeptUntilThatIsAccepted(int hidden, int total) {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, total);
    s.load();
    ids.subList(0, hidden).forEach(id -> accounts.setVisible(id, false));
    accounts.update(ids.get(total - 1), Map.of("Name", "Edited"));
    s.passDays(1);

    s.syncFinding("mass-delete").changes(updated(1)).hasProblem("mass-delete", hidden + " of ");
    s.json("status", "--strict").exits(Exit.PARTIAL);
    s.accept("Account", "mass-delete");
    s.sync().changes(deleted(hidden));
    s.assertMirrored(accounts);
  }

  @Test
  void aHoldOnDeletesEndsWhenTheRowsAreBackAndItsAcceptanceCoversNoOthers() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 60);
    s.load();
    ids.subList(0, 20).forEach(id -> accounts.setVisible(id, false));
    s.syncFinding("mass-delete", "--reconcile");
    ids.forEach(id -> accounts.setVisible(id, true));
    s.passHours(2);
    s.sync().changesNothing();

    ids.subList(0, 20).forEach(id -> accounts.setVisible(id, false));
    s.syncFinding("mass-delete", "--reconcile");
    s.accept("Account", "mass-delete");
    ids.subList(20, 50).forEach(id -> accounts.setVisible(id, false));
    s.syncFinding("mass-delete", "--reconcile");
    assertThat(s.db.ids("sf_account")).containsAll(ids.subList(20, 60));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a long pause", "a lost checkpoint", "a restore"})
  void aLaterGapInTheDeleteLogDoesNotReleaseThem(String gap) {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 30);
    s.load();
    Backup backup = new Backup(s.db, "sf_account");
    ids.subList(0, 25).forEach(id -> accounts.setVisible(id, false));
    accounts.update(ids.get(29), Map.of("Name", "Edited"));
    s.syncFinding("mass-delete", "--reconcile");

    switch (gap) {
      case "a long pause" -> s.passDays(16);
      case "a restore" -> backup.restore();
      default -> s.db.execute("DELETE FROM {sfmirror_checkpoints}");
    }
    s.syncFinding("mass-delete");
    assertThat(s.db.count("{sf_account}")).isEqualTo(30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"accept", "--allow-mass-delete", "remove"})
  void rowsThatWereKeptByIgnoringDeletesStayWhenThatKeyIsLost(String decision) {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.defaults.put("deletes", "ignore");
    s.load();
    accounts.hardDelete(ids.get(0));
    s.load();

    s.defaults.remove("deletes");
    s.syncFinding("kept-rows").changesNothing();
    s.syncFinding("kept-rows", "--full").changesNothing();

    switch (decision) {
      case "accept" -> s.accept("Account", "kept-rows");
      case "remove" -> s.defaults.put("deletes", "remove");
      default -> s.sync(decision);
    }
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void withoutALogOrWithMassDeleteAllowedTheyGoAtOnce() {
    List<OrgObject> objects = List.of(s.accounts(), s.sharesWithoutDeleteLog());
    objects.forEach(object -> s.insert(object, 30));
    s.top.put("objects", "[{name: Account, massDelete: allow}, AccountShare]");
    s.load();
    objects.forEach(
        object ->
            object.rows().subList(0, 29).forEach(row -> object.setVisible(row.get("Id"), false)));
    s.passDays(1);
    s.sync();
    objects.forEach(s::assertMirrored);
  }

  @ParameterizedTest
  @CsvSource({"accept, 2", "--allow-mass-delete, 2", "flag, 4"})
  void aTakeoverKeepsTheDeletedRowsOfTheOtherTool(String decision, int rowsLeft) {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    accounts.delete(ids.get(0));
    accounts.hardDelete(ids.get(1));
    s.db.createSchema();
    s.db.execute(
        "CREATE TABLE {sf_account} ([id] VARCHAR(18) PRIMARY KEY, [isdeleted] BOOLEAN)",
        "INSERT INTO {sf_account} VALUES ('%s', TRUE), ('%s', TRUE), ('%s', FALSE)"
            .formatted(ids.toArray()));
    s.passHours(1);

    s.json("sync").exits(Exit.PARTIAL).hasProblem("kept-rows", "2 rows", "'deletes: flag'");
    s.insert(accounts, 1);
    s.passDays(1);
    s.syncFinding("kept-rows", "--full").changes(inserted(1));
    assertThat(s.db.ids("sf_account")).containsAll(ids);

    switch (decision) {
      case "accept" -> s.accept("Account", "kept-rows");
      case "flag" -> s.defaults.put("deletes", "flag");
      default -> s.sync(decision);
    }
    s.sync();
    assertThat(s.db.count("{sf_account}")).isEqualTo(rowsLeft);
    s.assertMirrored(accounts);
  }

  private People hashedWithHistory() {
    People people = new People(s, 2);
    s.defaults.put("history", "true");
    people.protect("Contact.SSN__c", "'type:email'");
    s.load();
    people.contacts.update(people.ids.get(0), Map.of("Name", "Edited"));
    s.load();
    return people;
  }

  private List<List<String>> rowsAndVersions() {
    return Stream.of(
            "SELECT * FROM {sf_contact} ORDER BY [id]",
            "SELECT * FROM {sf_contact_versions} ORDER BY [id], [_valid_from]")
        .flatMap(sql -> s.db.rows(sql).stream())
        .toList();
  }

  @Test
  void anotherHashKeyWritesNothingToTheTable() {
    People people = hashedWithHistory();
    OrgObject accounts = s.accounts();
    s.insert(accounts, 1);
    List<List<String>> before = rowsAndVersions();
    people.contacts.update(people.ids.get(1), Map.of("Name", "Edited"));
    s.write("secrets/hash-key", "the key of the test environment");

    s.top.put("objects", "[{name: Contact, enabled: false}]");
    assertThat(s.sync().err()).contains("new-hash-key");
    s.top.put("objects", "[Contact, Account]");
    s.syncFinding("new-hash-key", "--create-missing");
    s.json("verify", "--deep", "--repair").exits(Exit.DIFFERENT);
    assertThat(rowsAndVersions()).isEqualTo(before);
    s.assertMirrored(accounts);

    s.write("secrets/hash-key", People.KEY);
    s.sync().changes(updated(1));
    people.assertEmailsHashedWith(People.KEY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"an earlier config", "a config with the key alone", "a new type"})
  void aColumnStaysProtectedUntilItsLiftingIsAccepted(String slip) {
    People people = hashedWithHistory();
    switch (slip) {
      case "an earlier config" -> s.top.remove("privacy");
      case "a new type" -> people.contacts.putField(Describes.field("Email:string:80"));
      default -> people.protect("Contact.Due__c", "Contact.Salary__c");
    }
    people.contacts.update(people.ids.get(1), Map.of("Name", "Edited"));
    s.passDays(1);

    s.syncFinding("lifted-protection").hasProblem("lifted-protection", "Email");
    s.syncFinding("lifted-protection", "--full");
    assertThat(s.db.value("sf_contact", "name", people.ids.get(1))).isEqualTo("Edited");
    assertThat(s.db.everything()).doesNotContain("private.example", "987-65-");
    people.assertEmailsHashedWith(People.KEY);

    s.accept("Contact", "lifted-protection");
    s.sync();
    assertThat(s.db.value("sf_contact", "email", people.ids.get(0))).isEqualTo(People.email(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"new-hash-key", "lifted-protection"})
  void aLostCheckpointReleasesNoHoldOnPrivacy(String kind) {
    hashedWithHistory();
    s.top.put("objects", "['Con*']");
    if (kind.equals("new-hash-key")) {
      s.write("secrets/hash-key", "the key of the test environment");
    } else {
      s.top.remove("privacy");
    }
    s.syncFinding(kind);
    List<List<String>> before = rowsAndVersions();

    s.db.execute("DELETE FROM {sfmirror_checkpoints}");
    s.syncFinding(kind);
    assertThat(rowsAndVersions()).isEqualTo(before);

    s.accept("Contact", kind);
    s.sync();
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void aSecondDatabaseIsRefusedTheFolderOfTheFirst() {
    FilesOnDisk files = new FilesOnDisk(s);
    List<String> ids = files.upload(3);
    s.load();

    Map<String, String> first = Map.copyOf(s.target);
    s.target.keySet().retainAll(Set.of("schema"));
    s.target.put("url", "jdbc:duckdb:" + folder.resolve("second.duckdb"));
    s.json("sync", "--create-missing").exits(Exit.PARTIAL).hasProblem("unusable-folder", "blobs");
    s.run("accept", "ContentVersion").fails(Exit.PARTIAL, "cannot be accepted");
    s.json("erase", "ContentVersion", ids.get(0)).exits(Exit.OK);
    s.defaults.put("where", "Title = 'None'");
    s.syncFinding("unusable-folder", "--allow-mass-delete");

    s.defaults.remove("where");
    s.target.putAll(first);
    s.sync();
    files.assertHas(3);
  }
}
