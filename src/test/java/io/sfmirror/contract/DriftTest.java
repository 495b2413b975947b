package io.sfmirror.contract;

import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.TestDatabase.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Fields that come, go and change, and values that change without a stamp. */
@OnTrino(byParquet = true)
@DependsOnSql
class DriftTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Code__c:string:10");
    ids = s.insert(accounts, 3);
    ids.forEach(id -> accounts.update(id, Map.of("Code__c", "12")));
    s.defaults.put("reconcile", "off");
  }

  private void set(String field, String value) {
    ids.forEach(id -> accounts.changeSilently(id, Map.of(field, value)));
  }

  @Test
  void aNewFieldIsBackFilledEvenIfTheRunDiesInBetween() {
    s.load();
    accounts.putField(Describes.field("Added__c:currency"));
    set("Added__c", "1.5");
    s.refuse(request -> request.soql().contains("Added__c"), "UNKNOWN_EXCEPTION", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.db.columns("sf_account")).contains("added__c");
    s.endFault();
    s.sync().changes(updated(3));
    s.assertMirrored(accounts);
    s.sync();
    assertThat(s.sent("queryAll")).isEmpty();
  }

  @Test
  void aHiddenFieldKeepsItsDataAndIsRefilledWhenItReturns() {
    skipOnTrino();
    s.load();
    accounts.hideField("Code__c");
    accounts.update(ids.get(0), Map.of("Name", "Edited", "Code__c", "new"));
    s.passHours(1);
    s.syncFinding("stale-column").changes(updated(1));
    assertThat(s.db.value("sf_account", "code__c", ids.get(0))).isEqualTo("12");
    s.passDays(7);
    s.syncFinding("stale-column").hasProblem("stale-column", "Code__c (column code__c)");
    accounts.putField(Describes.field("Code__c:string:10"));
    assertThat(s.sync().changes(updated(1)).warnings()).isEqualTo("[]");
    s.assertMirrored(accounts);
  }

  @Test
  void aRowThatIsOutOfSightDuringABackFillIsFilledWhenItReturns() {
    skipOnTrino();
    s.defaults.put("reconcile", "24h");
    s.load();
    accounts.putField(Describes.field("Added__c:int"));
    set("Added__c", "7");
    accounts.setVisible(ids.get(0), false);
    s.sync();
    accounts.setVisible(ids.get(0), true);
    s.passDays(1);
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void aChangedFieldListAndADroppedColumnAreBackFilled() {
    s.account("fields: [name]");
    s.load();
    assertThat(s.db.columns("sf_account"))
        .containsExactly(
            "id",
            "isdeleted",
            "createddate",
            "lastmodifieddate",
            "systemmodstamp",
            "name",
            "_synced_at",
            "_exact");
    s.account("excludeFields: [Name]");
    s.syncFinding("stale-column").changes(updated(3));
    s.top.put("objects", "Account");
    set("Name", "Changed while excluded");
    s.sync().changes(updated(3));
    s.db.execute("ALTER TABLE {sf_account} DROP COLUMN [code__c]");
    s.sync().changes(updated(3));
    s.assertMirrored(accounts);
  }

  @Test
  void aFieldThatDisappearsBetweenDescribeAndQueryIsRetried() {
    skipOnTrino();
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.before(first("queryAll"), () -> accounts.hideField("Code__c"));
    s.syncFinding("stale-column").changes(updated(1)).hasProblem("stale-column", "Code__c");
    s.assertMirrored(accounts);
  }

  @Test
  void aFieldGoesThroughEveryTypeAndUsersIndexesSurvive() throws SQLException {
    s.load();
    if (!isTrino()) {
      s.db.execute("CREATE INDEX [mine] ON {sf_account} ([code__c])");
    }
    s.db.execute("CREATE VIEW {names} AS SELECT [id], [name] FROM {sf_account}");
    String[][] steps = {
      {"textarea:32000", "x".repeat(2000), ".*text|n?varchar|character varying"},
      {"string:10", "12", ".*text|n?varchar|character varying"}
    };
    String[][] retyped = {
      {"int", "12", "bigint"},
      {"currency", "12.5", "numeric|decimal.*"},
      {"date", "2024-02-29", "date"},
      {"datetime", "2024-02-29T10:00:00.000Z", "timestamp.*|datetime2?"},
      {"time", "10:00:00.250Z", "time(\\(6\\)| without.*)?"},
      {"boolean", "true", "boolean|tinyint|bit"},
      {"string:20", "text", "text|n?varchar|character varying"}
    };
    for (String[] step : Stream.concat(Stream.of(retyped), Stream.of(steps)).toList()) {
      if (step == steps[0] && database.is(Kind.SQLSERVER)) {
        // It has come this far, and no index takes NVARCHAR(MAX).
        s.db.execute("DROP INDEX [mine] ON {sf_account}");
      }
      accounts.putField(Describes.field("Code__c:" + step[0]));
      set("Code__c", step[1]);
      assertThat(s.sync().warnings()).isEqualTo("[]");
      s.assertMirrored(accounts);
      assertThat(s.db.type("sf_account", "code__c")).matches(step[2]);
    }
    assertThat(s.db.count("{names}")).isEqualTo(3);
    if (!isTrino() && !database.is(Kind.SQLSERVER)) {
      s.db.execute(
          database.is(Kind.MYSQL) ? "DROP INDEX [mine] ON {sf_account}" : "DROP INDEX {mine}");
    }
  }

  @Test
  void aRetypedColumnStaysTextWhileAFlaggedRowNeedsIt() {
    s.defaults.put("deletes", "flag");
    set("Code__c", "abc");
    s.load();
    accounts.hardDelete(ids.get(0));
    accounts.putField(Describes.field("Code__c:int"));
    ids.subList(1, 3).forEach(id -> accounts.changeSilently(id, Map.of("Code__c", "7")));
    assertThat(s.sync().warnings()).contains("Code__c", "stays text");
    assertThat(s.db.column("SELECT [code__c] FROM {sf_account}"))
        .containsExactlyInAnyOrder("abc", "7", "7");
  }

  @Test
  void aViewOnTheColumnSurvivesOrIsNamed() {
    skipOnBabelfish("cannot alter a column under a view");
    s.load();
    s.db.execute("CREATE VIEW {codes} AS SELECT [id], [code__c] FROM {sf_account}");
    accounts.putField(Describes.field("Code__c:double"));
    set("Code__c", "1.5");
    if (database.is(Kind.POSTGRESQL)) {
      s.run("sync").fails(Exit.PARTIAL, "view codes", "code__c");
      s.run("init", "--drop").fails(Exit.USAGE, "view codes");
      assertThat(s.db.column("SELECT [code__c] FROM {codes}")).containsOnly("12");
      s.db.execute("DROP VIEW {codes}");
      s.sync();
    } else {
      s.sync();
      if (isTrino()) {
        // Trino keeps a view's types, and refuses to read it once they are outdated.
        s.db.execute("CREATE OR REPLACE VIEW {codes} AS SELECT [id], [code__c] FROM {sf_account}");
      }
      assertThat(s.db.count("{codes} WHERE [code__c] = 1.5")).isEqualTo(3);
    }
    s.assertMirrored(accounts);
  }

  /** DuckDB's own ALTER undoes a column's updates while an older transaction is open. */
  @Test
  void changingTypesKeepsTheLatestValuesWhileAnotherTransactionIsOpen() throws SQLException {
    assumeFalse(isTrino(), "Trino has no transactions");
    List.of("Count__c:int", "Day__c:int")
        .forEach(field -> accounts.putField(Describes.field(field)));
    set("Count__c", "1");
    set("Day__c", "1");
    s.load();
    s.db.execute("CREATE TABLE {other} ([n] INT)");
    try (Connection older = s.db.connect();
        Statement statement = older.createStatement()) {
      older.setAutoCommit(false);
      statement.execute(s.db.expand("INSERT INTO {other} VALUES (1)"));
      set("Count__c", "2");
      s.sync("--full");

      accounts.putField(Describes.field("Day__c:date"));
      accounts.putField(Describes.field("Added__c:int"));
      set("Day__c", "2026-01-02");
      // This widens the column, and only this row is read again.
      accounts.update(accounts.rows().get(0).get("Id"), Map.of("Count__c", "2.5"));
      s.sync();
    }
    s.assertMirrored(accounts);
  }

  @Test
  void formulasAreReadAgainOnTimeOnChangeAndOnRequest() {
    skipOnTrino();
    ObjectNode formula =
        Describes.field("Score__c:double")
            .put("calculated", true)
            .put("calculatedFormula", "1 + 1");
    accounts.putField(formula);
    s.account("refreshFields: [Code__c]");
    s.load();
    set("Score__c", "2");
    set("Code__c", "silent");
    s.sync().changesNothing();
    s.passDays(1);
    s.sync().reads(0).changes(updated(3));
    assertThat(s.queries(accounts, "queryAll"))
        .singleElement()
        .asString()
        .startsWith("SELECT Id, Code__c, Score__c FROM Account WHERE IsDeleted = false");
    s.assertMirrored(accounts);

    s.defaults.put("formulaRefresh", "off");
    accounts.putField(formula.deepCopy().put("calculatedFormula", "1 + 2"));
    set("Score__c", "3");
    s.sync().changes(updated(3));
    accounts.changeSilently(ids.get(0), Map.of("Score__c", "4"));
    s.passDays(2);
    s.sync().changesNothing();
    s.sync("--refresh-formulas").changes(updated(1));
    s.assertMirrored(accounts);
  }

  @Test
  void refreshingKeepsTheExactTextOfOtherColumns() {
    accounts.putField(Describes.field("Huge__c:double"));
    accounts.putField(Describes.field("Score__c:double").put("calculated", true));
    set("Huge__c", "1E2000");
    s.load();
    accounts.changeSilently(ids.get(0), Map.of("Score__c", "2E2000"));
    accounts.changeSilently(ids.get(1), Map.of("Score__c", "2"));
    s.sync("--refresh-formulas").reads(1).changes(updated(2));
    assertThat(s.db.value("sf_account", "_exact", ids.get(0)))
        .isEqualTo("{\"huge__c\":\"1E2000\",\"score__c\":\"2E2000\"}");
    assertThat(s.db.value("sf_account", "_exact", ids.get(1)))
        .isEqualTo("{\"huge__c\":\"1E2000\"}");
  }
}
