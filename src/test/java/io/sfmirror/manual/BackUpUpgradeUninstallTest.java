package io.sfmirror.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Backup;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackUpUpgradeUninstallTest extends JobTest {
  private static final String CLIENT_PROGRAMS = System.getenv("SFMIRROR_TEST_PG_BIN");

  BackUpUpgradeUninstallTest() {
    super("back-up-upgrade-uninstall");
  }

  /**
   * The client programs are of the server that SFMIRROR_TEST_URLS adds, as the embedded one has
   * none.
   */
  @Override
  protected TestDatabase database() {
    return CLIENT_PROGRAMS == null
        ? super.database()
        : TestDatabases.all().stream()
            .filter(database -> database.is(Kind.POSTGRESQL))
            .reduce((first, second) -> second)
            .orElseGet(super::database);
  }

  /** Returns the restore. */
  private Runnable backUp() {
    if (CLIENT_PROGRAMS == null) {
      Stream.of("pg_dump", "pg_restore")
          .forEach(
              line -> page.skip("sh", line, "It needs SFMIRROR_TEST_PG_BIN, which .ci/run sets"));
      page.skip("sql", "RENAME TO", "The same. The tables are copied instead.");
      Backup backup = new Backup(s.db, s.db.names().toArray(String[]::new));
      return () -> {
        s.db.execute("DROP VIEW {mine}");
        backup.restore();
      };
    }
    page.replace("crm", database().url().replace("jdbc:", ""));
    page.replace("salesforce_before", s.schema + "_before");
    runClient("pg_dump");
    return () -> {
      page.sql("RENAME TO");
      runClient("pg_restore");
      page.execute("DROP SCHEMA " + s.schema + "_before CASCADE");
    };
  }

  private void runClient(String program) {
    try {
      Process process =
          new ProcessBuilder((CLIENT_PROGRAMS + "/" + page.text("sh", program)).split(" "))
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as(output).isZero();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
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

    Runnable restore = backUp();
    leads.update(ids.get(0), Map.of("Name", "Changed"));
    s.passHours(1);
    s.sync();
    s.passHours(1);
    s.run("verify").exits(Exit.OK);
    s.db.execute("CREATE VIEW {mine} AS SELECT * FROM {sf_lead_versions}");
    restore.run();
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
