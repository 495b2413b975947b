package io.sfmirror.database.trino;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config;
import io.sfmirror.database.lease.Lease;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.secret.Secrets;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Pools;
import io.sfmirror.support.Result;
import io.sfmirror.threads.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The lease keeps two runs from writing one table, and lets them write two. */
class TwoWritersTest extends TrinoScenarioTest {
  private static final String OF_ACCOUNT = " WHERE [table_name] = 'sf_account'";

  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 3);
  }

  private void giveLeaseToAnotherMachine(int seconds) {
    s.db.execute(
        "UPDATE {sfmirror_leases} SET [holder] = 'another', [process] = 'elsewhere/1', [expires_at]"
            + " = date_add('second', "
            + seconds
            + ", current_timestamp)"
            + OF_ACCOUNT);
  }

  private String expiry() {
    return s.db.value("SELECT [expires_at] FROM {sfmirror_leases}" + OF_ACCOUNT);
  }

  @Test
  void aSlowRunKeepsItsLeaseAndPostponesTheOther() {
    s.target.put("lease", "15s");
    s.init();
    s.before(
        first("queryAll"),
        () -> {
          String taken = expiry();
          askUntil("the lease is renewed", () -> !expiry().equals(taken));
          assertThat(s.json("sync").exits(Exit.POSTPONED).text("error"))
              .contains("Another run holds");
        });

    s.sync().changes(inserted(3));

    s.assertMirrored(accounts);
  }

  @Test
  void aHolderElsewhereIsLeftAloneWhileItRenewsAndReplacedOnceItStops() {
    s.init();
    giveLeaseToAnotherMachine(3600);
    AtomicInteger looks = new AtomicInteger();
    s.whenLogged(
        line -> line.contains("SQL: select \"holder\"") && looks.incrementAndGet() == 2,
        () -> giveLeaseToAnotherMachine(3601));
    s.json("sync", "--verbose").exits(Exit.POSTPONED);
    assertThat(s.db.count("{sf_account}")).isZero();

    s.whenLogged("SQL: select \"holder\"", () -> giveLeaseToAnotherMachine(3));
    s.sync("--verbose").changes(inserted(3));
  }

  @ParameterizedTest
  @EnumSource(names = {"BEFORE_THE_SINGLE_MERGE", "BEFORE_THE_CHECKPOINT"})
  void aRunThatLosesItsLeaseAtTheLastMomentWritesNoMore(PausePoint point) {
    s.init();
    s.whenAt(point, () -> giveLeaseToAnotherMachine(3600));

    Result result = s.json("sync", "--verbose").exits(Exit.POSTPONED);

    assertThat(result.text("error")).contains("taken the table over");
    assertThat(s.db.count("{sf_account}"))
        .isEqualTo(point == PausePoint.BEFORE_THE_CHECKPOINT ? 3 : 0);
    assertThat(s.json("status").first().path("watermark").isNull())
        .as("no checkpoint of this run")
        .isTrue();
    assertThat(s.db.value("SELECT [holder] FROM {sfmirror_leases}" + OF_ACCOUNT))
        .isEqualTo("another");
  }

  /**
   * The first round also races to add the lease's row, and the last to take over an expired one.
   */
  @Test
  void ofRunsThatAskAtOnceExactlyOneGetsTheLease() {
    s.init();
    Config config = Configs.read(s.writeConfig(), Map.of(), new Secrets());
    try (ConnectionPool pool = Pools.open(config, new Trino(config))) {
      for (boolean finishes : List.of(true, true, false, true)) {
        List<Lease> taken =
            Workers.map(
                    "race",
                    3,
                    List.of(1, 2, 3),
                    run -> Lease.take(pool, "contested", Duration.ofHours(1), Duration.ZERO))
                .stream()
                .flatMap(Optional::stream)
                .toList();
        assertThat(taken).hasSize(1);
        taken.get(0).release(finishes);
      }
    }
  }

  @Test
  void theCleanUpAfterAFailedRunIsOwedUntilAHolderHasDoneIt() {
    s.init();
    Config config = Configs.read(s.writeConfig(), Map.of(), new Secrets());
    try (ConnectionPool pool = Pools.open(config, new Trino(config))) {
      Supplier<Lease> next =
          () -> Lease.take(pool, "sf_account", Duration.ofHours(1), Duration.ZERO).orElseThrow();
      next.get().release(/* finished= */ false);
      next.get().release(/* finished= */ true);

      Lease lease = next.get();
      assertThat(lease.needsCleanUp()).isTrue();
      lease.setNeedsCleanUp(false);
      lease.release(/* finished= */ true);
    }
    assertThat(s.db.value("SELECT [holder] FROM {sfmirror_leases}" + OF_ACCOUNT)).isNull();
  }

  @Test
  void twoShardsLoadOneEmptySchemaAtOnceAndItsIdleRunsShareTheirStatements() throws IOException {
    List<OrgObject> objects = new ArrayList<>(List.of(accounts));
    for (int i = 1; i <= 5; i++) {
      objects.add(s.org.define(Describes.object("Thing" + i + "__c", "a0" + i, "Name:string:9")));
      s.insert(objects.get(i), i);
    }
    s.top.put("objects", "'*'");
    s.passHours(1);
    s.target.put("staging", "staging");

    try (Child one = new Child(s.arguments("sync", "--create-missing", "--shard", "0/2"));
        Child other = new Child(s.arguments("sync", "--create-missing", "--shard", "1/2"))) {
      assertThat(one.finish()).as("%s", one.lines()).isEqualTo(Exit.OK);
      assertThat(other.finish()).as("%s", other.lines()).isEqualTo(Exit.OK);
    }

    objects.forEach(s::assertMirrored);
    assertThat(s.db.column("SELECT DISTINCT [run_id] FROM {sfmirror_runs}")).hasSize(2);
    assertThat(s.db.column("SELECT [table_name] FROM {sfmirror_checkpoints}"))
        .hasSize(6)
        .doesNotHaveDuplicates();
    assertThat(stagedFiles()).isEmpty();

    s.sync();
    long checkpoints = snapshotsOf("sfmirror_checkpoints");
    long leases = snapshotsOf("sfmirror_leases");
    assertThat(s.sync("--verbose").statements())
        .hasSizeLessThanOrEqualTo(30)
        .hasSameSizeAs(s.sync("--verbose", "--objects", "Account").statements());
    assertThat(snapshotsOf("sfmirror_checkpoints"))
        .as("one for each run")
        .isEqualTo(checkpoints + 2);
    assertThat(snapshotsOf("sfmirror_leases")).isEqualTo(leases);
  }
}
