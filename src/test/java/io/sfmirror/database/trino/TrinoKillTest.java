package io.sfmirror.database.trino;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.PausePoint.AFTER_HASHING_THE_VERSIONS;
import static io.sfmirror.support.PausePoint.AFTER_THE_SINGLE_MERGE;
import static io.sfmirror.support.PausePoint.BEFORE_RENAMING_THE_RETYPED_COLUMN;
import static io.sfmirror.support.PausePoint.BEFORE_THE_CHECKPOINT;
import static io.sfmirror.support.PausePoint.BEFORE_THE_SINGLE_MERGE;
import static io.sfmirror.support.PausePoint.BETWEEN_OLD_AND_NEW_VERSIONS;
import static io.sfmirror.support.PausePoint.FILE_STAGED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Child;
import io.sfmirror.support.People;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real process is killed between two statements, each of which has committed by itself. */
class TrinoKillTest extends TrinoScenarioTest {
  private OrgObject accounts;
  private List<String> ids;
  private VersionsOf versions;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Count__c:int", "Email__c:email:80");
    ids = s.insert(accounts, 4);
    versions = new VersionsOf(s, "sf_account");
    // A reconcile would mend whatever a kill had lost.
    s.defaults.put("reconcile", "off");
    // No restart could get through in time if it waited for its predecessor's lease.
    s.target.put("lease", "1h");
  }

  private List<List<String>> all(String table) {
    return s.db.rows("SELECT * FROM {" + table + "} ORDER BY 1");
  }

  @Test
  void theCheckpointStaysBehindTheRowsThroughKillAfterKill() throws IOException {
    s.target.put("staging", "staging");
    s.defaults.put("history", "true");
    s.load();
    String position = storedPosition();
    List<List<String>> formerRows = all("sf_account");
    accounts.hardDelete(ids.get(0));
    accounts.delete(ids.get(1));
    accounts.update(ids.get(2), Map.of("Name", "Edited"));
    s.insert(accounts, 1);
    s.passHours(1);

    killAt(FILE_STAGED, "sync");
    List<Path> left = stagedFiles();
    assertThat(left).anyMatch(file -> file.endsWith("1.parquet"));

    killAt(BEFORE_THE_SINGLE_MERGE, "sync");
    assertThat(stagedFiles()).doesNotContainAnyElementsOf(left);
    assertThat(all("sf_account")).isEqualTo(formerRows);

    long snapshots = snapshotsOf("sf_account");
    killAt(AFTER_THE_SINGLE_MERGE, "sync");
    s.assertMirrored(accounts);
    assertThat(snapshotsOf("sf_account"))
        .as("deletes and upserts are one commit")
        .isEqualTo(snapshots + 1);
    List<List<String>> mergedRows = all("sf_account");

    killAt(BETWEEN_OLD_AND_NEW_VERSIONS, "sync");
    assertThat(versions.values(ids.get(2), "name")).containsExactly("Row 2");
    assertThat(storedPosition()).isNotNull().isEqualTo(position);
    s.sync().changesNothing();
    assertThat(all("sf_account")).isEqualTo(mergedRows);
    versions.assertSound();
    assertThat(versions.all("name"))
        .extracting(VersionsOf.Version::reason)
        .containsExactlyInAnyOrder("deleted", "deleted", "changed", null, null, null);
    assertThat(versions.of(ids.get(1), "name").get(0).to())
        .as("the time of the delete")
        .isEqualTo(Scenario.START.plus(Duration.ofHours(2)));
    assertThat(stagedFiles()).isEmpty();
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void theReplayOfAWholeCommitChangesNothingInHistory() throws IOException {
    s.defaults.putAll(Map.of("history", "true", "deletes", "flag"));
    s.load();
    accounts.delete(ids.get(0));
    accounts.update(ids.get(1), Map.of("Name", "Edited"));
    s.passHours(1);
    killAt(BEFORE_THE_CHECKPOINT, "sync");
    List<List<String>> written = all("sf_account_versions");

    s.sync().reads(2).changesNothing();

    assertThat(all("sf_account_versions")).hasSize(5).isEqualTo(written);
    versions.assertSound();
  }

  @Test
  void aMergedRowGetsItsVersionEvenIfNoRunReadsItAgain() throws IOException {
    s.defaults.put("history", "true");
    s.load();
    accounts.changeSilently(ids.get(0), Map.of("Name", "No stamp moved"));
    killAt(AFTER_THE_SINGLE_MERGE, "sync", "--id", ids.get(0), "--objects", "Account");

    s.sync().reads(0);

    assertThat(versions.values(ids.get(0), "name")).containsExactly("Row 0", "No stamp moved");
    versions.assertSound();
  }

  @Test
  void aColumnKeepsItsValuesThroughAKillWhileItsTypeChanges() throws IOException {
    accounts.update(ids.get(0), Map.of("Count__c", "7"));
    s.load();
    accounts.update(ids.get(1), Map.of("Count__c", "2.5"));
    killAt(BEFORE_RENAMING_THE_RETYPED_COLUMN, "sync");
    assertThat(s.db.columns("sf_account")).doesNotContain("count__c");

    s.sync().changes(updated(1));

    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void nothingIsHashedTwice() throws IOException {
    s.defaults.put("history", "true");
    accounts.update(ids.get(0), Map.of("Email__c", People.email(0)));
    s.load();
    s.top.put("privacy", "{hash: ['type:email'], hashKey: '" + People.KEY + "'}");
    killAt(AFTER_HASHING_THE_VERSIONS, "sync");

    s.sync();

    assertThat(versions.values(ids.get(0), "email__c"))
        .containsExactly(People.hash(People.KEY, People.email(0)));
    versions.assertSound();
    assertThat(s.db.everything()).doesNotContain(People.email(0));
  }

  @ParameterizedTest
  @CsvSource({"fill-empty-table.sql, INSERT, 5", "merge.sql, MERGE, 1"})
  void aStatementThatOutlivesItsClientIsCancelled(String template, String verb, int newRows)
      throws IOException {
    if (verb.equals("MERGE")) {
      s.load();
    } else {
      s.init();
    }
    s.insert(accounts, 1);
    String endless =
        "(SELECT count(*) FROM TABLE(sequence(1, 9000000000000)) WHERE sequential_number % 2 = 2) ="
            + " 0";
    s.write(
        "slow/" + template,
        Files.readString(Path.of("ddl-templates/trino", template)).replace("{{fence}}", endless));
    s.target.put("templates", "slow");
    String ofThatStatement =
        "system.runtime.queries WHERE query LIKE '"
            + verb
            + " INTO %\""
            + s.schema
            + "\".\"sf_account\"%sequential_number%'";
    try (Child child = new Child(s.arguments("sync"))) {
      askUntil("it is running", () -> s.db.count(ofThatStatement + " AND state = 'RUNNING'") == 1);
      child.kill();
    }
    s.target.remove("templates");
    s.whenLogged(
        "Account: took the lock",
        () ->
            assertThat(s.db.value("SELECT error_code FROM " + ofThatStatement))
                .isEqualTo("ADMINISTRATIVELY_KILLED"));

    s.sync("--verbose").changes(inserted(newRows));

    s.assertMirrored(accounts);
  }

  private String storedPosition() {
    return s.db.value(
        "SELECT json_format(json_extract([state], '$.position')) FROM {sfmirror_checkpoints}");
  }
}
