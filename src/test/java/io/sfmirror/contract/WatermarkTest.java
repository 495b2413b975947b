package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The ways in which a watermark could lose a row. Reconciling is off, so that it cannot cover for
 * one.
 */
class WatermarkTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Serial__c:int", "Seen__c:datetime");
    ids = s.insert(accounts, 6);
    s.defaults.put("reconcile", "off");
  }

  @Test
  void rowsAndEditsThatShareTheWatermarksSecond() {
    s.defaults.put("lookback", "0");
    s.sync("--create-missing");
    s.insert(accounts, 2);
    accounts.update(ids.get(0), Map.of("Name", "Edited in the same second"));
    s.sync().changes(inserted(2), updated(1));
    accounts.update(ids.get(0), Map.of("Name", "And again"));
    s.sync().changes(updated(1));
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void aRowThatCommitsHoursAfterItsStamp() {
    s.passMinutes(30);
    Org.Transaction slow = s.org.begin();
    s.load();
    accounts.update(ids.get(1), Map.of("Name", "Lifts the maximum"));
    s.passHours(3);
    s.sync();
    s.passHours(1);
    slow.commit(
        () -> {
          s.insert(accounts, 1);
          accounts.update(ids.get(0), Map.of("Name", "Late"));
          accounts.hardDelete(ids.get(2));
        });
    s.sync().changes(inserted(1), updated(1), deleted(1));
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
    s.sync().reads(0);
  }

  @Test
  void aCommitDuringTheQueryOfAnObjectWithoutADeleteLog() {
    OrgObject shares = s.sharesWithoutDeleteLog();
    s.insert(shares, 1);
    s.top.put("objects", "[AccountShare]");
    s.passMinutes(30);
    Org.Transaction slow = s.org.begin();
    s.on(
        first("queryAll"),
        (request, normal) -> {
          Response answered = normal.get();
          slow.commit(() -> s.insert(shares, 1));
          return answered;
        });
    s.load().changes(inserted(1));
    s.sync().changes(inserted(1));
    s.assertReadOnlyChanges(shares);
    s.assertMirrored(shares);
  }

  @Test
  void onlySystemModstampMovesOrAnImportIsBackDated() {
    s.load();
    accounts.touch(ids.get(0), Map.of("Name", "Changed by the system"));
    accounts.insert(
        Map.of(
            "Name",
            "Imported",
            "CreatedDate",
            "2001-01-01T00:00:00.000Z",
            "LastModifiedDate",
            "2001-01-01T00:00:00.000Z"));
    s.passHours(1);
    s.sync().changes(inserted(1), updated(1));
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
    s.sync().reads(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"target-max", "stored", "last-run"})
  void rowsEditedDuringALongExtract(String strategy) {
    s.defaults.put("watermark", strategy);
    s.org.limitPages(2);
    s.on(
        first("queryAll"),
        (request, normal) -> {
          Response firstPage = normal.get();
          ids.stream()
              .filter(firstPage.text()::contains)
              .forEach(id -> accounts.update(id, Map.of("Name", "Read early")));
          s.passHours(2);
          ids.stream()
              .filter(id -> !firstPage.text().contains(id))
              .forEach(id -> accounts.update(id, Map.of("Name", "Read late")));
          return firstPage;
        });
    s.load();
    s.sync();
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void aTruncatedTableIsRefilled() {
    s.load();
    s.db.execute("TRUNCATE TABLE {sf_account}");
    assertThat(s.sync().changes(inserted(6)).text("windowStart")).isNull();
    s.assertMirrored(accounts);
  }

  @Test
  void aRestoredBackupCatchesUp() {
    s.load();
    s.db.execute("CREATE TABLE {backup} AS SELECT * FROM {sf_account}");
    accounts.update(ids.get(0), Map.of("Name", "After the backup"));
    accounts.hardDelete(ids.get(1));
    s.insert(accounts, 1);
    s.load();
    s.load();
    s.db.execute("DELETE FROM {sf_account}", "INSERT INTO {sf_account} SELECT * FROM {backup}");
    assertThat(s.sync().changes(inserted(1), updated(1), deleted(1)).text("windowStart"))
        .isEqualTo("2026-03-04T08:50:00Z");
    s.assertMirrored(accounts);
  }

  @Test
  void aBackupWithTheSameIdsAndMaximumIsCaughtByItsStamps() {
    s.defaults.put("reconcile", "24h");
    s.load();
    s.db.execute("CREATE TABLE {backup} AS SELECT * FROM {sf_account}");
    accounts.touch(ids.get(0), Map.of("Name", "After the backup"));
    s.load();
    s.db.execute("DELETE FROM {sf_account}", "INSERT INTO {sf_account} SELECT * FROM {backup}");
    s.passDays(1);
    s.sync().reads(1).changes(updated(1));
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"target-max", "stored", "last-run"})
  void sinceALaterTimeSkipsNothingForGood(String strategy) {
    s.defaults.put("watermark", strategy);
    s.passHours(1);
    s.insert(accounts, 1);
    s.sync("--create-missing", "--since", "2026-03-04T10:00:00Z").changes(inserted(1));
    s.load().changes(inserted(6));

    accounts.update(ids.get(0), Map.of("Name", "Tuesday"));
    s.passDays(2);
    accounts.update(ids.get(1), Map.of("Name", "Thursday"));
    assertThat(s.sync("--since", "2026-03-06").changes(updated(1)).text("windowStart"))
        .isEqualTo("2026-03-06T00:00:00Z");
    s.sync().changes(updated(1));
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void aRunThatDiesBeforeItsCommitLeavesTheTableAsItWas() {
    s.load();
    List<List<String>> before = s.db.rows("SELECT * FROM {sf_account} ORDER BY [id]");
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    accounts.delete(ids.get(1));
    s.insert(accounts, 1);
    s.passHours(1);
    // The history's entry is the transaction's last statement, after the merge and the checkpoint.
    s.db.execute("ALTER TABLE {sfmirror_runs} RENAME COLUMN [extracted] TO [broken]");
    // Fails the test if the run dies earlier, when there is nothing to roll back yet.
    s.whenAt(PausePoint.BETWEEN_MERGE_AND_CHECKPOINT, () -> {});
    assertThat(s.json("sync", "--verbose").exits(Exit.PARTIAL).text("error")).contains("extracted");
    assertThat(s.db.rows("SELECT * FROM {sf_account} ORDER BY [id]")).isEqualTo(before);
    s.db.execute("ALTER TABLE {sfmirror_runs} RENAME COLUMN [broken] TO [extracted]");
    s.sync().changes(inserted(1), updated(1), deleted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void anOlderStampOverwritesANewerOneOnlyOnceItIsReadAgain() {
    s.load();
    s.db.execute(
        "UPDATE {sf_account} SET [name] = 'Newer', [systemmodstamp] = '2026-03-04 10:30:00' WHERE"
            + " [id] = '"
            + ids.get(0)
            + "'");
    s.syncFinding("differs", "--full").changesNothing().hasProblem("differs", "newer stamp");
    assertThat(s.db.value("sf_account", "name", ids.get(0))).isEqualTo("Newer");
    s.sync().changes(updated(1));
    s.assertMirrored(accounts);
  }

  @Test
  void storedFeedsATableThatIsDrained() {
    s.passHours(2);
    s.insert(accounts, 1);
    s.account("watermark: stored, startDate: '2026-03-04T10:00:00Z'");
    assertThat(s.load().changes(inserted(1)).text("watermark")).isEqualTo("2026-03-04T11:00:00Z");
    s.db.execute("DELETE FROM {sf_account}");
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    assertThat(s.load().changes(inserted(2)).text("windowStart")).isEqualTo("2026-03-04T10:50:00Z");
    accounts.hardDelete(ids.get(0));
    s.db.execute("DELETE FROM {sf_account}");
    s.account("watermark: stored, startDate: '2026-03-04T10:30:00Z'");
    Result empty = s.load().reads(0);
    assertThat(empty.text("windowStart")).isEqualTo("2026-03-04T12:50:00Z");
    assertThat(empty.text("watermark")).isEqualTo("2026-03-04T13:00:00Z");
  }

  @Test
  void lastRunStartsFromTheLastSuccess() {
    s.account("watermark: last-run, lookback: 5m");
    s.load().changes(inserted(6));
    s.db.execute("DELETE FROM {sf_account}");
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.refuse(every("queryAll"), "UNKNOWN_EXCEPTION", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    s.endFault();
    assertThat(s.load().changes(inserted(1)).text("windowStart")).isEqualTo("2026-03-04T09:55:00Z");
  }

  @Test
  void anEmptyTableIsFilledWhenItsFilterChangesOrAReconcileIsDue() {
    s.account("watermark: last-run, where: Name = 'None'");
    s.load().reads(0);
    s.account("watermark: last-run, reconcile: 3h");
    s.load().changes(inserted(6));
    s.db.execute("DELETE FROM {sf_account}");
    s.load().reads(0);
    s.sync().changes(inserted(6));
  }

  @Test
  void aFailedLargeRunKeepsTheStoredWatermark() {
    s.account("watermark: stored, largeExtract: 5, lookback: 0");
    s.passHours(1);
    s.insert(accounts, 1);
    s.load();
    s.db.execute("DELETE FROM {sf_account}");
    s.insert(accounts, 5);
    s.refuse(every("bulk.results"), "SERVER_UNAVAILABLE", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    s.endFault();
    s.sync().changes(inserted(6));
  }

  @Test
  void aTransactionThatOutlastsAFixedWindowIsAProblem() {
    s.account("watermark: window, window: 2h");
    s.org.begin();
    s.load();
    s.passHours(1);
    s.json("sync").exits(Exit.PARTIAL).hasProblem("window-gap", "--since 2026-03-04T08:50:00Z");
  }

  @Test
  void aGapInAFixedWindowIsAProblemUntilItIsRead() {
    s.account("watermark: window, window: 3h");
    Result first = s.load().changes(inserted(6));
    assertThat(first.text("windowStart")).isEqualTo("2026-03-04T07:00:00Z");
    assertThat(s.load().warnings()).isEqualTo("[]");
    s.passHours(5);
    s.syncFinding("window-gap")
        .reads(0)
        .hasProblem("window-gap", "2026-03-04T12:00:00Z", "2026-03-04T15:00:00Z");
    s.syncFinding("window-gap");
    s.sync("--since", "2026-03-04T11:50:00Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"target-max", "stored"})
  void aCounterAsTheWatermark(String strategy) {
    accounts.update(ids.get(0), Map.of("Serial__c", "41"));
    s.account("watermarkField: serial__c, watermark: " + strategy);
    assertThat(s.load().text("watermark")).isEqualTo("41");
    accounts.insert(Map.of("Serial__c", "41"));
    accounts.insert(Map.of("Serial__c", "100"));
    assertThat(s.sync().reads(3).changes(inserted(2)).text("windowStart")).isEqualTo("41");
    assertThat(s.sync().reads(1).text("windowStart")).isEqualTo("100");
    s.assertMirrored(accounts);
  }

  @Test
  void aDatetimeThatLagsBehindTheClockAsTheWatermark() {
    accounts.update(ids.get(0), Map.of("Seen__c", "2020-01-01T00:00:00.000Z"));
    s.account("watermarkField: Seen__c");
    s.load();
    accounts.insert(Map.of("Seen__c", "2020-01-02T00:00:00.000Z"));
    assertThat(s.sync().changes(inserted(1)).text("windowStart")).isEqualTo("2019-12-31T23:50:00Z");
    assertThat(s.sent("queryAll").get(0).soql()).endsWith("WHERE Seen__c >= 2019-12-31T23:50:00Z");
  }
}
