package io.sfmirror.database.trino;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Pinned;
import io.sfmirror.support.TypicalRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Runs on Trino send exactly what is {@link Pinned}. As each takes seconds, they share one table.
 */
class TrinoPinnedStatementsTest extends TrinoScenarioTest {
  @Test
  void theRunsOfATableWithHistory() throws IOException {
    Pinned pinned = new Pinned(s, database());
    OrgObject accounts = s.accounts("Due__c:date");
    List<String> ids = s.insert(accounts, 4);
    s.defaults.put("history", "true");
    // A shorter lease would be renewed now and then, by the clock.
    s.target.put("lease", "1h");
    s.passHours(1);

    pinned.assertRun("history-first-sync", List.of("sync", "--create-missing"));

    s.passHours(1);
    pinned.assertRun("history-idle", List.of("sync"));

    TypicalRun.editAndDelete(accounts);
    s.passHours(1);
    pinned.assertRun("history-edits-and-deletes", List.of("sync"));

    s.target.put("staging", "staging");
    accounts.update(ids.get(0), Map.of("Name", "By Parquet"));
    s.passDays(1);
    pinned.assertRun("history-reconcile-by-parquet", List.of("sync"));

    pinned.assertRun("erasure", List.of("erase", "Account", ids.get(0)));
  }
}
