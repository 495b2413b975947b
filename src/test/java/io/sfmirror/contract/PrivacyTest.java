package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.different;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Protected values reach no table and no output, and new rules reach what was copied before. */
class PrivacyTest extends ContractTest {
  private People people;
  private OrgObject contacts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    people = new People(s, 5);
    contacts = people.contacts;
    ids = people.ids;
  }

  private String stored(String column, int row) {
    return s.db.value("sf_contact", column, ids.get(row));
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void noTableAndNoOutputHasAProtectedValue(String api) {
    people.protectAll();
    // No other key can undo a rule.
    s.top.put(
        "objects",
        "[{name: Contact, fields: [Name, Email, SSN__c, Birthdate, Salary__c, Due__c]}]");
    s.defaults.putAll(Map.of("api", api, "largeExtract", "3", "deletes", "flag"));
    s.run("init", "--verbose").exits(Exit.OK);
    s.passHours(1);
    s.run("sync", "--verbose").exits(Exit.OK);
    s.passHours(1);
    contacts.update(ids.get(0), Map.of("Due__c", "soon"));
    contacts.update(ids.get(1), Map.of("Name", "Edited"));
    contacts.delete(ids.get(2));
    s.run("sync", "--verbose", "--keep-work-tables", "--log-json").exits(Exit.PARTIAL);

    assertThat(s.db.ids("sfmirror_rejects")).containsExactly(ids.get(0));
    assertThat(s.db.ids("sfw_contact")).isNotEmpty();
    people.assertNoTraceIn(s.db.everything());
    people.assertEmailsHashedWith(People.KEY);
    assertThat(stored("salary__c", 0)).isEqualTo(People.hash(People.KEY, "7654321.5"));
    assertThat(s.db.columns("sf_contact")).doesNotContain("ssn__c", "birthdate");

    contacts.update(ids.get(0), Map.of("Due__c", ""));
    s.sync();
    s.passHours(1);
    s.json("verify", "--deep", "--verbose").exits(Exit.OK).findsNothing();
    contacts.changeSilently(ids.get(3), Map.of("Email", People.email(9)));
    s.json("verify", "--deep").exits(Exit.DIFFERENT).finds(different(1));
    people.assertNoTraceIn(s.printed.toString());
    assertThat(s.printed.toString().lines().filter(line -> line.contains("SOQL: ")))
        .isNotEmpty()
        .noneMatch(line -> line.matches(".*(SSN|Birthdate).*"));
  }

  @Test
  void aNewRuleReachesLiveRowsFlaggedRowsRejectsAndWorkTables() {
    s.defaults.put("deletes", "flag");
    contacts.update(ids.get(3), Map.of("Salary__c", "7654321.5E2000"));
    s.load();
    contacts.update(ids.get(0), Map.of("Birthdate", "1961-07-99"));
    contacts.update(ids.get(1), Map.of("Due__c", "soon"));
    contacts.hardDelete(ids.get(2));
    contacts.update(ids.get(4), Map.of("Name", "Edited"));
    s.json("sync", "--keep-work-tables").exits(Exit.PARTIAL);
    assertThat(s.db.everything()).contains("1961-07-99", "7654321.5E2000");
    s.passHours(1);

    people.protectAll();
    assertThat(s.run("check").out()).contains("the next sync clears or hashes");
    Result run = s.json("sync").exits(Exit.PARTIAL);

    assertThat(run.warnings())
        .contains("cleared in: birthdate, ssn__c", "hashed in: email, salary__c");
    people.assertNoTraceIn(s.db.everything());
    people.assertEmailsHashedWith(People.KEY);
    assertThat(stored("salary__c", 2))
        .as("a row that Salesforce no longer has")
        .isEqualTo(People.hash(People.KEY, "7654321.52"));
    assertThat(s.db.ids("sfmirror_rejects")).containsExactly(ids.get(1));
    s.json("sync", "--reconcile").exits(Exit.PARTIAL).changesNothing();
    people.assertEmailsHashedWith(People.KEY);
  }

  @Test
  void aNewKeyReplacesEveryHashAndWithoutTheRuleThePlainValuesReturn() {
    s.defaults.put("deletes", "flag");
    people.protect("", "'type:email', Contact.Birthdate");
    s.load();
    contacts.delete(ids.get(0));
    contacts.hardDelete(ids.get(1));
    s.passHours(1);
    s.sync().changes(deleted(2));
    s.passHours(1);

    s.write("secrets/hash-key", "another key");
    s.syncFinding("new-hash-key");
    s.accept("Contact", "new-hash-key");
    s.sync();
    assertThat(stored("email", 0))
        .as("in the recycle bin")
        .isEqualTo(People.hash("another key", People.email(0)));
    assertThat(stored("email", 1)).as("gone for good").isNull();
    assertThat(stored("birthdate", 2)).isEqualTo(People.hash("another key", "1961-07-03"));

    s.top.remove("privacy");
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("lifted-protection", "Birthdate, Email");
    s.syncFinding("lifted-protection");
    s.accept("Contact", "lifted-protection");
    assertThat(s.run("check").out()).contains("copies plain values into: birthdate, email");
    assertThat(s.sync().warnings())
        .contains("plain values are copied into: birthdate, email")
        .doesNotContain("cleared");
    s.assertMirrored(contacts);
    assertThat(stored("email", 0)).isNull();
    assertThat(s.db.type("sf_contact", "birthdate")).isEqualTo("date");
  }

  @Test
  void aViewThatBlocksOneColumnHoldsBackNoOtherRule() {
    assumeTrue(
        database.is(Kind.POSTGRESQL), "only PostgreSQL refuses to alter a column under a view");
    s.load();
    s.db.execute("CREATE VIEW {ages} AS SELECT [id], [birthdate] FROM {sf_contact}");
    people.protect("Contact.SSN__c", "Contact.Birthdate, 'type:email'");

    Result run = s.json("sync").exits(Exit.PARTIAL);

    assertThat(run.text("error")).contains("Drop the view");
    assertThat(run.warnings()).contains("plain values remain in: birthdate.");
    assertThat(s.db.everything()).doesNotContain("987-65-", "private.example");
    s.db.execute("DROP VIEW {ages}");
    s.sync();
    people.assertEmailsHashedWith(People.KEY);
    assertThat(stored("birthdate", 2)).isEqualTo(People.hash(People.KEY, "1961-07-03"));
  }

  @Test
  void hashesAreNotHashedAgainWhenTheCheckpointIsLost() {
    people.protectAll();
    s.load();
    s.db.execute("DELETE FROM {sfmirror_checkpoints}");
    s.sync();
    people.assertEmailsHashedWith(People.KEY);
  }

  @Test
  void plainValuesThatComeBackWithABackupGoWithTheNextReconcile() {
    s.load();
    people.protectAll();
    s.sync();
    s.db.execute(
        "UPDATE {sf_contact} SET [ssn__c] = '987-65-4320', [email] = '"
            + People.email(0)
            + "' WHERE [id] = '"
            + ids.get(0)
            + "'");
    s.passDays(1);
    s.sync();
    people.assertNoTraceIn(s.db.everything());
    people.assertEmailsHashedWith(People.KEY);
  }

  @Test
  void theSearchForPlainValuesFollowsTheChangesAndReadsNoHash() {
    people.protectAll();
    s.load();
    s.passDays(1);
    contacts.update(ids.get(0), Map.of("Name", "Edited"));

    List<String> statements = s.sync("--verbose").changes(updated(1)).statements();

    List<String> searches = statements.stream().filter(sql -> sql.contains("replace(")).toList();
    assertThat(searches)
        .as("one for each hashed column, which asks for no value")
        .hasSize(2)
        .allMatch(sql -> sql.startsWith("select 1 "));
    assertThat(statements.subList(0, statements.indexOf(searches.get(0))))
        .as("the run has been recorded by then")
        .anyMatch(sql -> sql.matches("(?is)insert into \\S*sfmirror_runs.*"));
    assertThat(statements)
        .isNotEmpty()
        .noneMatch(sql -> sql.matches("(?is)select .id., .email. from.*"));
    assertThat(s.sync("--verbose").statements())
        .isNotEmpty()
        .noneMatch(sql -> sql.contains("replace("));
  }

  @Test
  void aSearchForPlainValuesThatIsCutShortGoesOnInTheNextRun() {
    s.load();
    people.protectAll();
    s.sync();
    s.db.execute(
        "UPDATE {sf_contact} SET [email] = 'back@private.example', [salary__c] = '7654321.5'");
    s.defaults.put("deepReconcile", "off");
    s.passDays(1);
    s.db.execute(
        "CREATE TABLE {sf_contact__hashes_"
            + Hashes.hex("sf_contact.salary__c").substring(0, 8)
            + "} ([mine] INT)");

    assertThat(s.json("sync").exits(Exit.USAGE).text("error"))
        .contains("Its changes are committed", "would collide");
    assertThat(s.db.everything()).doesNotContain("private.example").contains("7654321.5");

    s.db.execute(
        "DROP TABLE {sf_contact__hashes_"
            + Hashes.hex("sf_contact.salary__c").substring(0, 8)
            + "}");
    assertThat(s.sync("--verbose").statements())
        .as("what is done is not searched again")
        .isNotEmpty()
        .noneMatch(sql -> sql.matches("select 1 .*replace\\(.*email.*"));
    people.assertNoTraceIn(s.db.everything());
  }

  @Test
  void aNumberThatItsColumnCannotHoldIsHashedFromItsExactText() {
    s.defaults.putAll(Map.of("deletes", "flag", "history", "true"));
    contacts.update(ids.get(0), Map.of("Salary__c", "7654321.5E2000"));
    s.load();
    contacts.hardDelete(ids.get(0));
    s.passHours(1);
    s.sync().changes(deleted(1));

    people.protectAll();
    s.sync();

    String expected = People.hash(People.KEY, "7.6543215E+2006");
    assertThat(stored("salary__c", 0)).isEqualTo(expected);
    assertThat(s.db.value("sf_contact_versions", "salary__c", ids.get(0))).isEqualTo(expected);
    people.assertNoTraceIn(s.db.everything());
  }

  @Test
  void rulesReachFieldsThatSalesforceNoLongerShows() {
    s.load();
    Stream.of("Email", "SSN__c").forEach(contacts::hideField);
    s.defaults.put("accept", "stale-column");
    s.sync();
    s.passHours(1);
    people.protectAll();
    assertThat(s.sync().err()).doesNotContain("matches no field");
    people.assertNoTraceIn(s.db.everything());
    people.assertEmailsHashedWith(People.KEY);
  }

  @Test
  void rulesReachAPausedObjectAndItsRejects() {
    s.load();
    contacts.update(ids.get(0), Map.of("Birthdate", "1961-07-99"));
    s.json("sync").exits(Exit.PARTIAL);
    s.defaults.put("enabled", "false");
    people.protectAll();

    s.sync();
    people.assertNoTraceIn(s.db.everything());
    people.assertEmailsHashedWith(People.KEY);

    s.defaults.remove("enabled");
    s.passHours(1);
    s.sync();
    s.passHours(1);
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void anExcludedColumnIsReportedUntilItIsEmpty() {
    s.load();
    s.defaults.put("excludeFields", "SSN__c");
    s.syncFinding("stale-column");
    s.json("sync").hasProblem("stale-column", "still holds data", "ssn__c");
    assertThat(s.run("check").exits(Exit.PARTIAL).out()).contains("still holds data");

    s.db.execute("UPDATE {sf_contact} SET [ssn__c] = NULL");
    assertThat(s.sync().warnings()).isEqualTo("[]");
    assertThat(s.sync("--verbose").statements())
        .as("the column is not read again")
        .isNotEmpty()
        .noneMatch(sql -> sql.contains("ssn__c"));
  }

  @Test
  void aNewColumnIsNamedInTheOutputAndTheHistory() {
    people.protectAll();
    s.load();
    contacts.putField(Describes.field("WorkEmail__c:email:80"));
    contacts.putField(Describes.field("SSN2__c:string:11"));
    contacts.changeSilently(
        ids.get(0), Map.of("WorkEmail__c", People.email(7), "SSN2__c", "987-65-0000"));

    assertThat(s.run("sync").exits(Exit.OK).err())
        .contains("Added the column workemail__c (WorkEmail__c). A back-fill");
    assertThat(s.db.column("SELECT [warnings] FROM {sfmirror_runs}"))
        .anyMatch(text -> text != null && text.contains("workemail__c"));
    assertThat(stored("workemail__c", 0)).isEqualTo(People.hash(People.KEY, People.email(7)));
    people.assertNoTraceIn(s.db.everything());
  }
}
