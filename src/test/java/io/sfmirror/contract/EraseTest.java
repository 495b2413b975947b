package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Count;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.TestDatabase.Kind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An erased record leaves every table, and stays out until that is undone. */
class EraseTest extends ContractTest {
  private OrgObject contacts;
  private List<String> ids;
  private String erased;

  @BeforeEach
  void fillOrg() {
    People people = new People(s, 5);
    contacts = people.contacts;
    ids = people.ids;
    erased = ids.get(1);
  }

  private void assertAllButTheErased() {
    s.assertMirrored(contacts, row -> !row.get("Id").equals(erased));
    assertThat(s.db.everything()).doesNotContain(People.email(1));
  }

  @Test
  void itLeavesTheTableTheRejectsTheWorkTablesAndAnotherConfigsTable() {
    s.defaults.put("deletes", "flag");
    s.target.put("tablePrefix", "other_");
    s.load();
    s.target.remove("tablePrefix");
    s.load();
    contacts.update(erased, Map.of("Due__c", "soon"));
    contacts.update(ids.get(2), Map.of("Name", "Edited"));
    s.json("sync", "--keep-work-tables").exits(Exit.PARTIAL);
    String secret = s.salesforce.put("clientSecret", "${NOT_SET}");

    Result result = s.json("erase", "contact", erased.substring(0, 15)).exits(Exit.OK);

    assertThat(s.requests).isEmpty();
    assertThat(result.json().findValuesAsText("erased")).containsExactly("1", "1");
    assertAllButTheErased();
    assertThat(s.db.names()).doesNotContain("sfw_contact");
    assertThat(
            s.db.rows(
                "SELECT [object_name], [id] FROM {sfmirror_erasures} WHERE [table_name] ="
                    + " 'sf_contact' AND [erased_at] IS NOT NULL"))
        .containsExactly(List.of("Contact", erased));
    s.salesforce.put("clientSecret", secret);
    s.sync();
    assertAllButTheErased();
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void itStaysOutOfEveryKindOfReadAndOutOfVerify(String api) {
    s.defaults.putAll(Map.of("api", api, "largeExtract", "2"));
    s.load();
    s.json("erase", "Contact", erased).exits(Exit.OK);
    contacts.update(erased, Map.of("Name", "Edited"));
    contacts.hardDelete(ids.get(4));
    s.passHours(1);

    assertThat(s.sync("--reconcile").changes(deleted(1)).warnings()).isEqualTo("[]");
    s.sync("--full").changesNothing();
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
    s.init("--drop");
    s.sync().changes(inserted(3));
    assertAllButTheErased();
  }

  @Test
  void anErasureFromBeforeTheFirstSyncIsUndoneHoweverTheConfigSpellsTheObject() {
    s.top.put("objects", "[contact]");
    s.json("erase", "contact", erased).exits(Exit.OK);
    s.load();

    Result undone = s.json("erase", "--undo", "Contact", erased).exits(Exit.OK);

    assertThat(undone.number("restored")).isEqualTo(1);
    s.sync().changes(inserted(1));
  }

  @Test
  void aRefusalIsALineOfTheJsonLog() {
    s.load();

    assertThat(
            s.run("erase", "--related", "--log-json", "Contact", erased)
                .exits(Exit.USAGE)
                .err()
                .lines())
        .anyMatch(line -> line.contains("add --yes"))
        .allMatch(line -> line.startsWith("{"));
  }

  @Test
  void theNextSyncReadsItAgainOnceItIsUndone() {
    s.defaults.put("reconcile", "off");
    s.load();
    s.sync();
    s.json("erase", "Contact", erased).exits(Exit.OK);
    s.sync().changesNothing();

    Result undone = s.json("erase", "--undo", "Contact", erased, ids.get(2)).exits(Exit.OK);
    assertThat(undone.number("restored")).isEqualTo(1);
    assertThat(undone.warnings()).contains("nothing to undo: " + ids.get(2));
    s.sync().changes(inserted(1));
    s.assertMirrored(contacts);
    s.sync().reads(0);
    assertThat(s.db.count("{sfmirror_erasures} WHERE [undone_at] IS NOT NULL")).isEqualTo(1);

    s.json("erase", "Contact", erased).exits(Exit.OK);
    s.sync("--full");
    assertAllButTheErased();
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void whileAnotherRunHasTheTableItIsRecordedAndTheNextSyncFinishesIt(String enabled) {
    s.load();
    s.whenLogged(
        "SQL: .*count\\(distinct",
        () ->
            Scenario.main(Map.of(), s.arguments("erase", "Contact", erased))
                .fails(Exit.POSTPONED, "The erasure is recorded"));
    s.json("verify", "--verbose");
    s.passHours(1);
    assertThat(s.db.ids("sf_contact")).contains(erased);
    s.defaults.put("enabled", enabled);
    s.sync();
    assertAllButTheErased();
  }

  @Test
  void theVersionsOfADroppedTableGo() {
    s.defaults.put("history", "true");
    s.load();
    s.db.execute("DROP TABLE {sf_contact}");
    s.top.put("objects", "['*']");

    assertThat(s.json("erase", "Contact", erased).exits(Exit.OK).number("versions")).isEqualTo(1);

    assertThat(s.db.everything()).doesNotContain(People.email(1)).contains(People.email(2));
  }

  @Test
  void errorsThatMayQuoteARowGoAndOthersStay() {
    assumeTrue(
        database.is(Kind.POSTGRESQL),
        "only PostgreSQL quotes the value that a foreign key refuses");
    OrgObject cases = s.org.define(Describes.object("Case", "500", "SuppliedEmail:email:80"));
    s.top.put("objects", "[Contact, Case]");
    s.load();
    s.db.execute(
        "CREATE TABLE {mine} ([email] text PRIMARY KEY)",
        "ALTER TABLE {sf_case} ADD FOREIGN KEY ([suppliedemail]) REFERENCES {mine}");
    cases.insert(Map.of("SuppliedEmail", People.email(1)));
    contacts.refuseQueries("QUERY_TOO_COMPLICATED", "The database refused nothing");
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.db.column("SELECT [error] FROM {sfmirror_runs}").toString())
        .contains("foreign key", People.email(1));

    s.json("erase", "Contact", erased).exits(Exit.OK);

    assertThat(s.db.everything())
        .doesNotContain(People.email(1))
        .contains("The database refused nothing");
  }

  @ParameterizedTest
  @ValueSource(strings = {"one record", "all records", "a rule"})
  void thePlannersStatisticsForget(String what) {
    assumeTrue(database.is(Kind.POSTGRESQL), "only PostgreSQL samples values by itself");
    s.defaults.put("history", "true");
    s.load();
    List.of(erased, ids.get(2)).forEach(id -> contacts.update(id, Map.of("Due__c", "soon")));
    s.json("sync").exits(Exit.PARTIAL);
    s.db.execute("ANALYZE {sf_contact}, {sf_contact_versions}, {sfmirror_rejects}");
    String sampled =
        "SELECT DISTINCT tablename FROM pg_stats s WHERE schemaname = '"
            + s.schema
            + "' AND s::text LIKE '%"
            + People.email(1)
            + "%'";
    assertThat(s.db.column(sampled)).hasSize(3);

    if (what.equals("a rule")) {
      s.top.put("privacy", "{exclude: [Contact.Email]}");
      s.json("sync");
    } else {
      s.json("erase", "Contact", what.equals("one record") ? erased : String.join(",", ids))
          .exits(Exit.OK);
    }

    assertThat(s.db.column(sampled)).isEmpty();
    assertThat(s.db.ids("sf_contact")).doesNotContain("");
  }

  @Test
  void theCommandThatTheReceiptNamesLeavesNoTraceInADatabaseFile() throws IOException {
    s.closeDatabaseAfterEachCommand();
    s.defaults.put("history", "true");
    s.load();
    String receipt = s.run("erase", "Contact", erased).exits(Exit.OK).out();
    if (!database.is(Kind.DUCKDB)) {
      assertThat(receipt).doesNotContain("rewrite-file");
      s.run("rewrite-file").fails(Exit.USAGE, "Only a DuckDB file");
      return;
    }
    Path file = folder.resolve("salesforce.duckdb");
    s.db.execute("CREATE VIEW {mine} AS SELECT [id] FROM {sf_contact}");
    s.db.execute(
        "CREATE TABLE {zones} ([id] INT PRIMARY KEY)",
        "CREATE TABLE {areas} ([zone] INT REFERENCES " + s.schema + ".zones)",
        "INSERT INTO {zones} VALUES (1)",
        "INSERT INTO {areas} VALUES (1)");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    String before = s.db.everything();
    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)).contains("987-65-4321");
    assertThat(receipt).contains("rewrite-file");

    s.run("rewrite-file").exits(Exit.OK);

    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
        .doesNotContain("987-65-4321")
        .contains("987-65-4322");
    assertThat(s.db.everything().lines())
        .containsExactlyInAnyOrderElementsOf(before.lines().toList());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
    assertThat(folder).isDirectoryNotContaining("glob:**.rewriting");
    contacts.update(ids.get(0), Map.of("Name", "Edited"));
    s.sync().changes(Count.updated(1));
    s.db.execute("DROP VIEW {mine}");
    assertThat(s.init("--drop").text("action"))
        .as("only a table that has its key is dropped")
        .isEqualTo("recreated");
  }
}
