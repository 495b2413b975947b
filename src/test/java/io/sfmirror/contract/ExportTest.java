package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Csv;
import io.sfmirror.support.Exit;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.VersionsOf;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Getting records back from their versions. */
@OnTrino
class ExportTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fourAccounts() {
    accounts = s.accounts("Phone:phone:40");
    ids = s.insert(accounts, 4);
    s.defaults.put("history", "true");
  }

  /** Returns a time after the sync, and before whatever the test does next. */
  private Instant syncAndPass() {
    s.passHours(1);
    s.sync("--create-missing");
    s.passHours(1);
    Instant time = s.org.now();
    s.passHours(1);
    return time;
  }

  private Result export(Instant time, String program, String... options) {
    Stream<String> arguments =
        Stream.of("export", "Account", "--as-of", time.toString(), "--for", program);
    return s.run(Stream.concat(arguments, Stream.of(options)).toArray(String[]::new));
  }

  private Map<String, Map<String, String>> records(Instant time, String... options) {
    return Csv.records(export(time, "data-loader", options).exits(Exit.OK).out());
  }

  private String cell(Instant time, int record, String field) {
    return records(time).get(ids.get(record)).get(field);
  }

  @Test
  void valuesAreSpelledForDataLoaderAndOnlySettableFieldsAreThere() {
    Stream.of(
            "Paid__c:currency",
            "Seats__c:int",
            "Active__c:boolean",
            "Due__c:date",
            "Met__c:datetime",
            "Opens__c:time",
            "Note__c:textarea:999",
            "Huge__c:double")
        .forEach(field -> accounts.putField(Describes.field(field)));
    accounts.putField(Describes.readOnlyField("PhotoUrl:url:255"));
    accounts.putField(Describes.readOnlyField("Number__c:string:9").put("autoNumber", true));
    accounts.putFormula("Shout__c", "Name");
    // Only sfmirror's user may not set it.
    accounts.putField(Describes.readOnlyField("Fax:phone:40"));
    Map<String, String> values =
        Map.of(
            "Name",
            "Zoë \"Z\", 日本",
            "Paid__c",
            "-1500.5",
            "Seats__c",
            "12",
            "Active__c",
            "true",
            "Due__c",
            "1999-12-31",
            "Met__c",
            "2026-01-02T23:04:05.678Z",
            "Opens__c",
            "07:30:00.250Z",
            "Note__c",
            "=1+1\ttwo\nlines");
    accounts.update(ids.get(0), values);
    accounts.update(ids.get(0), Map.of("Huge__c", "1.0E-40"));
    Instant before = syncAndPass();
    accounts.update(ids.get(0), Map.of("Name", "Spoiled", "Phone", "555"));
    syncAndPass();

    Map<String, String> expected = new HashMap<>(values);
    expected.putAll(
        Map.of(
            "Id",
            ids.get(0),
            "Phone",
            "#N/A",
            "Fax",
            "#N/A",
            "Huge__c",
            "0." + "0".repeat(39) + "1"));
    assertThat(records(before, "--changed")).containsExactly(Map.entry(ids.get(0), expected));
    assertThat(s.requests).isEmpty();

    String sheet =
        export(before, "spreadsheet", "--id", ids.get(0).substring(0, 15)).exits(Exit.OK).out();
    expected.putAll(Map.of("Phone", "", "Fax", "", "Note__c", "'=1+1\ttwo\nlines"));
    assertThat(sheet).startsWith("\uFEFF");
    assertThat(Csv.records(sheet.substring(1))).containsExactly(Map.entry(ids.get(0), expected));
  }

  @Test
  void deletedAndChangedCompareThatTimeWithNow() {
    s.defaults.put("where", "Name != 'Outside'");
    ids = Stream.concat(ids.stream(), s.insert(accounts, 3).stream()).toList();
    Instant before = syncAndPass();
    accounts.delete(ids.get(0));
    accounts.hardDelete(ids.get(1));
    accounts.update(ids.get(2), Map.of("Name", "Outside"));
    accounts.update(ids.get(3), Map.of("Name", "For a while"));
    accounts.delete(ids.get(4));
    accounts.update(ids.get(5), Map.of("Name", "Changed"));
    String shortLived = accounts.insert(Map.of("Name", "Later"));
    syncAndPass();
    accounts.update(ids.get(3), Map.of("Name", "Row 3"));
    accounts.undelete(ids.get(4));
    accounts.delete(shortLived);
    syncAndPass();

    assertThat(records(before)).containsOnlyKeys(ids);
    assertThat(records(before, "--deleted")).containsOnlyKeys(ids.get(0), ids.get(1));
    assertThat(records(before, "--changed")).containsOnlyKeys(ids.get(5));
    assertThat(records(before, "--deleted", "--id", ids.get(1) + "," + ids.get(5)))
        .containsOnlyKeys(ids.get(1));
    export(before, "data-loader", "--id", shortLived)
        .fails(Exit.USAGE, "had no record " + shortLived);
  }

  @Test
  void aFieldThatWasNotBeingReadIsBlankAndANullThatWasReadIsNot() {
    skipOnTrino();
    accounts.update(ids.get(0), Map.of("Phone", "first"));
    Instant beforeTheField = syncAndPass();
    accounts.update(ids.get(0), Map.of("Name", "Second"));
    syncAndPass();
    accounts.putField(Describes.field("Tier__c:string:9"));
    Instant withTheField = syncAndPass();
    accounts.update(ids.get(0), Map.of("Tier__c", "Gold"));
    syncAndPass();
    assertThat(cell(beforeTheField, 0, "Tier__c")).isEmpty();
    assertThat(cell(withTheField, 0, "Tier__c")).isEqualTo("#N/A");

    s.defaults.putAll(Map.of("excludeFields", "Phone", "accept", "stale-column"));
    accounts.update(ids.get(0), Map.of("Phone", "unseen"));
    Instant whileLeftOut = syncAndPass();
    syncAndPass();
    assertThat(cell(whileLeftOut, 0, "Phone")).isEmpty();
    s.defaults.remove("excludeFields");
    Instant readAgain = syncAndPass();
    syncAndPass();
    assertThat(
            Stream.of(beforeTheField, whileLeftOut, readAgain).map(time -> cell(time, 0, "Phone")))
        .containsExactly("first", "", "unseen");
  }

  @Test
  void aValueThatARuleClearedWhileHistoryWasOffIsNoNull() {
    skipOnTrino();
    accounts.update(ids.get(0), Map.of("Phone", "555"));
    Instant time = syncAndPass();
    syncAndPass();
    s.defaults.remove("history");
    s.top.put("privacy", "{exclude: [Account.Phone]}");
    syncAndPass();
    s.top.remove("privacy");
    s.syncFinding("lifted-protection");
    s.accept("Account", "lifted-protection");
    syncAndPass();
    assertThat(cell(time, 0, "Phone")).isEmpty();
  }

  @Test
  void aFieldThatAnEarlierReleaseHadStoppedReadingIsBlank() {
    skipOnTrino();
    accounts.update(ids.get(0), Map.of("Phone", "frozen"));
    syncAndPass();
    s.defaults.putAll(Map.of("excludeFields", "Phone", "accept", "stale-column"));
    accounts.update(ids.get(0), Map.of("Phone", "unseen"));
    Instant time = syncAndPass();
    syncAndPass();
    forgetCoverage(Scenario.START.plusSeconds(3600));
    syncAndPass();
    assertThat(cell(time, 0, "Phone")).isEmpty();
  }

  @Test
  void aNewFieldIsBlankInTheRowsThatItsBackFillDidNotReach() {
    skipOnTrino();
    List<String> hidden = s.insert(accounts, 20);
    Instant time = syncAndPass();
    hidden.forEach(id -> accounts.setVisible(id, false));
    accounts.putField(Describes.field("Tier__c:string:9"));
    s.syncFinding("mass-delete", "--reconcile");
    s.syncFinding("mass-delete");
    assertThat(records(time).get(hidden.get(0))).containsEntry("Tier__c", "");
  }

  /** Makes the versions look like an earlier release's, which began to write them at that time. */
  private void forgetCoverage(Instant firstWrite) {
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'historyCoverage',"
            + " 'unknown')",
        "UPDATE {sf_account_versions} SET [_version_id] = CONCAT('%d-', [id]) WHERE [id] = '%s'"
            .formatted(firstWrite.toEpochMilli(), ids.get(1)),
        "DROP TABLE {sfmirror_history}");
  }

  @Test
  void protectedMaskedAndErasedValuesStayOut() {
    skipOnTrino();
    Stream.of("Email__c:email:80", "SSN__c:string:11", "Card__c:encryptedstring:16")
        .forEach(field -> accounts.putField(Describes.field(field)));
    accounts.update(
        ids.get(0),
        Map.of(
            "Email__c",
            "a@b.example",
            "SSN__c",
            "987-65",
            "Card__c",
            "4111",
            "Phone",
            "555",
            "Name",
            "#N/A"));
    s.org.permit("PermissionsViewEncryptedData", false);
    s.defaults.put("accept", "masked-field");
    s.top.put(
        "privacy",
        "{exclude: [Account.SSN__c], hash: ['type:email'], hashKey: '" + People.KEY + "'}");
    Instant time = syncAndPass();
    syncAndPass();
    s.run("erase", "Account", ids.get(1)).exits(Exit.OK);
    // No sync has applied this rule yet.
    s.top.put("privacy", "{exclude: [Account.Phone]}");

    Result result = export(time, "data-loader").exits(Exit.OK);

    assertThat(Csv.records(result.out()))
        .doesNotContainKey(ids.get(1))
        .containsEntry(
            ids.get(0),
            Map.of("Id", ids.get(0), "Name", "", "Phone", "", "Email__c", "", "Card__c", ""));
    assertThat(Csv.records(result.out()).get(ids.get(2)))
        .containsEntry("Phone", "")
        .containsEntry("Email__c", "");
    assertThat(result.err()).contains("Card__c, Email__c, Name, Phone");
  }

  private Instant completeFrom() {
    return VersionsOf.time(
        s.db.value("SELECT " + s.db.asText("[complete_from]") + " FROM {sfmirror_history}"));
  }

  private void assertCompleteSinceTheSyncBefore(Instant time) {
    assertThat(completeFrom()).isBetween(time.minusSeconds(3600), time.minusSeconds(3000));
  }

  @Test
  void aTimeThatHistoryDoesNotCoverIsRefused() {
    skipOnTrino();
    s.defaults.remove("history");
    Instant without = syncAndPass();
    export(without, "data-loader").fails(Exit.USAGE, "no history", "'history: true'");
    s.defaults.put("history", "true");
    Instant early = syncAndPass();
    syncAndPass();
    assertCompleteSinceTheSyncBefore(early);
    assertThat(
            export(without, "data-loader").fails(Exit.USAGE, "begins at " + completeFrom()).out())
        .isEmpty();
    assertThat(records(completeFrom())).hasSize(4);
    export(s.org.now(), "data-loader").fails(Exit.USAGE, "Run sync first");

    s.defaults.remove("history");
    Instant paused = syncAndPass();
    assertThat(completeFrom()).isNull();
    export(early, "data-loader", "--deleted").fails(Exit.USAGE, "not up to date");
    s.defaults.put("history", "true");
    Instant resumed = syncAndPass();
    syncAndPass();
    assertCompleteSinceTheSyncBefore(resumed);
    export(paused, "data-loader").fails(Exit.USAGE, "turned off");
    assertThat(records(early)).hasSize(4);

    s.defaults.put("keepHistory", "4h");
    syncAndPass();
    assertThat(completeFrom()).isEqualTo(s.org.now().minusSeconds(6 * 3600));
    export(early, "data-loader").fails(Exit.USAGE, "begins at " + completeFrom());

    s.defaults.remove("keepHistory");
    s.db.execute("DELETE FROM {sf_account_versions}");
    accounts.update(ids.get(0), Map.of("Name", "Again"));
    assertCompleteSinceTheSyncBefore(syncAndPass());
    s.db.execute("DROP TABLE {sf_account_versions}", "DROP TABLE {sf_account}");
    assertCompleteSinceTheSyncBefore(syncAndPass());
  }

  @Test
  void versionsOfAnEarlierReleaseAreCompleteFromTheirFirstWriteAndTheirNullsAreUnknown() {
    skipOnTrino();
    Instant early = syncAndPass();
    accounts.update(ids.get(0), Map.of("Phone", "555"));
    syncAndPass();
    forgetCoverage(early.minusSeconds(1800));
    syncAndPass();

    assertThat(completeFrom()).isEqualTo(early.minusSeconds(1740));
    assertThat(cell(early, 0, "Phone")).isEmpty();
    assertThat(cell(early, 1, "Phone")).isEqualTo("#N/A");
  }

  @Test
  void anotherToolsValuesCountOnlyOnceTheyHaveBeenCompared() {
    skipOnTrino();
    accounts.changeSilently(ids.get(0), Map.of("Phone", "never filled"));
    s.db.createSchema();
    s.db.execute("CREATE TABLE {sf_account} ([id] VARCHAR(18) PRIMARY KEY)");
    s.defaults.putAll(Map.of("deepReconcile", "off", "history", "false"));
    s.load();
    s.db.execute(
        "UPDATE {sf_account} SET [phone] = NULL",
        "UPDATE {sf_account} SET [name] = 'Stale' WHERE [name] = 'Row 1'");
    s.defaults.put("history", "true");
    Instant time = syncAndPass();
    syncAndPass();
    assertThat(cell(time, 0, "Phone")).isEmpty();

    s.run("verify", "--deep", "--repair").exits(Exit.OK);
    s.passHours(1);
    accounts.update(ids.get(2), Map.of("Phone", "spoiled"));
    syncAndPass();

    assertThat(List.of(cell(time, 0, "Phone"), cell(time, 1, "Name"), cell(time, 2, "Phone")))
        .containsExactly("", "", "#N/A");
    assertThat(records(time, "--changed")).containsOnlyKeys(ids.get(2));
  }

  @Test
  void aWideTableIsExportedWhole() {
    skipOnTrino();
    s.overrideDialect("row.columns=16");
    IntStream.range(0, 20).forEach(i -> accounts.putField(Describes.field("F" + i + "__c:int")));
    accounts.putField(Describes.readOnlyField("MasterRecordId:reference"));
    accounts.update(ids.get(0), Map.of("F0__c", "1", "F19__c", "2"));
    Instant before = syncAndPass();
    accounts.update(ids.get(0), Map.of("F19__c", "3"));
    accounts.update(ids.get(1), Map.of("MasterRecordId", ids.get(0)));
    accounts.delete(ids.get(1));
    syncAndPass();
    assertThat(s.db.names()).contains("sf_account_versions__part2");
    assertThat(records(before, "--changed").get(ids.get(0)))
        .hasSize(23)
        .containsEntry("F0__c", "1")
        .containsEntry("F19__c", "2");
    assertThat(s.db.value("sf_account_versions", "masterrecordid", ids.get(1)))
        .isEqualTo(ids.get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"remove", "flag"})
  void aMergedRecordsLastVersionSaysWhereItWent(String deletes) {
    assumeFalse(isTrino() && deletes.equals("flag"));
    s.defaults.put("deletes", deletes);
    accounts.putField(Describes.readOnlyField("MasterRecordId:reference"));
    syncAndPass();
    accounts.update(ids.get(1), Map.of("Name", "Duplicate"));
    syncAndPass();
    accounts.update(ids.get(1), Map.of("MasterRecordId", ids.get(0)));
    accounts.delete(ids.get(1));
    accounts.delete(ids.get(2));
    syncAndPass();

    VersionsOf versions = new VersionsOf(s, "sf_account");
    assertThat(versions.values(ids.get(1), "masterrecordid")).containsExactly(null, ids.get(0));
    assertThat(versions.values(ids.get(2), "masterrecordid")).containsExactly((String) null);
    versions.assertSound();
  }
}
