package io.sfmirror.database.trino;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.Following;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestBucket;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How rows reach Trino, and what becomes of them there. */
class TrinoLoadTest extends TrinoScenarioTest {
  @Test
  void jsonIsSplitToFitStatementsAndARowTooLargeForOneNeedsStaging() {
    OrgObject accounts = s.accounts("Text__c:textarea:131072");
    // A quote doubles in SQL, and a double quote in JSON.
    IntStream.range(0, 9)
        .forEach(i -> accounts.insert(Map.of("Text__c", "'\"private".repeat(14_000))));
    String huge = accounts.insert(Map.of("Text__c", "'".repeat(600_000)));

    Result first =
        s.json("sync", "--create-missing", "--verbose").exits(Exit.PARTIAL).changes(inserted(9));
    assertThat(first.statements())
        .filteredOn(sql -> sql.matches("INSERT INTO \\S*sfw_account.*"))
        .hasSizeGreaterThan(1);
    assertThat(first.err()).as("the log has no values").doesNotContain("private");
    assertThat(s.db.value("sfmirror_rejects", "reason", huge)).contains("target.staging");

    s.target.put("staging", "staging");
    s.sync().changes(inserted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void rowsTravelThroughS3AndWhatAKillLeavesThereIsRemoved() throws IOException {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 3);
    try (TestBucket bucket = new TestBucket(s)) {
      s.target.put("staging", bucket.url());
      s.init();
      killAt(PausePoint.FILE_STAGED, "sync");
      assertThat(bucket.paths()).singleElement().asString().endsWith("/1.parquet");

      s.sync().changes(inserted(3));

      s.assertMirrored(accounts);
      assertThat(bucket.paths()).isEmpty();
    }
  }

  @Test
  void aNewRowThatIsReadTwiceIsInsertedOnce() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 1);
    s.passHours(1);
    s.target.put("staging", "staging");
    s.load();
    String id = s.insert(accounts, 1).get(0);

    // Once in the window, and once by its Id.
    s.sync("--id", id, "--objects", "Account").reads(2).changes(inserted(1));

    s.assertMirrored(accounts);
  }

  @Test
  void anObjectOfAThousandFieldsKeepsItsHistory() {
    OrgObject accounts =
        s.accounts(
            IntStream.range(6, 1000)
                .mapToObj(i -> "Field" + i + "__c:" + (i % 2 == 0 ? "string:20" : "currency"))
                .toArray(String[]::new));
    List<String> ids = s.insert(accounts, 2);
    s.defaults.put("history", "true");
    s.load();
    accounts.update(ids.get(0), Map.of("Field999__c", "1.5"));
    accounts.hardDelete(ids.get(1));

    s.sync().changes(updated(1), deleted(1));

    s.assertMirrored(accounts);
    assertThat(new VersionsOf(s, "sf_account").count()).isEqualTo(3);
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void verifyFindsDuplicatesAndARepairLeavesOneOfEach() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.defaults.put("history", "true");
    s.load();
    String copy = "INSERT INTO {%1$s} SELECT * FROM {%1$s} WHERE [id] = '%2$s'";
    s.db.execute(
        copy.formatted("sf_account", ids.get(1)),
        copy.formatted("sf_account_versions", ids.get(2)));

    Result found = s.json("verify").exits(Exit.DIFFERENT).findsNothing();
    assertThat(found.number("duplicates")).isEqualTo(2);
    assertThat(found.first().at("/samples/duplicates"))
        .map(JsonNode::asText)
        .containsExactlyInAnyOrder(ids.get(1), ids.get(2));

    assertThat(s.run("verify", "--deep", "--repair").exits(Exit.OK).out())
        .contains("2 Ids are in the table more than once");
    assertThat(new VersionsOf(s, "sf_account").count()).isEqualTo(3);
    s.assertMirrored(accounts);
  }

  @Test
  void anErasedRecordLivesOnInSnapshotsUntilACompactionExpiresThem() throws IOException {
    People people = new People(s, 3);
    s.defaults.put("history", "true");
    s.load();

    String loaded =
        s.db.value("SELECT max_by(snapshot_id, committed_at) FROM {sf_contact$snapshots}");
    List<Path> formerFiles =
        s
            .db
            .column(
                "SELECT file_path FROM {sf_contact$files} UNION ALL SELECT file_path FROM"
                    + " {sf_contact_versions$files}")
            .stream()
            .map(file -> Path.of(file.replace("local://", "")))
            .toList();
    // A file that no snapshot has is kept until it is a day old.
    for (Path file : formerFiles) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
    }
    s.json("erase", "Contact", people.ids.get(0)).exits(Exit.OK);
    assertThat(s.db.everything()).doesNotContain(People.email(0));
    assertThat(s.db.column("SELECT [email] FROM {sf_contact} FOR VERSION AS OF " + loaded))
        .contains(People.email(0));

    // More objects than Trino writes partitions at once by default, and in two commits to compact.
    String manyObjects =
        "INSERT INTO {sfmirror_leases} ([table_name]) SELECT 'sf_' || CAST(n AS VARCHAR) FROM"
            + " UNNEST(sequence(1, 150)) u(n)";
    s.db.execute(manyObjects, manyObjects);
    s.target.putAll(Map.of("compactEvery", "1s", "keepSnapshots", "0s"));
    assertThat(s.sync().err()).isEmpty();
    assertThat(s.sync().err()).isEmpty();

    assertThat(snapshotsOf("sf_contact")).isEqualTo(1);
    assertThat(formerFiles).hasSize(2).noneMatch(Files::exists);
    assertThat(snapshotsOf("sfmirror_describes") + snapshotsOf("sfmirror_erasures")).isEqualTo(2);
    s.assertMirrored(people.contacts, row -> !row.get("Id").equals(people.ids.get(0)));
  }

  @Test
  void runFollowsEventsAndFetchesFiles() throws Exception {
    FilesOnDisk files = new FilesOnDisk(s);
    files.upload(2);
    s.load();
    files.assertHas(2);

    OrgObject accounts = s.accounts();
    s.org.events().capture("Account");
    s.top.put("objects", "[Account]");
    try (Following run = new Following(s)) {
      run.listen();
      s.insert(accounts, 1);
      run.awaitRead();
      s.assertMirrored(accounts);
      assertThat(s.run("status", "--json").exits(Exit.OK).text("status")).isEqualTo("ok");
    }
  }
}
