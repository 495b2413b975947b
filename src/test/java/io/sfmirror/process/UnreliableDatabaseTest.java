package io.sfmirror.process;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Relay;
import io.sfmirror.support.Result;
import io.sfmirror.support.ServerTest;
import io.sfmirror.support.Slow;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Servers and networks that fail without saying so. */
@Slow
class UnreliableDatabaseTest extends ServerTest {
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 3);
    s.init();
    s.passHours(1);
  }

  private Relay relay() throws IOException {
    Relay relay = new Relay(database);
    s.target.put("url", relay.url());
    return relay;
  }

  @Test
  void aConnectionThatGoesSilentIsReplaced() throws IOException {
    s.target.put("timeout", "1s");
    // The silence may catch a connection in its login. The pool opens one at a time, so the retries
    // must outlast the driver's limit for that, which is up to 30 seconds. These take over 40.
    s.top.put("retries", "20");
    s.top.put("retryDelay", "50ms");
    try (Relay relay = relay()) {
      s.whenAt(PausePoint.BETWEEN_MERGE_AND_CHECKPOINT, relay::silenceOpenConnections);
      assertThat(s.sync("--verbose").changes(inserted(3)).err())
          .contains("gave no answer within 1s");
    }
    s.assertMirrored(accounts);
  }

  @Test
  void aServerThatGoesSilentFailsTheRun() throws IOException {
    s.target.put("timeout", "1s");
    s.top.put("retries", "0");
    try (Relay relay = relay()) {
      s.before(first("queryAll"), relay::silenceAll);
      s.run("sync").fails(Exit.DATABASE, "Cannot reach the database", "target.timeout");
    }
  }

  /** The server's own limits are as a DBA might set them for every new session. */
  @Test
  void aLongStatementAndALongWaitForSalesforceOutlastEveryTimeOut() throws IOException {
    s.target.put("timeout", "1s");
    s.top.put("retries", "0");
    String limits =
        isMySql()
            ? "SET wait_timeout = 1, "
                + (database.label().startsWith("MariaDB")
                    ? "max_statement_time = 1"
                    : "max_execution_time = 1000")
            : "SET statement_timeout = '1s';\nSET idle_session_timeout = '1s'";
    aroundSessionSetUp(limits, "");
    s.write(
        "templates/analyze.sql",
        isMySql() ? "SELECT MAX(SLEEP(1)) FROM {{table}}" : "SELECT pg_sleep(2)");
    // The job outlasts the idle limit that sfmirror itself sets, which is six timeouts.
    accounts.with(OrgObject.Quirk.ENDLESS_BULK_JOBS);
    s.defaults.putAll(Map.of("api", "bulk", "bulkTimeout", "7s"));

    s.sync().changes(inserted(3));
  }

  @Test
  void aSessionThatHasLostItsClientDoesNotKeepTheLock() throws IOException {
    s.top.put("retries", "0");
    try (Relay relay = relay()) {
      s.whenAt(PausePoint.BETWEEN_MERGE_AND_CHECKPOINT, relay::resetClientSides);
      s.run("sync", "--verbose").exits(Exit.DATABASE);

      s.sync().changes(inserted(3));
    }
  }

  @Test
  void aResetWhileRowsAreLoadedIsRetried() throws IOException {
    try (Relay relay = relay()) {
      s.whenLogged("SQL: (COPY|LOAD DATA|INSERT INTO).*sfw_account", relay::resetClientSides);

      s.sync("--verbose").changes(inserted(3));
    }
  }

  @Test
  void afterAFailoverTheReadOnlyConnectionsAreDropped() throws IOException {
    // As with a server that was demoted: a connection that was opened too early stays read-only.
    s.db.execute("CREATE TABLE {demoted} ([n] INT)", "INSERT INTO {demoted} VALUES (1)");
    String demoted = s.schema + ".demoted";
    String variable = "@@session.transaction_read_only";
    aroundSessionSetUp(
        "",
        isMySql()
            ? "SET @demoted = (SELECT COUNT(*) FROM "
                + demoted
                + ");\nSET "
                + variable
                + " = (@demoted > 0 OR "
                + variable
                + ")"
            : "SELECT set_config('default_transaction_read_only', 'on', false) FROM " + demoted);
    s.before(first("composite"), () -> s.db.execute("DELETE FROM {demoted}"));
    s.top.put("retries", "1");

    assertThat(s.sync().changes(inserted(3)).err()).contains("The database is read-only");
  }

  @Test
  void whenTheDatabaseIsGoneOnlyTheFirstObjectsWaitForIt() throws IOException {
    IntStream.range(0, 7)
        .forEach(i -> s.org.define(Describes.object("Thing" + i + "__c", "a0" + i)));
    s.top.putAll(Map.of("objects", "'*'", "retries", "1", "parallelism", "2"));
    s.init("--if-not-exists");
    s.target.put("timeout", "1s");
    try (Relay relay = relay()) {
      s.before(first("composite"), relay::close);
      Result result = s.json("sync").fails(Exit.DATABASE, "Cannot reach the database");

      assertThat(result.json().findValuesAsText("status")).hasSize(8).containsOnly("failed");
      assertThat(result.err().lines().filter(line -> line.contains("retry 1 of 1"))).hasSize(2);
    }
  }
}
