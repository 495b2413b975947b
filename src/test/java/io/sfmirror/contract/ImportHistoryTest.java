package io.sfmirror.contract;

import static io.sfmirror.support.Count.updated;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Csv;
import io.sfmirror.support.Exit;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.VersionsOf;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Other tools' histories, in front of sfmirror's. The org's rows are stamped 2026-03-04 09:00. */
@OnTrino
class ImportHistoryTest extends ContractTest {
  private static final String ACTIVE = "9999-12-31 23:59:59.999";

  private OrgObject accounts;
  private List<String> ids;
  private VersionsOf versions;
  private final String gone = RecordIds.numbered("001", "Zz", 1);
  private final String goneUnseen = RecordIds.numbered("001", "Zz", 2);

  @BeforeEach
  void threeAccounts() {
    accounts = s.accounts("Email__c:email:80", "Paid__c:currency", "Due__c:date");
    ids = s.insert(accounts, 3);
    s.defaults.put("history", "true");
    versions = new VersionsOf(s, "sf_account");
    s.db.createSchema();
  }

  private String timeType() {
    return switch (database.kind()) {
      case MYSQL -> "DATETIME(6)";
      case POSTGRESQL, TRINO -> "TIMESTAMP(6) WITH TIME ZONE";
      default -> "TIMESTAMP(6)";
    };
  }

  private String time(String text) {
    return text == null ? "NULL" : (isTrino() ? "TIMESTAMP '" : "'") + text + "'";
  }

  private void createTable(String name, String ownColumns) {
    s.db.execute(
        ("CREATE TABLE {%s} ([id] VARCHAR(18), [is_deleted] BOOLEAN, [name] VARCHAR(999), [email_c]"
                + " VARCHAR(99), [paid_c] DOUBLE PRECISION, [due_c] VARCHAR(30), "
                + ownColumns
                + ")")
            .formatted(name, timeType()));
  }

  private String row(String id, String name, String... times) {
    return "('%s', %s, '%s', 'old@private.example', 10.5, '2025-05-01', %s)"
        .formatted(
            id,
            name.equals("In the bin") ? "TRUE" : "FALSE",
            name,
            Stream.of(times).map(this::time).collect(joining(", ")));
  }

  private void insert(String table, String... rows) {
    s.db.execute("INSERT INTO {" + table + "} VALUES " + String.join(", ", rows));
  }

  /** Fivetran began on 1 February. */
  private void createFivetranHistory(String table) {
    createTable(table, "[_fivetran_start] %2$s, [_fivetran_end] %2$s, [_fivetran_synced] %2$s");
    String synced = "2026-02-01 00:00:00";
    insert(
        table,
        row(ids.get(0), "First", "2025-01-01 00:00:00", "2026-02-09 23:59:59.999", synced),
        row(ids.get(0), "Second", "2026-02-10 00:00:00", "2026-03-04 08:59:59.999", synced),
        row(ids.get(0), "Row 0", "2026-03-04 09:00:00", ACTIVE, synced),
        row(ids.get(1), "Behind", "2026-01-01 00:00:00", ACTIVE, synced),
        row(gone, "Gone", "2026-01-01 00:00:00", "2026-02-19 23:59:59.999", synced),
        row(gone, "In the bin", "2026-02-20 00:00:00", ACTIVE, synced),
        row(goneUnseen, "Unseen", "2026-01-01 00:00:00", ACTIVE, synced));
  }

  private Result importFrom(String table) {
    return s.json("import-history", "Account", "--from", table);
  }

  private List<String> story(String id) {
    return versions.of(id, "name").stream()
        .map(
            version ->
                version.value()
                    + " "
                    + version.from().toString().substring(0, 10)
                    + " "
                    + version.reason())
        .toList();
  }

