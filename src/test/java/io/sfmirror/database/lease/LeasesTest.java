package io.sfmirror.database.lease;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config;
import io.sfmirror.database.duckdb.DuckDb;
import io.sfmirror.database.lock.Lock;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.secret.Secrets;
import io.sfmirror.support.Pools;
import io.sfmirror.support.ScenarioTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Leases are a part that any database can use. Trino's own tests have the races. */
class LeasesTest extends ScenarioTest {
  @Test
  void aLeaseLocksOnDuckDbAndPassesToTheNextRunOnceItHasExpired() {
    s.accounts();
    s.init();
    Config config = Configs.read(s.writeConfig(), Map.of(), new Secrets());
    List<Boolean> takeOvers = new ArrayList<>();
    try (ConnectionPool pool = Pools.open(config, new DuckDb())) {
      try (SqlConnection connection = pool.connection()) {
        Leases.TABLE.on(connection).createIfMissing();
      }
      Leases leases =
          new Leases(
              pool,
              Duration.ofHours(1),
              (connection, name, holdsLease, wasTakenOver) -> takeOvers.add(wasTakenOver));

      leases.tryLock("sf_account").orElseThrow().close();
      try (Lock held = leases.tryLock("sf_account").orElseThrow()) {
        assertThat(leases.tryLock("sf_account")).isEmpty();
        held.setNeedsCleanUp(true);
      }
      try (Lock next = leases.tryLock("sf_account").orElseThrow()) {
        assertThat(next.needsCleanUp()).isTrue();
      }
    }
    assertThat(takeOvers).containsExactly(false, false, true);
  }
}
