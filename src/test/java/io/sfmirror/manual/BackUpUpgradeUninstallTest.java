package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Backup;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackUpUpgradeUninstallTest extends JobTest {
  BackUpUpgradeUninstallTest() {
    super("back-up-upgrade-uninstall");
  }

  @Test
  void aRestoredSchemaCatchesUpAndNothingIsLeftAtTheEnd() {
    Stream.of(
            "unzip -qo sfmirror-0.2.0-linux-amd64.zip -d /opt",
            "sfmirror demo",
            "unzip -tq",
            "rm -rf",
            "--version")
        .forEach(line -> page.skip("sh", line, ".ci/install-lines runs it on the real archive"));
    OrgObject leads = s.org.define(Describes.object("Lead", "00Q", "Name:string:80"));
    List<String> ids = s.insert(leads, 2);
    OrgObject accounts = s.accounts();
    s.insert(accounts, 1);
    s.top.put("objects", "[Account, {name: Lead, history: true}]");
    s.load();

    Stream.of("pg_dump", "pg_restore")
        .forEach(
            line ->
                page.skip(
                    "sh",
                    line,
                    "The embedded PostgreSQL has no client programs, so the tables are copied"));
    Backup backup = new Backup(s.db, s.db.names().toArray(String[]::new));
    leads.update(ids.get(0), Map.of("Name", "Changed"));
    s.passHours(1);
    s.sync();
    s.passHours(1);
    backup.restore();
    page.run("sfmirror sync").exits(Exit.OK);
    page.run("sfmirror verify").exits(Exit.OK);
    s.assertMirrored(leads);

    s.top.put("objects", "[Account]");
    page.shows("planned", page.run("sfmirror remove Lead").exits(Exit.OK).out());
    page.run("--yes").exits(Exit.OK);
    assertThat(s.db.everything()).contains("sf_account").doesNotContain("sf_lead");
    page.sql("DROP SCHEMA");
    assertThat(s.db.names()).isEmpty();
  }
}