  @Test
  void aTableInHistoryModeIsRefusedWithStepsThatWork() {
    createFivetranHistory("sf_account");
    List<List<String>> source = s.db.rows("SELECT [id], [name], [email_c] FROM {sf_account}");
    String advice =
        s.run("sync")
            .fails(Exit.USAGE, "table of history", "import-history Account --from sf_account_old")
            .err();
    s.db.execute(advice.split("Rename it with: |; Then")[1]);
    importFrom("sf_account_old").fails(Exit.USAGE, "run sync first");
    s.load();

    Result result = importFrom(s.schema + ".sf_account_old").exits(Exit.OK);

    assertThat(List.of(result.number("read"), result.number("imported"))).containsExactly(7L, 5L);
    assertThat(result.text("completeFrom")).isEqualTo("2026-02-01T00:00:00Z");
    assertThat(story(ids.get(0)))
        .containsExactly(
            "First 2025-01-01 changed", "Second 2026-02-10 changed", "Row 0 2026-03-04 null");
    assertThat(story(ids.get(1)))
        .containsExactly("Behind 2026-01-01 changed", "Row 1 2026-03-04 null");
    assertThat(story(gone)).containsExactly("Gone 2026-01-01 deleted");
    assertThat(versions.of(gone, "name").get(0).to()).isEqualTo("2026-02-20T00:00:00Z");
    assertThat(story(goneUnseen)).containsExactly("Unseen 2026-01-01 deleted");
    versions.assertSound();
    String csv =
        s.run("export", "Account", "--as-of", "2026-02-15", "--deleted", "--for", "data-loader")
            .exits(Exit.OK)
            .out();
    assertThat(Csv.records(csv))
        .containsOnlyKeys(gone, goneUnseen)
        .containsEntry(
            gone,
            Map.of(
                "Id",
                gone,
                "Name",
                "Gone",
                "Email__c",
                "old@private.example",
                "Paid__c",
                "10.5",
                "Due__c",
                "2025-05-01"));

    assertThat(importFrom("sf_account_old").exits(Exit.OK).number("imported")).isZero();
    assertThat(s.db.rows("SELECT [id], [name], [email_c] FROM {sf_account_old}"))
        .containsExactlyInAnyOrderElementsOf(source);
    assertThat(s.db.names()).noneMatch(name -> name.contains("import"));
    accounts.update(ids.get(0), Map.of("Name", "Later"));
    s.passHours(1);
    assertThat(s.sync().changes(updated(1)).warnings()).isEqualTo("[]");
    versions.assertSound();
  }

  @Test
  void rulesErasuresAndTheFilterAreObeyed() {
    skipOnTrino();
    createFivetranHistory("old");
    s.defaults.put("where", "Name != 'Row 1'");
    s.load();
    s.run("erase", "Account", gone).exits(Exit.OK);
    s.top.put(
        "privacy",
        "{exclude: [Account.Paid__c], hash: ['type:email', Account.Due__c], hashKey: '"
            + People.KEY
            + "'}");
    importFrom("old").fails(Exit.USAGE, "Run sync first");
    s.sync();

    assertThat(importFrom("old").exits(Exit.OK).number("leftOut")).isEqualTo(2);

    assertThat(s.db.ids("sf_account_versions")).doesNotContain(gone, ids.get(1));
    assertThat(
            s.db.rows(
                "SELECT [email__c], [paid__c], [due__c] FROM {sf_account_versions} WHERE [name] ="
                    + " 'First'"))
        .containsExactly(
            Arrays.asList(
                People.hash(People.KEY, "old@private.example"),
                null,
                People.hash(People.KEY, "2025-05-01")));
  }

