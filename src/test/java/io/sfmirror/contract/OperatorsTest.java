package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Reading records again, pausing, new objects, and what keeps a change of config from losing rows.
 */
class OperatorsTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Due__c:date");
    ids = s.insert(accounts, 6);
  }

  @Test
  void namedRecordsAreReadAgain() {
    s.load();
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Name", "Changed unseen")));
    accounts.setVisible(ids.get(2), false);

    Result run =
        s.sync(
            "--objects",
            "Account",
            "--id",
            ids.get(0).substring(0, 15) + "," + ids.get(1) + "," + ids.get(2));

    run.reads(2).changes(updated(2), deleted(1));
    assertThat(run.warnings()).contains("Not read", ids.get(2));
    assertThat(s.db.column("SELECT [id] FROM {sf_account} WHERE [name] = 'Changed unseen'"))
        .containsExactlyInAnyOrderElementsOf(ids.subList(0, 2));
  }

  @Test
  void aPausedObjectIsLeftAloneAndCatchesUpLater() {
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    accounts.hardDelete(ids.get(1));
    s.passHours(1);
    s.account("enabled: false");
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'syncedAt\":\"20',"
            + " 'syncedAt\":\"19')");
    String before = s.db.everything();

    assertThat(s.sync().text("error")).contains("paused");
    assertThat(s.requests)
        .isNotEmpty()
        .noneMatch(request -> request.operation().matches("composite|queryAll|describeSObjects"));
    assertThat(s.db.everything()).isEqualTo(before);
    assertThat(s.json("status", "--strict", "--max-lag", "1h").exits(Exit.OK).text("status"))
        .isEqualTo("paused");

    s.run("sync", "--objects", "Account", "--id", ids.get(0)).fails(Exit.USAGE, "is paused");

    s.account("enabled: true");
    s.sync().changes(updated(1), deleted(1));
  }

  @Test
  void aNewObjectFailsIsSkippedOrGetsItsTable() {
    s.top.put("objects", "[Account, '*__c']");
    s.load();
    OrgObject items = s.org.define(Describes.object("Item__c", "a01", "Name:string:9"));
    s.insert(items, 2);

    s.run("sync").fails(Exit.USAGE, "sf_item__c does not exist", "newObjects: create");
    s.top.put("newObjects", "skip");
    assertThat(s.sync().object("Item__c").path("status").asText()).isEqualTo("skipped");
    s.json("verify").exits(Exit.OK);
    assertThat(s.db.names()).doesNotContain("sf_item__c");
    s.top.put("newObjects", "create");
    assertThat(s.sync().err()).contains("Item__c: it is new");
    s.assertMirrored(items);
  }

  @Test
  void strictStatusFailsForRejectsAndForARefusedLogin() {
    s.load();
    s.json("status", "--strict").exits(Exit.OK);
    accounts.update(ids.get(0), Map.of("Due__c", "soon"));
    s.syncFinding("rejected-rows");
    s.run("status", "--strict").fails(Exit.PARTIAL, "1 row cannot be stored");
    s.json("status").exits(Exit.OK);
    accounts.update(ids.get(0), Map.of("Due__c", ""));
    s.sync();

    String secret = s.salesforce.put("clientSecret", "an-expired-secret");
    s.json("sync").exits(Exit.SALESFORCE);
    Result status = s.json("status", "--strict").exits(Exit.PARTIAL);
    assertThat(status.text("status")).isEqualTo("failed");
    assertThat(status.text("error")).contains("invalid client credentials");

    s.salesforce.put("clientSecret", secret);
    s.sync();
    s.json("status", "--strict").exits(Exit.OK);
  }

  @Test
  void aNarrowerFilterIsWarnedOfAndItsRowsAreCounted() {
    s.load();
    s.account("where: Name = 'Nobody'");
    assertThat(s.run("check").exits(Exit.OK).out())
        .contains("matches no row, so it leaves out all of the 6 rows");
    s.account("where: Name != 'Row 0'");
    assertThat(s.run("check").out()).doesNotContain("'where'");
    s.account("where: Name = 'Row 0'");
    assertThat(s.run("check").out()).contains("matches 1 row, so it leaves out most of the 6 rows");
    accounts.hardDelete(ids.get(5));
    s.passHours(1);

    assertThat(s.sync("--allow-mass-delete").changes(deleted(5)).warnings())
        .contains("The changed 'where' removed 4 rows.");

    accounts.update(ids.get(0), Map.of("Name", "Renamed"));
    s.passHours(1);
    assertThat(s.sync().changes(deleted(1)).warnings()).isEqualTo("[]");
  }

  @Test
  void flaggedRowsOutliveTheirKeyUntilRemovingIsAskedFor() {
    s.defaults.put("deletes", "flag");
    s.load();
    accounts.delete(ids.get(0));
    accounts.hardDelete(ids.get(1));
    // The next window has the first of them again.
    s.passMinutes(2);
    s.sync().changes(deleted(2));

    s.defaults.remove("deletes");
    accounts.delete(ids.get(2));
    assertThat(s.sync().changes(deleted(1)).warnings()).contains("'deletes: remove'");
    s.passHours(1);
    s.sync("--full").changesNothing();
    assertThat(s.db.ids("sf_account")).contains(ids.get(0), ids.get(1)).doesNotContain(ids.get(2));
    s.json("verify", "--deep").exits(Exit.OK);

    s.defaults.put("deletes", "remove");
    s.sync().changes(deleted(2));
    s.assertMirrored(accounts);
  }

  @Test
  void takingOutAnObjectsOwnKeyIsNoConsentEitherUnderDefaultsThatRemove() {
    s.defaults.put("deletes", "remove");
    s.account("deletes: flag");
    s.load();
    accounts.hardDelete(ids.get(0));
    s.passHours(1);
    s.sync().changes(deleted(1));

    s.top.put("objects", "[Account]");
    assertThat(s.sync().changesNothing().warnings()).contains("where 'flag' was");
    s.sync("--reconcile").changesNothing();
    s.account("deletes: remove");
    s.sync().changes(deleted(1));
  }
}
