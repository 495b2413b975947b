package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** init and sync, as a user meets them. */
@OnTrino
@DependsOnSql
class StoryTest extends ContractTest {
  @Test
  void mergesNineThenNoneThenOneThenADelete() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 9);
    s.init();
    assertThat(s.db.count("{sf_account}")).isZero();
    s.passHours(1);

    Result first = s.sync().reads(9).changes(inserted(9));
    assertThat(first.first().toString())
        .isEqualTo(
            "{'name':'Account','table':'sf_account','status':'ok','extracted':9,'inserted':9,'updated':0,'deleted':0,'rejected':0,"
                    .replace('\'', '"')
                + "'windowStart':null,'watermark':'2026-03-04T09:00:00Z','warnings':[],'error':null,'problems':[]}"
                    .replace('\'', '"'));
    assertThat(first.json().path("apiCalls").asLong()).isEqualTo(s.org.apiCalls() - 4);

    s.passHours(1);
    assertThat(s.sync().reads(0).changesNothing().text("windowStart"))
        .isEqualTo("2026-03-04T09:50:00Z");

    String syncedAt = s.db.value("sf_account", "_synced_at", ids.get(1));
    accounts.update(ids.get(0), Map.of("Name", "Renamed"));
    s.sync().reads(1).changes(updated(1));
    s.sync("--full").reads(9).changesNothing();
    assertThat(s.db.value("sf_account", "_synced_at", ids.get(1))).isEqualTo(syncedAt);
    assertThat(s.db.value("sf_account", "_synced_at", ids.get(0))).isGreaterThan(syncedAt);

    accounts.delete(ids.get(2));
    s.sync().changes(deleted(1));
    s.assertMirrored(accounts);
    accounts.undelete(ids.get(2));
    s.sync().changes(inserted(1));
    s.assertMirrored(accounts);
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void createsTablesAsDescribed() throws SQLException {
    ObjectNode odd = Describes.field("Order:string:10").put("label", "It's; a \\ {{label}} ?");
    OrgObject accounts =
        s.accounts("BillingAddress:address", "BillingCity:string:40", "Photo:base64");
    accounts.putField(odd);
    assertThat(s.init().warnings()).contains("base64", "Photo");

    assertThat(s.db.columns("sf_account"))
        .containsExactly(
            "id",
            "isdeleted",
            "createddate",
            "lastmodifieddate",
            "systemmodstamp",
            "name",
            "billingcity",
            "order",
            "_synced_at",
            "_exact");
    assertThat(
            s.db.column(
                "SELECT column_name" + s.db.columnsOf("sf_account") + " AND is_nullable = 'NO'"))
        .containsExactly("id");
    assertThat(s.db.comment("sf_account", "order")).isEqualTo(odd.path("label").asText());
    if (!isTrino()) {
      assertThat(s.db.indexedColumns("sf_account"))
          .containsExactlyInAnyOrderElementsOf(
              database.is(Kind.DUCKDB) ? List.of() : List.of("lastmodifieddate", "systemmodstamp"));
    }
  }

  @Test
  void initRefusesKeepsOrRecreatesWhatExists() {
    OrgObject accounts = s.accounts();
    s.org.define(Describes.object("Contact", "003"));
    s.insert(accounts, 2);
    s.defaults.put("watermark", "stored");
    s.load();
    s.top.put("objects", "[Contact, Account]");

    s.run("init").fails(Exit.USAGE, "sf_account", "--if-not-exists", "--drop");
    assertThat(s.db.names()).doesNotContain("sf_contact");
    s.init("--if-not-exists");
    assertThat(s.db.names()).contains("sf_contact");
    assertThat(s.db.count("{sf_account}")).isEqualTo(2);

    s.init("--drop");
    assertThat(s.db.count("{sf_account}")).isZero();
    assertThat(s.sync().object("Account").path("windowStart").isNull())
        .as("the checkpoint was reset")
        .isTrue();
    s.assertMirrored(accounts);
  }

  @Test
  void dryRunsPrintAndWriteNothing() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    assertThat(s.run("init", "--dry-run").exits(Exit.OK).out())
        .contains("CREATE SCHEMA", "CREATE TABLE", "sf_account");
    assertThat(s.run("sync", "--dry-run", "--create-missing").exits(Exit.OK).out())
        .contains("CREATE TABLE", "window: everything");
    assertThat(folder.resolve("salesforce.duckdb")).doesNotExist();
    assertThat(s.db.names()).isEmpty();

    s.load();
    s.insert(accounts, 1);
    accounts.putField(Describes.field("Added__c:date"));
    List<List<String>> checkpoints = s.db.rows("SELECT * FROM {sfmirror_checkpoints}");
    String plan = s.run("sync", "--dry-run").exits(Exit.OK).out();
    assertThat(plan)
        .contains(
            "window: from 2026-03-04T09:50:00Z",
            "FROM Account WHERE SystemModstamp >= 2026-03-04T09:50:00Z",
            database.is(Kind.SQLSERVER) ? "ADD \"added__c\"" : "ADD COLUMN",
            "sfw_account");
    boolean oldPostgres = database.label().matches("PostgreSQL 1[0-4].*");
    assertThat(plan)
        .contains(
            database.is(Kind.MYSQL)
                ? "ON DUPLICATE KEY UPDATE"
                : database.is(Kind.SQLSERVER)
                    ? "UPDATE t SET"
                    : oldPostgres ? "ON CONFLICT" : "MERGE INTO");
    assertThat(s.db.count("{sf_account}")).isEqualTo(2);
    assertThat(s.db.columns("sf_account")).doesNotContain("added__c");
    assertThat(s.db.rows("SELECT * FROM {sfmirror_checkpoints}")).isEqualTo(checkpoints);
    assertThat(s.db.count("{sfmirror_runs}")).isEqualTo(1);
  }

  @Test
  void aMissingTablePointsToInit() {
    s.accounts();
    s.run("sync").fails(Exit.USAGE, "sf_account", "sfmirror init", "--create-missing");
    assertThat(s.db.names()).isEmpty();
  }

  @Test
  void aKeptWorkTableIsNeverMergedAgain() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.passHours(1);
    s.sync("--create-missing", "--keep-work-tables");
    assertThat(s.db.ids(s.db.workTable("sfw_account"))).containsExactlyInAnyOrderElementsOf(ids);
    accounts.hardDelete(ids.get(0));
    accounts.update(ids.get(1), Map.of("Name", "Edited"));
    s.sync().changes(updated(1), deleted(1));
    s.assertMirrored(accounts);
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void namesFollowThePrefixTheCaseAndTheLengthLimit() {
    assumeFalse(isTrino(), "Trino has every name in lower case");
    skipOnBabelfish("cuts names at 63 characters, and has them in lower case in its catalog");
    String longName = "Very" + "Long".repeat(70);
    OrgObject object =
        s.org.define(
            Describes.object(
                longName + "__c", "a01", longName + "A__c:string:9", longName + "B__c:string:9"));
    String id = object.insert(Map.of(longName + "A__c", "a"));
    s.insert(s.accounts(), 1);
    s.top.put("objects", "['*__c', {name: account, table: Firms}]");
    s.target.putAll(Map.of("tablePrefix", "crm-", "identifierCase", "upper"));
    String table = s.load().first().path("table").asText();
    assertThat(table).matches("CRM-VERYLONG\\w+_[0-9A-F]{8}");
    assertThat(s.db.names()).contains("CRM-FIRMS", table);
    assertThat(s.db.columns("CRM-FIRMS")).contains("ID", "NAME", "_SYNCED_AT");
    object.update(id, Map.of(longName + "B__c", "b"));
    s.sync().changes(updated(1));
    assertThat(s.db.rows("SELECT * FROM \"" + s.schema + "\".\"" + table + "\"").get(0))
        .containsSequence("a", "b");

    s.target.putAll(Map.of("tablePrefix", "", "identifierCase", "preserve"));
    s.sync("--create-missing", "--objects", "Account").changes(inserted(1));
    assertThat(s.db.columns("Firms")).contains("Id", "Name");
  }

  @Test
  void takesOverATableThatSomethingElseCreatedAndNeverDropsIt() {
    OrgObject accounts = s.accounts("Amount:currency");
    String old = accounts.insert(Map.of("Name", "Old", "Amount", "1.23456"));
    String absent = accounts.insert(Map.of("Name", "Absent"));
    s.passHours(10);
    accounts.insert(Map.of("Name", "New"));
    s.db.createSchema();
    s.db.execute(
        "CREATE TABLE {sf_account} ([id] VARCHAR(18)"
            + primaryKey()
            + ", [name] VARCHAR(20) NOT NULL,"
            + " [amount] DECIMAL(18,2), [lastmodifieddate] TIMESTAMP"
            + (isTrino() ? "" : " NULL")
            + ", [mine] VARCHAR(10))",
        "INSERT INTO {sf_account} VALUES ('"
            + old
            + "', 'Old', 1.23, TIMESTAMP '2026-03-04 09:00:00', 'kept'),"
            + " ('001000000000000AAA', 'Gone', 0, TIMESTAMP '2026-03-04 12:00:00', NULL)");
    accounts.update(absent, Map.of("Name", ""));

    assertThat(s.sync().changes(inserted(2), updated(1), deleted(1)).text("windowStart"))
        .isEqualTo("2026-03-04T11:50:00Z");
    s.assertMirrored(accounts);
    assertThat(s.db.value("sf_account", "mine", old)).isEqualTo("kept");
    s.run("init", "--drop").fails(Exit.USAGE, "did not create", "sf_account");
    s.assertMirrored(accounts);
  }

  @Test
  void valuesThatAnotherToolHadToCutAreReadAgain() {
    OrgObject accounts =
        s.org.define(
            Describes.bare(
                "Account",
                "001",
                "Id:id",
                "LastModifiedDate:datetime",
                "Name:string:80",
                "Amount:currency"));
    String old = accounts.insert(Map.of("Name", "A long name", "Amount", "1.23456"));
    s.passHours(1);
    String recent = accounts.insert(Map.of());
    s.db.createSchema();
    s.db.execute(
        "CREATE TABLE {sf_account} ([id] VARCHAR(18)"
            + primaryKey()
            + ", [name] VARCHAR(6), [amount]"
            + " DECIMAL(18,2), [lastmodifieddate] "
            + (database.is(Kind.MYSQL) ? "DATETIME" : "TIMESTAMP")
            + "(3))",
        "INSERT INTO {sf_account} VALUES ('"
            + old
            + "', '"
            + (database.is(Kind.DUCKDB) || isTrino() ? "A long name" : "A long")
            + "', 1.23, TIMESTAMP '2026-03-04 09:00:00'), ('"
            + recent
            + "', NULL, NULL, TIMESTAMP '2026-03-04 10:00:00')");
    assertThat(s.sync().changes(updated(1)).warnings()).contains("Took over", "verify --deep");
    s.assertMirrored(accounts);
  }

  @Test
  void refusesTablesThatAreInTheWay() {
    s.insert(s.accounts(), 1);
    s.db.createSchema();
    s.db.execute(
        "CREATE TABLE {sfw_account} ([mine] INTEGER)", "INSERT INTO {sfw_account} VALUES (7)");
    s.run("init").fails(Exit.USAGE, "sfw_account", "workPrefix");
    s.run("sync", "--create-missing").fails(Exit.USAGE, "sfw_account", "workPrefix");
    assertThat(s.db.names()).containsExactly("sfw_account");
    assertThat(s.db.value("SELECT [mine] FROM {sfw_account}")).isEqualTo("7");

    s.target.put("workPrefix", "tmp_");
    s.db.execute("CREATE TABLE {sf_account} ([id] VARCHAR(18), [name] VARCHAR(20))");
    if (isTrino()) {
      // No table has a key there, so only duplicates make one unusable.
      s.db.execute(
          "INSERT INTO {sf_account} VALUES ('001000000000009AAA', 'Once'), ('001000000000009AAA',"
              + " 'Twice')");
    }
    s.run("sync").fails(Exit.USAGE, "sf_account", isTrino() ? "Ids more than once" : "primary key");
    assertThat(s.db.columns("sf_account")).containsExactly("id", "name");
  }

  @Test
  void severalConfigsShareASchema() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.load();
    s.target.put("tablePrefix", "other_");
    s.account("where: \"Name = 'Row 1'\"");
    s.load().changes(inserted(1));
    s.target.remove("tablePrefix");
    s.top.put("objects", "Account");
    s.sync().reads(0);
    s.assertMirrored(accounts);
    assertThat(s.db.count("{other_account}")).isEqualTo(1);
  }

  private String primaryKey() {
    return isTrino() ? "" : " PRIMARY KEY";
  }
}
