package io.sfmirror.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a release has written must open in every later one. The fixture never changes. */
class StoredFormatTest extends ScenarioTest {
  @BeforeEach
  void restore() throws IOException {
    s.target.remove("schema");
    s.db.execute(Files.readString(Path.of("src/test/resources/format-1.sql")));
  }

  @Test
  void formatOneCarriesOnWhereItLeftOff() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 2);
    s.pass(120);
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    assertThat(s.json("status").exits(0).text("watermark")).isEqualTo("2026-03-04T09:00:00Z");
    assertThat(s.sync().reads(1).changes(0, 1, 0).text("windowStart"))
        .isEqualTo("2026-03-04T09:50:00Z");
    assertThat(s.sent("queryAll")).as("nothing is reconciled or filled in").hasSize(1);
    assertThat(s.init("--drop").text("action")).isEqualTo("recreated");
  }

  @Test
  void aNewerFormatIsRefused() {
    s.accounts();
    s.db.execute("UPDATE sfmirror_checkpoints SET format_version = 2");
    s.run("sync").fails(2, "newer sfmirror", "Upgrade");
  }
}
