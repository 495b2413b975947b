package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.TestDatabase.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other tools' tables, as those tools create them, and the queries that go by their columns. */
@OnTrino
class MovingInTest extends ContractTest {
  private static final String STAMP = "'2026-03-04 09:00:00'";

  private OrgObject accounts;
  private List<String> ids;
  private final String gone = RecordIds.numbered("001", "Zz", 1);

  @BeforeEach
  void anOrgWithFourAccounts() {
    accounts = s.accounts();
    ids = s.insert(accounts, 4);
    s.target.putAll(Map.of("tablePrefix", "", "identifierCase", "snake"));
    s.defaults.putAll(Map.of("deletes", "flag", "deepReconcile", "off"));
    s.db.createSchema();
  }

  private String time() {
    return switch (database.kind()) {
      case MYSQL -> "DATETIME(6)";
      case POSTGRESQL, TRINO -> "TIMESTAMP(6) WITH TIME ZONE";
      default -> "TIMESTAMP(6)";
    };
  }

  private String timeOf(String text) {
    return isTrino() ? "TIMESTAMP " + text : text;
  }

  /** The Ids' collation ignores case where the database has such a one. */
  private String idType() {
    return switch (database.kind()) {
      case MYSQL -> "VARCHAR(18) CHARACTER SET latin1 COLLATE latin1_general_ci";
      case SQLSERVER -> "NVARCHAR(18)";
      default -> "VARCHAR(18)";
    };
  }

  /**
   * With the four accounts, whose values of the further columns are these, and the row of a deleted
   * one.
   */
  private void createTable(boolean hasKey, String columns, String ofLive, String ofDeleted) {
    s.db.execute(
        "CREATE TABLE {account} ([id] %s%s, [is_deleted] BOOLEAN, [created_date] %3$s, [last_modified_date] %3$s, [system_modstamp] %3$s, [name] VARCHAR(765), %4$s)"
            .formatted(idType(), hasKey && !isTrino() ? " PRIMARY KEY" : "", time(), columns));
    String row = "('%s', FALSE" + (", " + timeOf(STAMP)).repeat(3) + ", '%s', %s)";
    Stream<String> rows =
        Stream.concat(
            IntStream.range(0, 4).mapToObj(i -> row.formatted(ids.get(i), "Row " + i, ofLive)),
            Stream.ofNullable(ofDeleted).map(values -> row.formatted(gone, "Gone", values)));
    s.db.execute(rows.collect(joining(", ", "INSERT INTO {account} VALUES ", "")));
    // The first run reads the newest rows again in any case, so a newer one keeps it from these.
    s.passHours(1);
    String newest = accounts.insert(Map.of("Name", "Newest"));
    s.db.execute(
        ("INSERT INTO {account} VALUES " + row.replace("09:00", "10:00"))
            .formatted(newest, "Newest", ofLive));
    s.passHours(1);
  }

  private void createFivetranTable(String flagType, String no, String yes) {
    createTable(
        true,
        "[_fivetran_deleted] " + flagType + ", [_fivetran_synced] " + time(),
        no + ", " + timeOf(STAMP),
        yes + ", " + timeOf(STAMP));
  }

  private List<String> liveIds() {
    return accounts.rows().stream()
        .filter(row -> !"true".equals(row.get("IsDeleted")))
        .map(row -> row.get("Id"))
        .toList();
  }

  private void assertShowsTheLiveRows(String condition) {
    assertThat(s.db.column("SELECT [id] FROM {account} WHERE " + condition))
        .containsExactlyInAnyOrderElementsOf(liveIds());
  }

  /** Returns the Ids of all rows that it has changed. */
  private List<String> insertFiveAndDeleteThree() {
    s.passHours(1);
    List<String> changed = new ArrayList<>(s.insert(accounts, 5));
    accounts.delete(ids.get(0));
    accounts.delete(ids.get(1));
    accounts.hardDelete(ids.get(2));
    changed.addAll(ids.subList(0, 3));
    s.passHours(1);
    s.sync().changes(inserted(5), deleted(3));
    return changed;
  }

  @ParameterizedTest
  @CsvSource({
    "BOOLEAN, FALSE, TRUE",
    "SMALLINT, 0, 1",
    "VARCHAR(5), '''false''', '''true'''",
    "BIT(1), 0, 1"
  })
  void queriesByFivetransColumnsStayRight(String type, String no, String yes) {
    assumeTrue(
        type.equals("BOOLEAN") || (type.equals("BIT(1)") ? database.is(Kind.MYSQL) : !isTrino()));
    createFivetranTable(type, no, yes);
    String isLive = "[_fivetran_deleted] = " + no;

    assertThat(s.sync().changes(deleted(1)).warnings()).doesNotContain("_fivetran");
    assertShowsTheLiveRows(isLive);
    s.db.execute(
        "UPDATE {account} SET [_fivetran_synced] = "
            + timeOf(STAMP)
            + " WHERE [id] = '"
            + gone
            + "'");
    List<String> changed = insertFiveAndDeleteThree();

    assertShowsTheLiveRows(isLive);
    assertThat(
            s.db.column(
                "SELECT [id] FROM {account} WHERE [_fivetran_synced] > "
                    + timeOf(STAMP)
                    + " AND [id] <> '"
                    + gone
                    + "'"))
        .containsExactlyInAnyOrderElementsOf(changed);
    accounts.undelete(ids.get(0));
    s.passHours(1);
    s.sync().changes(updated(1));
    assertShowsTheLiveRows(isLive);
  }

