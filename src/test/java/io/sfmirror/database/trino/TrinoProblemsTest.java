package io.sfmirror.database.trino;

import static io.sfmirror.support.Count.deleted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Backup;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import org.junit.jupiter.api.Test;

class TrinoProblemsTest extends TrinoScenarioTest {
  @Test
  void aHoldWaitsUntilItIsAcceptedAndVerifyIsRecorded() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 4);
    s.load();
    s.account("where: Name = 'Row 0'");

    s.syncFinding("new-filter").changesNothing();
    s.json("status", "--strict").exits(Exit.PARTIAL).hasProblem("new-filter");
    s.accept("Account", "new-filter");
    s.sync().changes(deleted(3));

    s.json("verify").exits(Exit.OK);
    assertThat(s.db.column("SELECT [result] FROM {sfmirror_verifications}"))
        .containsExactly("equal");
  }

  @Test
  void aRestoredTableGetsItsProtectionAgain() {
    People people = new People(s, 2);
    s.load();
    Backup backup = new Backup(s.db, "sf_contact");
    people.protect("", "'type:email'");
    s.load();

    backup.restore();
    assertThat(s.sync().warnings()).contains("as after a restore");
    people.assertEmailsHashedWith(People.KEY);
  }
}
