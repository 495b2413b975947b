package io.sfmirror.cli;

import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.VersionsOf;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the commands say and refuse about history, on any database. */
class HistoryCommandsTest extends ScenarioTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("LastViewedDate:datetime");
    ids = s.insert(accounts, 2);
    s.defaults.put("history", "true");
  }

  @Test
  void dryRunsShowTheVersionsAndWriteNothing() {
    assertThat(s.run("init", "--dry-run").exits(Exit.OK).out())
        .containsPattern("CREATE TABLE \\S+sf_account_versions");
    s.defaults.remove("history");
    s.load();
    s.defaults.put("history", "true");

    assertThat(s.run("sync", "--dry-run").exits(Exit.OK).out())
        .containsPattern("CREATE TABLE \\S+sf_account_versions")
        .containsPattern("insert into \\S+sf_account_versions");
    assertThat(s.db.names()).doesNotContain("sf_account_versions");
  }

  @Test
  void aDryRunSaysWhenHistoryStartsFromTheCurrentRows() {
    String starts = "it starts from the rows that the table has";
    s.defaults.remove("history");
    s.load();
    s.defaults.put("history", "true");
    assertThat(s.run("sync", "--dry-run").exits(Exit.OK).out()).contains(starts);

    s.sync();
    assertThat(s.run("sync", "--dry-run").exits(Exit.OK).out()).doesNotContain(starts);
  }

  @Test
  void aTableOfTheUsersWithTheNameIsLeftAlone() {
    s.defaults.remove("history");
    s.load();
    s.db.execute("CREATE TABLE {sf_account_versions} AS SELECT * FROM {sf_account}");
    s.json("erase", "Account", ids.get(0)).exits(Exit.OK);
    s.init("--drop", "--drop-history");

    s.defaults.put("history", "true");
    assertThat(s.run("check").exits(Exit.USAGE).out()).contains("which another table has");
    assertThat(s.json("sync").exits(Exit.USAGE).text("error")).contains("which another table has");
    assertThat(s.db.ids("sf_account_versions")).hasSize(2);
    s.db.execute("DROP TABLE {sf_account}");
    assertThat(s.run("check").exits(Exit.USAGE).out()).contains("which another table has");
  }

  @Test
  void historyIsNotDroppedOrRespelledByMistake() {
    s.load();
    s.run("init", "--drop-history").fails(Exit.USAGE, "goes with --drop");
    s.target.put("identifierCase", "snake");
    s.run("init", "--drop").fails(Exit.USAGE, "another target.identifierCase");

    s.init("--drop", "--drop-history");
    s.sync();
    assertThat(s.db.columns("sf_account_versions"))
        .contains("system_modstamp", "_valid_from")
        .doesNotContain("systemmodstamp");
  }

  @Test
  void lookingAtARecordMakesNoVersion() {
    s.load();
    accounts.changeSilently(ids.get(0), Map.of("LastViewedDate", OrgObject.stamp(s.org.now())));
    s.sync("--full").changes(updated(1));
    assertThat(s.db.count("{sf_account_versions}")).isEqualTo(2);
  }

  @Test
  void ifTheVersionsCannotBeWrittenNeitherAreTheRows() {
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Row 1"));
    s.db.execute("CREATE UNIQUE INDEX mine ON {sf_account_versions} ([name])");

    s.json("sync").exits(Exit.PARTIAL);

    assertThat(s.db.value("sf_account", "name", ids.get(0))).isEqualTo("Row 0");
    new VersionsOf(s, "sf_account").assertSound();
  }

  @Test
  void anEditDuringARefreshIsNotSplitOverTwoVersions() {
    accounts.putFormula("Shown__c", "Name");
    s.load();
    s.before(
        request -> request.soql().contains("Shown__c") && !request.soql().contains("Name"),
        () -> accounts.update(ids.get(0), Map.of("Name", "Edited")));
    s.sync("--refresh-formulas");
    s.endFault();
    s.sync();
    assertThat(new VersionsOf(s, "sf_account").values(ids.get(0), "shown__c"))
        .containsExactly("Row 0", "Edited");
  }

  @Test
  void erasedVersionsThatARestoreBringsBackGoAgain() {
    s.load();
    s.db.execute(
        "CREATE TABLE {backup} AS SELECT * FROM {sf_account_versions} WHERE [id] = '"
            + ids.get(0)
            + "'");
    s.json("erase", "Account", ids.get(0)).exits(Exit.OK);
    s.db.execute("INSERT INTO {sf_account_versions} SELECT * FROM {backup}");
    s.passDays(1);
    s.sync();
    assertThat(s.db.ids("sf_account_versions")).containsExactly(ids.get(1));
  }

  @Test
  void whatOnlyHistoryHadOrHasLostIsSaid() {
    s.load();
    accounts.delete(ids.get(0));
    s.sync();
    assertThat(s.json("erase", "Account", ids.get(0)).warnings())
        .contains("Only the history")
        .doesNotContain("Not in");

    s.db.execute("DROP TABLE {sf_account_versions}");
    assertThat(s.sync("--reconcile").warnings()).contains("history starts again");
    new VersionsOf(s, "sf_account").assertSound();
  }
}
