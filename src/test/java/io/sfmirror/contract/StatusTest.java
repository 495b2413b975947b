package io.sfmirror.contract;

import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** status, and the run log behind it. */
class StatusTest extends ContractTest {
  @Test
  void comesFromTheDatabaseAlone() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.init();
    assertThat(s.json("status", "--max-lag", "1h").exits(Exit.PARTIAL).text("status"))
        .isEqualTo("never");
    s.load();
    s.insert(accounts, 1);
    s.refuse(every("queryAll"), "UNKNOWN_EXCEPTION", "Down");
    s.json("sync").exits(Exit.PARTIAL);

    s.salesforce.put("clientSecret", "${NOT_SET}");
    Result status = s.json("status", "--max-lag", "1h").exits(Exit.OK);
    assertThat(s.requests).isEmpty();
    assertThat(List.of(status.text("status"), status.text("watermark")))
        .containsExactly("failed", "2026-03-04T09:00:00Z");
    assertThat(status.text("error")).contains("UNKNOWN_EXCEPTION");

    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'syncedAt\":\"20',"
            + " 'syncedAt\":\"19')");
    assertThat(s.run("status").exits(Exit.OK).out()).contains("sf_account", "failed");
    s.run("status", "--max-lag", "1h").fails(Exit.PARTIAL, "exceeds --max-lag");
  }

  @Test
  void eachRunIsRecordedAndOldOnesArePruned() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.account("where: Name != 'x'");
    s.load();
    s.db.execute("UPDATE {sfmirror_runs} SET [started_at] = '2001-01-01 00:00:00'");
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    accounts.hardDelete(ids.get(1));
    s.sync();
    assertThat(
            s.db.rows(
                "SELECT [object_name], [status], [window_start], [soql_filter], [extracted],"
                    + " [inserted], [updated], [deleted] FROM {sfmirror_runs}"))
        .containsExactly(
            List.of(
                "Account",
                "ok",
                "2026-03-04T09:50:00Z",
                "SystemModstamp >= 2026-03-04T09:50:00Z AND (Name != 'x')",
                "1",
                "0",
                "1",
                "1"));
  }
}
