package io.sfmirror.process;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ServerTest;
import io.sfmirror.support.Slow;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** sfmirror shares the database with people and programs that hold locks of their own. */
@Slow
class GoodGuestTest extends ServerTest {
  private OrgObject accounts;
  private OrgObject contacts;
  private List<String> ids;

  @BeforeEach
  void loadTwoObjects() {
    accounts = s.accounts();
    contacts = s.contacts();
    ids = s.insert(accounts, 2);
    s.top.putAll(Map.of("objects", "[Account, Contact]", "retries", "0"));
    s.load();
  }

  private String sessionOf(Statement statement) throws SQLException {
    try (ResultSet row =
        statement.executeQuery(isMySql() ? "SELECT CONNECTION_ID()" : "SELECT pg_backend_pid()")) {
      row.next();
      return row.getString(1);
    }
  }

  @Test
  void anAlterGivesWayToReadersAndSaysWhomItWaitsFor() throws SQLException {
    accounts.putField(Describes.field("Added__c:int"));
    s.top.put("retries", "1");
    try (Connection analyst = s.db.connect();
        Statement statement = analyst.createStatement()) {
      String session = sessionOf(statement);
      analyst.setAutoCommit(false);
      statement.execute(s.db.expand("SELECT * FROM {sf_account}"));

      // It would hang here if the ALTER were still waiting.
      s.whenLogged(
          "retry 1",
          () -> {
            assertThat(s.db.ids("sf_account")).hasSize(2);

            rollBack(analyst);
          });

      assertThat(s.sync().err())
          .contains("sf_account is held by", "session " + session + " (user ");
    }
    s.assertMirrored(accounts);
  }

  @ParameterizedTest(name = "a reader of {0}")
  @ValueSource(strings = {"sf_account", "sf_account_versions"})
  void whileAnAlterIsBlockedChangesGoIntoTheColumnsThatExist(String table) throws SQLException {
    s.defaults.put("history", "true");
    String kept = accounts.insert(Map.of("Name", "Not edited"));
    s.load();
    accounts.putField(Describes.field("Added__c:int"));
    accounts.changeSilently(kept, Map.of("Added__c", "1"));
    accounts.update(ids.get(0), Map.of("Name", "Edited", "Added__c", "2"));
    accounts.delete(ids.get(1));
    s.passHours(1);
    try (Connection analyst = s.db.connect();
        Statement statement = analyst.createStatement()) {
      analyst.setAutoCommit(false);
      statement.execute(s.db.expand("SELECT * FROM {" + table + "}"));

      Result blocked = s.json("sync").exits(Exit.PARTIAL).changes(updated(1), deleted(1));

      assertThat(blocked.text("error"))
          .contains("committed, but without Added__c", "gave up on a lock");
      assertThat(blocked.owed()).containsExactly("back-fill");
      assertThat(s.json("status").owed()).containsExactly("back-fill");
      assertThat(s.db.value("sf_account", "name", ids.get(0))).isEqualTo("Edited");
    }
    s.passHours(1);

    s.sync();

    s.assertMirrored(accounts);
    assertThat(
            s.db.column("SELECT [added__c] FROM {sf_account_versions} WHERE [_valid_to] IS NULL"))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(s.db.count("{sf_account_versions}"))
        .as("the back-fill makes no version")
        .isEqualTo(4);
  }

  private static void rollBack(Connection connection) {
    try {
      connection.rollback();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void aLockedTableDoesNotStopTheOthers() throws SQLException {
    s.insert(contacts, 1);
    s.top.put("parallelism", "1");
    try (Connection admin = s.db.connect();
        Statement statement = admin.createStatement()) {
      admin.setAutoCommit(false);
      statement.execute(s.db.expand("LOCK TABLE {sf_account}" + (isMySql() ? " WRITE" : "")));

      s.json("sync").fails(Exit.PARTIAL, "Account: The database gave up on a lock");
      s.assertMirrored(contacts);
    }
  }

  @Test
  void aBackupThatHoldsAWorkTableStopsNothing() throws SQLException {
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.sync("--keep-work-tables");
    try (Connection backup = s.db.connect();
        Statement statement = backup.createStatement()) {
      backup.setAutoCommit(false);
      statement.execute(s.db.expand("SELECT * FROM {sfw_account}"));
      accounts.update(ids.get(1), Map.of("Name", "Edited"));

      s.sync().changes(updated(1));
      backup.rollback();
    }
    s.sync();
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void aBlockedCommitIsTriedAgainWithoutReadingAgain() throws SQLException {
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.top.put("retries", "1");
    try (Connection other = s.db.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute(s.db.expand("SELECT 1 FROM {sf_account} FOR UPDATE"));
      s.whenLogged("retry 1", () -> rollBack(other));

      s.sync().changes(updated(1));
      assertThat(s.sent("queryAll")).hasSize(1);
    }
  }
}
