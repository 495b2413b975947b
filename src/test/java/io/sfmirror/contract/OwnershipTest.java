package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A name that sfmirror once used may have passed to something else. sfmirror drops only what it
 * made.
 */
class OwnershipTest extends ContractTest {
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Code__c:string:10");
    s.insert(accounts, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "([id] VARCHAR(18) PRIMARY KEY, [name] VARCHAR(20))",
        "([id] VARCHAR(18) PRIMARY KEY, [_synced_at] DATE)",
        "AS SELECT * FROM {copy}"
      })
  void initDoesNotDropAnotherToolsTableOfTheSameName(String definition) {
    s.load();
    s.db.execute(
        "CREATE TABLE {copy} AS SELECT * FROM {sf_account}",
        "DROP TABLE {sf_account}",
        "CREATE TABLE {sf_account} " + definition,
        "INSERT INTO {sf_account} ([id]) VALUES ('theirs')");

    s.run("init", "--drop").fails(Exit.USAGE, "did not create", "sf_account");
    assertThat(s.db.ids("sf_account")).contains("theirs");
  }

  @Test
  void takingSuchATableOverDoesNotMakeItOurs() {
    s.load();
    s.db.execute(
        "DROP TABLE {sf_account}",
        "CREATE TABLE {sf_account} ([id] VARCHAR(18) PRIMARY KEY)",
        "INSERT INTO {sf_account} VALUES ('001000000000009AAA')");

    assertThat(s.sync().warnings())
        .as("the old checkpoint does not vouch for it")
        .contains("Took over");
    s.run("init", "--drop").fails(Exit.USAGE, "did not create", "sf_account");
    s.assertMirrored(accounts);
  }

  @Test
  void aTakeOverThatDiesBetweenTwoColumnsStillFillsTheFirst() throws IOException {
    accounts.update(s.insert(accounts, 1).get(0), Map.of("Code__c", "old"));
    s.passHours(2);
    s.insert(accounts, 1);
    s.passHours(2);
    s.load();
    s.db.execute(
        "ALTER TABLE {sf_account} DROP COLUMN [_exact]",
        "ALTER TABLE {sf_account} DROP COLUMN [_synced_at]",
        "ALTER TABLE {sf_account} DROP COLUMN [code__c]",
        "DELETE FROM {sfmirror_checkpoints}");
    s.overrideDialect();
    // This works for the first column only.
    Path failing =
        s.write(
            "templates/add-column.sql",
            database.is(TestDatabase.Kind.SQLSERVER)
                ? "ALTER TABLE {{table}} ADD {{name}} {{type}}, once INT"
                : "ALTER TABLE {{table}} ADD COLUMN {{name}} {{type}}, ADD COLUMN once INT");
    s.run("sync").exits(Exit.PARTIAL);
    Files.delete(failing);

    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void aTableUnderAFormerWorkTablesNameIsKept() {
    s.sync("--create-missing", "--keep-work-tables");
    s.db.execute(
        "DROP TABLE {sfw_account}",
        "CREATE TABLE {sfw_account} ([id] VARCHAR(18))",
        "INSERT INTO {sfw_account} VALUES ('theirs')");

    s.run("sync").fails(Exit.USAGE, "sfw_account", "workPrefix");
    assertThat(s.db.ids("sfw_account")).containsExactly("theirs");
  }

  @Test
  void aTableThatWasRenamedAwayIsCreatedAgain() {
    skipOnBabelfish("refuses an index's name that a renamed table still has");
    for (String generation : List.of("old", "older")) {
      s.sync("--create-missing", "--keep-work-tables").changes(inserted(2));
      rename("sf_account", generation);
      rename("sfw_account", generation + "_work");
    }

    s.sync("--create-missing").changes(inserted(2));
    s.assertMirrored(accounts);
    assertThat(s.db.count("{old}")).isEqualTo(2);
  }

  private void rename(String table, String to) {
    s.db.execute(
        "ALTER TABLE {"
            + table
            + "} RENAME TO "
            + (database.is(TestDatabase.Kind.MYSQL) ? "{" + to + "}" : "[" + to + "]"));
  }

  @Test
  void aViewUnderAWideTablesNameIsKept() {
    s.overrideDialect("row.columns=10");
    s.load();
    s.db.execute("DROP VIEW {sf_account}", "CREATE VIEW {sf_account} AS SELECT 'theirs' AS [id]");

    s.run("sync").fails(Exit.USAGE, "a view that sfmirror did not create");
    s.run("init", "--drop").fails(Exit.USAGE, "a view that sfmirror did not create");
    assertThat(s.db.ids("sf_account")).containsExactly("theirs");
  }
}
