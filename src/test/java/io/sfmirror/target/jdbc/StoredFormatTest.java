package io.sfmirror.target.jdbc;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What a release has written must open in every later one. The files in format-1 were dumped from
 * databases that release 0.1.0 wrote, and never change.
 */
class StoredFormatTest extends ScenarioTest {
  private void restore(String fixture) throws IOException {
    s.db.execute(Files.readString(Path.of("src/test/resources/format-1", fixture + ".sql")));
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
}
