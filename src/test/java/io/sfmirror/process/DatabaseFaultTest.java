package io.sfmirror.process;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.OwnPostgres;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import io.sfmirror.text.Hashes;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DatabaseFaultTest extends ScenarioTest {
  private EmbeddedPostgres server;

  private void start(int port) {
    try {
      server =
          EmbeddedPostgres.builder()
              .setPort(port)
              .setDataDirectory(folder.resolve("data"))
              .setCleanDataDirectory(false)
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void restart() {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    start(server.getPort());
  }

  @Test
  void theDatabaseRestartsInAFirstLoadAndInAMerge() throws IOException {
    start(0);
    try (Scenario on = new Scenario(OwnPostgres.of(server), folder)) {
      OrgObject accounts = on.accounts();
      List<String> ids = on.insert(accounts, 200);
      on.org.limitPages(10);
      on.defaults.put("largeExtract", "150");
      on.top.put("retries", "10");
      on.before(nth(12, "bulk.results"), this::restart);
      assertThat(on.load().err()).contains("retry 1", "Cannot reach the database");

      on.assertMirrored(accounts);

      ids.subList(0, 100).forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
      on.before(first("getUpdated"), this::restart);
      on.sync("--dry-run");
      on.before(nth(5, "queryMore"), this::restart);
      on.sync().changes(updated(100));

      on.assertMirrored(accounts);
    } finally {
      server.close();
    }
  }

  static Stream<TestDatabase> servers() {
    return TestDatabases.servers();
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aLostConnectionIsRetried(TestDatabase database) throws IOException {
    try (Scenario on = new Scenario(database, folder)) {
      OrgObject accounts = on.accounts();
      on.insert(accounts, 30);
      on.org.limitPages(5);
      // Only the connection that holds this test's lock is ended.
      String key = "sfmirror_" + Hashes.hex(on.schema + ".sf_account");
      on.before(
          nth(2, "queryMore"),
          () ->
              on.db.execute(
                  database.is(Kind.MYSQL)
                      ? "KILL " + on.db.value("SELECT IS_USED_LOCK('" + key + "')")
                      : "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'"
                          + " AND (classid::bigint << 32 | objid::bigint) = "
                          + (Hashes.of(key) >>> 1)));
      assertThat(on.load().changes(inserted(30)).err())
          .contains("retry 1", "Cannot reach the database");
      on.assertMirrored(accounts);
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aDeadlockIsRetried(TestDatabase database) throws Exception {
    try (Scenario on = new Scenario(database, folder);
        Connection other = on.db.connect();
        Statement statement = other.createStatement()) {
      OrgObject accounts = on.accounts();
      List<String> ids = on.insert(accounts, 300);
      on.load();
      accounts.hardDelete(ids.get(0));
      accounts.update(ids.get(1), Map.of("Name", "Edited"));
      // The victim is the lighter transaction on MySQL, and the first to look on PostgreSQL.
      other.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      other.setAutoCommit(false);
      if (database.is(Kind.POSTGRESQL)) {
        statement.execute("SET deadlock_timeout = '1min'");
      }
      String update = on.db.expand("UPDATE {sf_account} SET [name] = 'Rolled back' WHERE [id] ");
      statement.execute(update + "IN ('" + String.join("', '", ids.subList(1, 100)) + "')");
      CompletableFuture<Result> sync = CompletableFuture.supplyAsync(on::sync);
      String waiting =
          database.is(Kind.POSTGRESQL)
              ? "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%"
                  + on.schema
                  + "%'"
              : "information_schema.processlist WHERE info LIKE 'INSERT INTO `"
                  + on.schema
                  + "`.`sf_account`%'";
      while (on.db.count(waiting) == 0) {
        assertThat(sync).isNotDone();
      }
      statement.execute(update + "= '" + ids.get(0) + "'");
      other.rollback();
      assertThat(sync.get().changes(updated(1), deleted(1)).err())
          .contains("retry 1", "gave up on a lock");
      on.assertMirrored(accounts);
    }
  }
}
