package io.sfmirror.database;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Count;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.People;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What a release has written must open in every later one. The files in format-1 were dumped from
 * databases that releases wrote, and never change.
 */
class StoredFormatTest extends ScenarioTest {
  private static final Path FIXTURES = Path.of("src/test/resources/format-1");

  private void restore(String fixture) throws IOException {
    String dump = Files.readString(FIXTURES.resolve(fixture + ".sql"));
    // The org's clock goes on from where the dump left it. If this machine's had run on for months,
    // that would look as if the org's had gone back.
    s.db.execute(
        dump.replaceAll("\"localStart\":\"[^\"]+\"", "\"localStart\":\"" + Instant.now() + "\"")
            .replace("/srv/sfmirror", folder.toString()));
  }

  @BeforeEach
  void useTheDefaultSchema() {
    s.target.remove("schema");
  }

  @Test
  void aSyncedTableCarriesOnWhereItLeftOff() throws IOException {
    restore("synced");
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 2);
    s.passHours(2);
    accounts.update(ids.get(0), Map.of("Name", "Edited"));

    assertThat(s.json("status").exits(Exit.OK).text("watermark")).isEqualTo("2026-03-04T09:00:00Z");
    assertThat(s.sync().reads(1).changes(updated(1)).text("windowStart"))
        .isEqualTo("2026-03-04T09:50:00Z");
    assertThat(s.sent("queryAll")).as("nothing is reconciled or filled in").hasSize(1);
    assertThat(s.init("--drop").text("action")).isEqualTo("recreated");
  }

  @ParameterizedTest
  @CsvSource({"soap, 3", "bulk, 4"})
  void anInterruptedLoadReadsOnlyTheRest(String api, int rest) throws IOException {
    restore("interrupted-" + api + "-load");
    List<String> ids = s.insert(s.accounts(), 6);
    s.org.limitPages(3);
    s.defaults.putAll(Map.of("largeExtract", "6", "api", api));
    s.passHours(1);
    startTheSameBulkJobElsewhere();
    s.passHours(1);

    assertThat(s.json("status").text("lastSuccess")).isNull();
    s.sync().reads(rest).changes(inserted(rest));
    assertThat(s.sent("bulk.create")).isEmpty();
    assertThat(s.db.column("SELECT id FROM sf_account")).containsExactlyInAnyOrderElementsOf(ids);
  }

  /** The simulator numbers its jobs, so the first one is the job that the fixture names. */
  private void startTheSameBulkJobElsewhere() {
    String url = s.target.put("url", "jdbc:duckdb:" + folder.resolve("other.duckdb"));
    s.refuse(
        request -> request.operation().matches("bulk.results|queryMore"),
        "SERVER_UNAVAILABLE",
        "Down");
    s.json("sync", "--create-missing").exits(Exit.PARTIAL);
    s.endFault();
    s.target.put("url", url);
  }

  @Test
  void aPendingRetypeIsFinished() throws IOException {
    restore("pending-retype");
    s.accounts("Code__c:date").insert(Map.of("Code__c", "2026-01-02"));
    s.passHours(2);

    s.sync().reads(0).changes(updated(1));
    assertThat(s.db.rows("SELECT code__c::VARCHAR, typeof(code__c) FROM sf_account"))
        .containsExactly(List.of("2026-01-02", "DATE"));
  }

  @Test
  void aWideTableIsUpdatedInItsParts() throws IOException {
    restore("wide-table");
    OrgObject accounts = s.accounts("First__c:int", "Second__c:date");
    String id = accounts.insert(Map.of("Name", "Wide", "First__c", "1", "Second__c", "2026-01-02"));
    s.passHours(2);
    s.sync().reads(0).changesNothing();
    accounts.update(id, Map.of("Name", "Edited", "First__c", "2"));

    s.sync().reads(1).changes(updated(1));
    assertThat(s.db.rows("SELECT name, first__c FROM sf_account"))
        .containsExactly(List.of("Edited", "2"));
    assertThat(s.db.value("SELECT first__c FROM sf_account__part2")).isEqualTo("2");
    assertThat(s.init("--drop").text("action")).isEqualTo("recreated");
  }

  @Test
  void aRejectedRowIsTriedAgain() throws IOException {
    restore("rejects");
    OrgObject accounts = s.accounts("Due__c:date");
    accounts.insert(Map.of("Due__c", "2026-01-02"));
    accounts.insert(Map.of("Due__c", "2026-01-03"));
    s.passHours(2);

    assertThat(s.json("status").number("rejected")).isEqualTo(1);
    assertThat(s.sync().reads(1).changes(inserted(1)).number("rejected")).isZero();
    assertThat(s.db.count("sfmirror_rejects")).isZero();
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    restore("synced");
    s.accounts();
    s.db.execute("UPDATE sfmirror_checkpoints SET format_version = 2");
    s.run("sync").fails(Exit.USAGE, "newer sfmirror", "Upgrade");
  }

  @Test
  void versionsHashesAndErasuresStayAsTheyAre() throws IOException {
    restore("history-privacy-erasure");
    People people = new People(s, 4);
    people.protectAll();
    s.defaults.putAll(
        Map.of(
            "history",
            "true",
            "deletes",
            "flag",
            "keepHistory",
            "730d",
            "excludeFields",
            "Due__c"));
    s.passHours(2);
    people.contacts.update(people.ids.get(0), Map.of("Name", "Edited"));
    people.contacts.delete(people.ids.get(1));
    s.passHours(2);
    String versions = "SELECT * FROM sf_contact_versions ORDER BY id, _valid_from";
    List<List<String>> before = s.db.rows(versions);

    s.json("status", "--strict").exits(Exit.OK);
    s.sync().changesNothing();
    s.sync("--full").changesNothing();
    s.json("verify", "--deep").exits(Exit.OK);
    assertThat(s.db.rows(versions)).hasSize(4).isEqualTo(before);

    s.top.remove("privacy");
    s.syncFinding("lifted-protection");
    people.assertNoTraceIn(s.db.rows("SELECT * FROM sf_contact").toString());
  }

  @Test
  void theFirstDatabaseToSyncOwnsTheFolderAndKeepsItWhenItIsMoved() throws IOException {
    restore("files");
    FilesOnDisk files = new FilesOnDisk(s);
    List<String> ids = files.upload(3);
    try (Stream<Path> all = Files.walk(FIXTURES.resolve("files"))) {
      for (Path file : all.toList()) {
        Files.copy(file, files.directory.resolve(FIXTURES.resolve("files").relativize(file)));
      }
    }
    s.defaults.put("history", "true");
    s.closeDatabaseAfterEachCommand();
    Path own = folder.resolve("salesforce.duckdb");
    Path second =
        Files.copy(
            own, Files.createDirectory(folder.resolve("second")).resolve("salesforce.duckdb"));
    s.passHours(2);

    s.json("status", "--strict").exits(Exit.PARTIAL).hasProblem("failed-files");
    s.sync().reads(0);
    assertThat(files.downloaded()).containsExactly(ids.get(2));

    s.target.put("url", "jdbc:duckdb:" + second);
    assertThat(s.json("sync").exits(Exit.PARTIAL).problems()).contains("unusable-folder");

    s.target.put("url", "jdbc:duckdb:" + Files.move(own, folder.resolve("moved.duckdb")));
    s.json("verify", "--deep").exits(Exit.OK);
    s.sync("--reconcile");
    assertThat(files.all()).hasSize(3);
  }

  @Test
  void whatWasOnlyWarnedOfCountsAsAccepted() throws IOException {
    restore("warnings");
    OrgObject accounts = s.accounts("Amount:int", "Card__c:encryptedstring:20", "Unused__c:int");
    List<String> ids =
        IntStream.range(0, 4)
            .mapToObj(
                i ->
                    accounts.insert(
                        Map.of("Name", "Row " + i, "Amount", "" + i, "Card__c", "4111")))
            .toList();
    s.org
        .define(Describes.object("Deal__c", "a01", "Name:string:80"))
        .refuseQueries("INVALID_TYPE", "sObject type 'Deal__c' is not supported.");
    s.top.put("objects", "[Account, '*__c']");
    s.defaults.put("excludeFields", "Unused__c");
    s.org.permit("PermissionsViewEncryptedData", false);
    accounts.setDeliverable(ids.get(3), false);
    s.passDays(2);
    accounts.hideField("Amount");
    s.passHours(5);

    s.sync();
    assertThat(s.json("status", "--strict").exits(Exit.OK).kinds("acceptedProblems"))
        .containsExactlyInAnyOrder("stale-column", "short-read", "masked-field", "hidden-object");
    s.passDays(1);
    s.sync();
    s.json("verify", "--deep").exits(Exit.OK);

    accounts.hideField("Name");
    s.syncFinding("stale-column");
  }

  @Test
  void deletesThatTheGuardKeptBackStayHeld() throws IOException {
    restore("guarded-deletes");
    OrgObject accounts = s.accounts();
    s.insert(accounts, 100).subList(0, 95).forEach(id -> accounts.setVisible(id, false));
    s.passHours(2);

    s.json("status", "--strict").exits(Exit.PARTIAL);
    s.syncFinding("mass-delete").changesNothing();
    s.accept("Account", "mass-delete");
    s.sync().changes(Count.deleted(95));
  }

  @Test
  void versionsThatBeginInTheFutureAreMovedBack() throws IOException {
    restore("future-versions");
    OrgObject accounts = s.accounts();
    String id = s.insert(accounts, 2).get(0);
    s.defaults.put("history", "true");
    s.passHours(4);
    accounts.update(id, Map.of("Name", "Edited"));
    s.passHours(2);

    s.sync().changesNothing();

    assertThat(
            s.db.column(
                "SELECT name FROM sf_account_versions WHERE id = '"
                    + id
                    + "' ORDER BY _valid_from"))
        .containsExactly("Row 0", "Ahead", "Edited");
    assertThat(s.db.count("sf_account_versions WHERE _valid_from > '2026-03-04 16:00:00'"))
        .isZero();
  }
}
