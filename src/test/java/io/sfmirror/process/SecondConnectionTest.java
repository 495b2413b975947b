package io.sfmirror.process;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.PausePoint.BEFORE_SAVING_THE_THIRD_CURSOR;
import static io.sfmirror.support.Requests.bulkPagesFrom;
import static io.sfmirror.support.Requests.firstRow;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.support.DatabaseUser;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A long first load into a server writes through two connections. Here each row is a page, and
 * fills a batch, and every two are committed. Rows 3, 5 and 7 go to the second connection.
 */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("servers")
class SecondConnectionTest extends ScenarioTest {
  private static final int ROWS = 7;
  private static final int LARGEST_BATCH = 1 << 21;

  @Parameter private TestDatabase database;
  private OrgObject accounts;

  static Stream<TestDatabase> servers() {
    return Stream.concat(TestDatabases.of(Kind.MYSQL), TestDatabases.of(Kind.POSTGRESQL));
  }

  @Override
  protected TestDatabase database() {
    return database;
  }

  @BeforeEach
  void fillOrgAndNoteWhoWritesEachRow() {
    accounts = s.accounts("Text__c:textarea:131072");
    String text = "x".repeat(LARGEST_BATCH);
    s.insert(accounts, ROWS).forEach(id -> accounts.update(id, Map.of("Text__c", text)));
    s.org.limitPages(1);
    s.defaults.putAll(Map.of("largeExtract", "5", "reconcile", "off"));
    s.overrideDialect("commit.rows=2", "second.connection.rows=2");
    s.init();
    s.db.execute("CREATE TABLE {writers} (session BIGINT)");
    afterEachRow(
        "note",
        "INSERT INTO {writers} VALUES ("
            + (isMySql() ? "CONNECTION_ID" : "pg_backend_pid")
            + "())");
    s.passHours(1);
  }

  private boolean isMySql() {
    return database.is(Kind.MYSQL);
  }

  private void afterEachRow(String trigger, String statement) {
    if (isMySql()) {
      s.db.execute(
          "CREATE TRIGGER {%s} AFTER INSERT ON {sf_account} FOR EACH ROW %s"
              .formatted(trigger, statement));
    } else {
      s.db.execute(
          "CREATE FUNCTION {%s}() RETURNS trigger SECURITY DEFINER AS 'BEGIN %s; RETURN NULL; END' LANGUAGE plpgsql"
              .formatted(trigger, statement),
          "CREATE TRIGGER %1$s AFTER INSERT ON {sf_account} FOR EACH ROW EXECUTE FUNCTION {%1$s}()"
              .formatted(trigger));
    }
  }

  private String lockTimeout() {
    return isMySql() ? "Lock wait timeout" : "lock timeout";
  }

  private List<String> rowCountsByConnection() {
    return s.db.column("SELECT COUNT(*) FROM {writers} GROUP BY session ORDER BY 1");
  }

  @Test
  void bothWriteAndTheLastRowsAreCommitted() {
    s.sync().changes(inserted(ROWS));
    assertThat(rowCountsByConnection()).containsExactly("3", "4");
    s.assertMirrored(accounts);
    s.sync().reads(0);
  }

  @Test
  void aFailedLoadKeepsWhatBothHaveWrittenAndResumes() {
    s.refuse(bulkPagesFrom(5), "SERVER_UNAVAILABLE", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    s.endFault();
    assertThat(rowCountsByConnection()).containsExactly("2", "3");

    s.sync().changes(inserted(2));
    assertThat(s.sent("bulk.create")).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void aValueThatNeedsAWiderColumnArrivesWhole() {
    s.tamper(
        (request, normal) ->
            isPageFrom(request, 5)
                ? normal.get().edited(csv -> csv.replaceFirst("Row \\d+", "x".repeat(300)))
                : normal.get());
    s.sync().changes(inserted(ROWS));
    assertThat(rowCountsByConnection()).hasSize(2);
    assertThat(s.db.value("SELECT MAX(LENGTH([name])) FROM {sf_account}")).isEqualTo("300");
  }

  @Test
  void ifOnlyOneCommitsTheLoadStartsOver() {
    s.whenAt(BEFORE_SAVING_THE_THIRD_CURSOR, this::killSecondConnection);
    s.top.put("retries", "0");
    s.json("sync", "--verbose").exits(Exit.DATABASE);
    assertThat(s.db.count("{sf_account}")).as("but the cursor says 6").isEqualTo(5);

    s.sync().reads(ROWS).changes(inserted(2));
    s.assertMirrored(accounts);
  }

  @Test
  void aTriggerThatLetsOnlyOneWriteSlowsTheLoadButDoesNotStopIt() {
    s.db.execute("CREATE TABLE {total} (n INT)", "INSERT INTO {total} VALUES (0)");
    afterEachRow("adder", "UPDATE {total} SET n = n + 1");
    assertThat(s.sync().err()).contains(lockTimeout());
    assertThat(s.sent("bulk.create")).hasSize(1);
    assertThat(s.db.value("SELECT n FROM {total}")).isEqualTo("" + ROWS);
    s.assertMirrored(accounts);
  }

  @Test
  void anIdThatBothAreGivenIsMergedOnce() {
    AtomicReference<String> row = new AtomicReference<>();
    s.tamper(
        (request, normal) -> {
          EditableResponse reply = normal.get();
          if (isPageFrom(request, 2)) {
            row.set(reply.text().lines().toList().get(1) + "\n");
          }
          return isPageFrom(request, 3)
              ? reply.edited(csv -> csv.replaceFirst("\n", "\n" + row.get()))
              : reply;
        });

    assertThat(s.sync().err()).as("one waits for the other").contains(lockTimeout());
    s.assertMirrored(accounts);
  }

  @Test
  void aUserWhoMayHaveNoSecondConnectionLoadsThroughOne() {
    try (DatabaseUser user = new DatabaseUser(s, database)) {
      user.grant("ALL");
      if (!isMySql()) {
        user.execute("GRANT ALL ON ALL TABLES IN SCHEMA " + s.schema + " TO %s");
      }
      user.execute(
          "ALTER USER %s WITH " + (isMySql() ? "MAX_USER_CONNECTIONS 1" : "CONNECTION LIMIT 1"));
      s.target.put("timeout", "1s");
      s.sync().changes(inserted(ROWS));
    }
    assertThat(rowCountsByConnection()).containsExactly("" + ROWS);
  }

  /** By then it has committed one row, and the first connection three. */
  private void killSecondConnection() {
    String session = s.db.value("SELECT session FROM {writers} GROUP BY 1 HAVING COUNT(*) = 1");
    s.db.execute(
        isMySql() ? "KILL " + session : "SELECT pg_terminate_backend(" + session + ", 60000)");
  }

  private static boolean isPageFrom(Request request, int row) {
    return bulkPagesFrom(row).test(request) && firstRow(request) == row;
  }
}