  @Test
  void manyRowsAreKeptUpAsFewAre() {
    skipOnTrino();
    createFivetranTable("BOOLEAN", "FALSE", "TRUE");
    s.sync();
    s.insert(accounts, 600);
    accounts.hardDelete(ids.get(0));
    s.passHours(1);
    s.sync().changes(inserted(600), deleted(1));
    assertShowsTheLiveRows("[_fivetran_deleted] = FALSE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"flag", "remove"})
  void aRowThatWasMarkedByMistakeIsLiveAgain(String deletes) {
    skipOnTrino();
    s.defaults.put("deletes", deletes);
    createFivetranTable("BOOLEAN", "FALSE", "TRUE");
    s.db.execute("UPDATE {account} SET [_fivetran_deleted] = TRUE WHERE [name] = 'Row 1'");
    s.sync();
    assertShowsTheLiveRows("[_fivetran_deleted] = FALSE");
  }

  @Test
  void aTableThatAnEarlierReleaseTookOverCatchesUp() {
    skipOnTrino();
    createFivetranTable("BOOLEAN", "FALSE", "TRUE");
    s.sync();
    insertFiveAndDeleteThree();
    s.db.execute(
        "UPDATE {account} SET [_fivetran_deleted] = NULL WHERE [_synced_at] IS NOT NULL",
        "UPDATE {account} SET [_fivetran_deleted] = FALSE WHERE [_deleted_at] IS NOT NULL",
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'otherTool', 'unknown')");
    s.passHours(1);
    s.sync().changesNothing();
    assertShowsTheLiveRows("[_fivetran_deleted] = FALSE");
  }

  @Test
  void stitchsDeletedRowsKeepTheirTimeAndItsDatesBecomeDates() {
    accounts.putField(Describes.field("Founded__c:date"));
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Founded__c", "1999-05-01")));
    String date = timeOf("'1999-05-01 00:00:00'");
    createTable(
        true,
        "[founded__c] %1$s, [_sdc_deleted_at] %1$s, [_sdc_batched_at] %1$s, [_sdc_sequence] BIGINT"
            .formatted(time()),
        date + ", NULL, " + timeOf(STAMP) + ", 1",
        date + ", " + timeOf(STAMP) + ", " + timeOf(STAMP) + ", 1");
    s.defaults.remove("deletes");
    s.defaults.put("history", "true");

    s.syncFinding("kept-rows").hasProblem("kept-rows", "1 row that the other tool marked");
    assertThat(s.db.ids("account_versions"))
        .as("a marked row has no version")
        .doesNotContain(gone)
        .containsAll(ids);
    s.defaults.put("deletes", "flag");
    s.sync();
    List<String> changed = insertFiveAndDeleteThree();

    assertShowsTheLiveRows("[_sdc_deleted_at] IS NULL");
    assertThat(s.db.column("SELECT [id] FROM {account} WHERE [_sdc_deleted_at] = " + timeOf(STAMP)))
        .containsExactly(gone);
    assertThat(
            s.db.column(
                "SELECT [id] FROM {account} WHERE [_sdc_sequence] > 1 AND [_sdc_batched_at] > "
                    + timeOf(STAMP)))
        .containsAll(changed);
    assertThat(s.db.type("account", "founded__c")).isEqualTo("date");
    assertThat(s.db.value("account", "founded__c", gone)).isEqualTo("1999-05-01");
  }

  /** Runs the statements that check prints for a table that cannot be taken over. */
  private void mendAsCheckSays(String... words) {
    skipOnBabelfish("takes no COLLATE in ALTER COLUMN");
    JsonNode findings = s.json("check").exits(Exit.USAGE).json().path("findings");
    String message =
        findings.findValuesAsText("message").stream()
            .filter(text -> text.contains("cannot take over"))
            .findFirst()
            .orElseThrow();
    assertThat(message).contains(words);
    s.json("sync").exits(Exit.USAGE);
    assertThat(s.db.columns("account")).doesNotContain("_synced_at");
    String statements = message.split("Run: ")[1];
    s.db.execute(database.is(Kind.SQLSERVER) ? new String[] {statements} : statements.split(";"));
    s.run("check").exits(Exit.OK);
  }

  @Test
  void airbytesTableIsTakenOverAfterTheStatementsThatCheckPrints() {
    String json = database.is(Kind.MYSQL) ? "JSON" : "VARCHAR(99)";
    createTable(
        false,
        "[_airbyte_raw_id] VARCHAR(36) NOT NULL, [_airbyte_extracted_at] %s NOT NULL, [_airbyte_meta] %s NOT NULL, [note] VARCHAR(9)%s"
            .formatted(time(), json, isTrino() ? "" : " DEFAULT 'x' NOT NULL"),
        "'raw', " + timeOf(STAMP) + ", '{ }', 'x'",
        null);
    String typeBefore = s.db.type("account", "_airbyte_meta");

    mendAsCheckSays("no field fills _airbyte_raw_id", "no field fills _airbyte_meta");
    assertThat(s.sync().warnings()).contains("not updated: _airbyte_meta, note.");
    List<String> changed = insertFiveAndDeleteThree();

    assertShowsTheLiveRows("[is_deleted] = FALSE AND [_airbyte_raw_id] IS NOT NULL");
    assertThat(
            s.db.column(
                "SELECT [id] FROM {account} WHERE [_airbyte_extracted_at] > " + timeOf(STAMP)))
        .containsExactlyInAnyOrderElementsOf(changed);
    assertThat(s.db.type("account", "_airbyte_meta")).isEqualTo(typeBefore);
  }

  @Test
  void dltsLoadIdsGoOnGrowing() {
    skipOnTrino();
    createTable(
        false,
        "[_dlt_load_id] VARCHAR(64) NOT NULL, [_dlt_id] VARCHAR(64) NOT NULL",
        "'1700000000.5', 'dlt'",
        null);
    mendAsCheckSays("id is not its primary key", "_dlt_load_id");
    s.sync();
    List<String> changed = insertFiveAndDeleteThree();
    assertThat(
            s.db.column(
                "SELECT [id] FROM {account} WHERE [_dlt_load_id] > '1700000000.5' AND [_dlt_id] IS"
                    + " NOT NULL"))
        .containsExactlyInAnyOrderElementsOf(changed);
  }

  @ParameterizedTest
  @CsvSource({"snake, tier_c, tier__c", "lower, tier__c, tier_c"})
  void ofTwoColumnsForOneFieldNeitherIsTrusted(String letterCase, String used, String other) {
    skipOnTrino();
    accounts.putField(Describes.field("Tier__c:string:20"));
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Tier__c", "Gold")));
    s.target.put("identifierCase", letterCase);
    createTable(
        true, "[%s] VARCHAR(99), [%s] VARCHAR(99)".formatted(used, other), "'Stale', 'Gold'", null);

    s.syncFinding("stale-column").hasProblem("stale-column", other);

    assertThat(s.db.column("SELECT [" + used + "] FROM {account} WHERE [name] <> 'Newest'"))
        .hasSize(4)
        .containsOnly("Gold");
  }

  @Test
  void namesWithCapitalsAreMatchedUnderPreserve() {
    skipOnTrino();
    s.target.put("identifierCase", "preserve");
    s.db.execute(
        "CREATE TABLE {Account} ([Id] "
            + idType()
            + " PRIMARY KEY, [name] VARCHAR(765), [_SDC_DELETED_AT] VARCHAR(40))");
    s.passHours(1);
    s.sync();
    insertFiveAndDeleteThree();
    assertThat(
            s.db.column(
                "SELECT [Id] FROM {Account} WHERE [_SDC_DELETED_AT] IS NULL AND [name] IS NOT"
                    + " NULL"))
        .containsExactlyInAnyOrderElementsOf(liveIds());
  }

  @Test
  void longTextColumnsAndTimesAsTextAreTakenOver() {
    skipOnTrino();
    Stream.of("A__c:string:80", "B__c:string:80")
        .forEach(field -> accounts.putField(Describes.field(field)));
    String charset = database.is(Kind.MYSQL) ? " CHARACTER SET utf8mb4" : "";
    s.db.execute(
        "CREATE TABLE {account} ([id] VARCHAR(256) PRIMARY KEY, [a_c] %1$s, [b_c] %1$s, [last_modified_date] VARCHAR(1024)%2$s, [system_modstamp] VARCHAR(1024)%2$s)"
            .formatted(database.is(Kind.MYSQL) ? "TEXT" + charset : "VARCHAR(4000)", charset));
    s.defaults.put("history", "true");
    s.passHours(1);
    s.sync();
    insertFiveAndDeleteThree();
    assertShowsTheLiveRows("[is_deleted] = FALSE");
    s.run("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void anAddressAsJsonIsNamedAsStale() {
    skipOnTrino();
    accounts.putField(Describes.readOnlyField("BillingAddress:address"));
    createTable(true, "[billing_address] VARCHAR(99)", "'{ }'", null);
    s.syncFinding("stale-column").hasProblem("stale-column", "billing_address", "its parts");
  }
}
