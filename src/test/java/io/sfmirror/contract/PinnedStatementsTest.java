package io.sfmirror.contract;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.FeatureRun;
import io.sfmirror.support.Following;
import io.sfmirror.support.Pinned;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TypicalRun;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs send exactly what is {@link Pinned}. */
@DependsOnSql
class PinnedStatementsTest extends ContractTest {
  private Pinned pinned;

  @BeforeEach
  void chooseTheDialect() {
    assumeFalse(
        database.is(Kind.SQLSERVER),
        "SqlServerStatementsTest pins its statements without a server");
    pinned = new Pinned(s, database);
  }

  @ParameterizedTest
  @EnumSource
  void aTypicalRun(TypicalRun run) throws IOException {
    pinned.assertRun(run.name(), run.setUp(s));
  }

  @ParameterizedTest
  @EnumSource
  void aRunWithAFeature(FeatureRun run) throws IOException {
    pinned.assertRun(run.name(), run.setUp(s));
  }

  @ParameterizedTest
  @ValueSource(strings = {"edit", "delete"})
  void theReadForAChangeEvent(String change) throws IOException, SQLException {
    OrgObject accounts = s.accounts();
    String id = s.insert(accounts, 4).get(0);
    s.passHours(1);
    s.org.events().capture("Account");
    s.defaults.put("history", "true");
    try (Following run = new Following(s)) {
      run.listen();
      s.passMinutes(1);

      if (change.equals("edit")) {
        accounts.update(id, Map.of("Name", "Edited"));
      } else {
        accounts.delete(id);
      }

      pinned.assertReadForEvents("event-for-" + change, run.awaitRead());
    }
  }
}