  @Test
  void aTableThatIsOnlyAppendedToGoesByItsStamps() {
    skipOnTrino();
    s.overrideDialect("row.columns=12");
    createTable("sf_account", "[systemmodstamp] %2$s, [_airbyte_extracted_at] %2$s");
    String longName = "x".repeat(400);
    insert(
        "sf_account",
        row(ids.get(0), "Second", "2026-02-10 00:00:00", "2026-02-11 00:00:00"),
        row(ids.get(0), "Second", "2026-02-10 00:00:00", "2026-02-12 00:00:00"),
        row(ids.get(0).substring(0, 15), longName, "2026-01-01 00:00:00", "2026-02-02 00:00:00"));
    s.db.execute("UPDATE {sf_account} SET [due_c] = 'soon' WHERE [name] = 'Second'");
    s.db.execute(
        s.run("sync")
            .fails(Exit.USAGE, "table of history")
            .err()
            .split("Rename it with: |; Then")[1]);
    s.load();

    Result result = importFrom("sf_account_old").exits(Exit.OK);

    assertThat(result.warnings())
        .contains("lack them: CreatedDate, LastModifiedDate.", "were left out: Due__c.");
    assertThat(result.text("completeFrom")).isEqualTo("2026-02-02T00:00:00Z");
    assertThat(story(ids.get(0)))
        .containsExactly(
            longName + " 2026-01-01 changed", "Second 2026-02-10 changed", "Row 0 2026-03-04 null");
    assertThat(versions.values(ids.get(0), "due__c")).containsExactly("2025-05-01", null, null);
    String csv =
        s.run("export", "Account", "--as-of", "2026-02-15", "--for", "data-loader")
            .exits(Exit.OK)
            .out();
    assertThat(Csv.records(csv).get(ids.get(0)))
        .as("an imported null blanks nothing")
        .containsEntry("Due__c", "");
    versions.assertSound();
  }

  @Test
  void roundedNumbersAndTheOtherToolsHashesAreNotExported() {
    skipOnTrino();
    String single = database.is(Kind.MYSQL) ? "FLOAT" : "REAL";
    s.db.execute(
        "CREATE TABLE {old} ([id] VARCHAR(18), [email_c] VARCHAR(99), [paid_c] %s, [_dlt_valid_from] %s)"
            .formatted(single, timeType()));
    insert(
        "old",
        "('%s', '%s=', 1234567.89, %s)"
            .formatted(ids.get(0), "aB/".repeat(14) + "c", time("2026-01-01 00:00:00")));
    s.load();
    assertThat(importFrom("old").exits(Exit.OK).warnings()).contains("were left out: Paid__c.");
    String csv =
        s.run("export", "Account", "--as-of", "2026-02-15", "--for", "data-loader")
            .exits(Exit.OK)
            .out();
    assertThat(Csv.records(csv).get(ids.get(0)))
        .containsEntry("Paid__c", "")
        .containsEntry("Email__c", "");
  }

  @Test
  void aWrongTableImportsNothing() {
    skipOnTrino();
    createTable("old", "[_dlt_valid_from] %2$s, [_dlt_valid_to] %2$s");
    insert(
        "old",
        IntStream.range(0, 600)
            .mapToObj(
                i ->
                    row(
                        RecordIds.numbered("001", "Zz", i),
                        "Old",
                        "2026-01-01 00:00:00",
                        "2026-02-01 00:00:00"))
            .toArray(String[]::new));
    insert("old", row(RecordIds.make("003", 1), "A contact", "2026-01-01 00:00:00", null));
    s.db.execute("CREATE TABLE {plain} ([id] VARCHAR(18))");
    createTable("latest", "[systemmodstamp] %2$s");
    insert("latest", row(ids.get(0), "Only state", "2026-01-01 00:00:00"));
    s.load();

    importFrom("old").fails(Exit.USAGE, "begin with 001");
    importFrom("latest").fails(Exit.USAGE, "no history");
    importFrom("plain").fails(Exit.USAGE, "_fivetran_start");
    importFrom("sf_account_versions").fails(Exit.USAGE, "sfmirror has written");
    importFrom("x\"; DROP TABLE old").fails(Exit.USAGE, "is not there");
    assertThat(versions.count()).isEqualTo(3);

    s.db.execute("DELETE FROM {old} WHERE [name] = 'A contact'");
    assertThat(importFrom("old").exits(Exit.OK).text("completeFrom"))
        .isEqualTo("2026-01-01T00:00:00Z");
    assertThat(versions.count()).isEqualTo(603);
  }
}
