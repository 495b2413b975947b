package io.sfmirror.database.sqlserver;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.cli.Configs;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.secret.Secrets;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Following;
import io.sfmirror.support.Relay;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only SQL Server does. The contract suite has the rest. */
class SqlServerTest extends OnSqlServer {
  @Test
  void checkWarnsOnlyIfReadersBlock() {
    s.accounts();
    s.db.createSchema();
    boolean blocks =
        s.db.count("sys.databases WHERE name = DB_NAME() AND is_read_committed_snapshot_on = 0")
            > 0;

    String report = s.run("check").exits(Exit.OK).out();

    assertThat(report).contains("the user can lock, create, load");
    assertThat(report.contains("SET READ_COMMITTED_SNAPSHOT ON")).isEqualTo(blocks);
  }

  /** The user is set up as in docs/databases.md. */
  @Test
  void theDocumentedPermissionsAreEnough() {
    skipOnBabelfish("cannot grant CREATE TABLE");
    assumeTrue("1".equals(s.db.value("SELECT IS_SRVROLEMEMBER('sysadmin')")), "It creates a login");
    String password = "Aa-" + UUID.randomUUID();
    s.db.execute("CREATE LOGIN %s WITH PASSWORD = '%s'".formatted(s.schema, password));
    executeForUser(
        "CREATE USER %s FOR LOGIN %<s",
        "CREATE SCHEMA %s AUTHORIZATION %<s", "GRANT CREATE TABLE, CREATE VIEW TO %s");
    try {
      s.target.putAll(
          Map.of(
              "url",
              database().url().replaceAll("(?i);(user|password)=[^;]*", ""),
              "user",
              s.schema,
              "password",
              password));
      OrgObject accounts = s.accounts("Count__c:int");
      String id = s.insert(accounts, 2).get(0);
      s.defaults.putAll(Map.of("largeExtract", "1", "history", "true", "indexes", "Count__c"));
      s.overrideDialect("row.columns=10");
      s.run("check").exits(Exit.OK);
      s.load();
      accounts.update(id, Map.of("Count__c", "1.5"));

      s.sync().changes(updated(1));
      s.assertMirrored(accounts);
      s.json("erase", "Account", id).exits(Exit.OK);
    } finally {
      executeForUser("ALTER AUTHORIZATION ON SCHEMA::%s TO dbo", "DROP USER %s", "DROP LOGIN %s");
    }
  }

  /** In each statement, %s stands for the user, who has the name of the schema. */
  private void executeForUser(String... statements) {
    Stream.of(statements).forEach(statement -> s.db.execute(statement.formatted(s.schema)));
  }

  @Test
  void aCertificateIsCheckedByDefault() {
    String checked =
        database().url().replaceAll("(?i);(trustServerCertificate=true|encrypt=false)", "");
    assumeTrue(!checked.equals(database().url()), "The server's certificate is trusted");
    s.target.put("url", checked);

    assertThat(s.run("status").exits(Exit.DATABASE).err()).contains("certificate is not trusted");
  }

  @Test
  void aLockIsWaitedForBrieflyAndItsHolderNamed() throws SQLException {
    skipOnBabelfish("gives a lock time-out no number of its own");
    OrgObject accounts = s.accounts();
    String id = s.insert(accounts, 1).get(0);
    s.load();
    accounts.update(id, Map.of("Name", "Edited"));
    s.top.put("retries", "0");
    try (Connection other = s.db.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute(s.db.expand("UPDATE {sf_account} SET [name] = 'Theirs'"));
      ResultSet session = statement.executeQuery("SELECT @@SPID");
      session.next();

      s.run("sync")
          .fails(Exit.PARTIAL, "gave up on a lock", "session " + session.getInt(1) + " (user ");
      other.rollback();
    }
    s.sync().changes(updated(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"10000", "1"})
  void aTriggerThatWritesAndThenFailsFailsTheObject(String largeExtract) {
    if (largeExtract.equals("1")) {
      skipOnBabelfish("fires no trigger in a bulk copy");
    }
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.defaults.put("largeExtract", largeExtract);
    s.init();
    s.db.execute(
        "CREATE TABLE {audit} ([n] INT)",
        "CREATE TRIGGER {refuse} ON {sf_account} AFTER INSERT AS BEGIN INSERT INTO {audit} VALUES"
            + " (1); THROW 50000, 'Not now', 1; END");
    s.passHours(1);

    s.run("sync").fails(Exit.PARTIAL, "Not now");

    s.db.execute("DROP TRIGGER {refuse}");
    s.sync().changes(inserted(2));
    s.assertMirrored(accounts);
  }

  @Test
  void aTransactionInWhichAnErrorWasCaughtIsNotCommitted() {
    s.db.createSchema();
    s.db.execute("CREATE TABLE {keys} ([id] INT PRIMARY KEY)");
    TargetConfig config = Configs.read(s.writeConfig(), Map.of(), new Secrets()).target();
    String insert = s.db.expand("INSERT INTO {keys} VALUES ");
    try (ConnectionPool pool =
            ConnectionPool.open(config, new SqlServer(), SqlConnection::new, 1, false);
        SqlConnection connection = pool.connection()) {
      Runnable work =
          () -> {
            connection.execute(insert + "(1)");
            assertThatThrownBy(() -> connection.execute(insert + "(1)"))
                .isInstanceOf(DatabaseFailure.class);
            connection.execute(insert + "(2)");
          };

      assertThatThrownBy(() -> connection.atomically(work)).hasMessageContaining("duplicate");
    }
    assertThat(s.db.ids("keys")).isEmpty();
  }

  @Test
  void aLongFirstLoadGoesThroughTwoConnections() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 100);
    s.org.limitPages(10);
    s.defaults.put("largeExtract", "1");
    s.overrideDialect("second.connection.rows=20");
    s.init();
    s.passHours(1);

    List<String> statements = s.sync("--verbose").changes(inserted(100)).statements();

    s.assertMirrored(accounts);
    assertThat(statements)
        .filteredOn("COMMIT"::equals)
        .as("two for most of the ten pages")
        .hasSizeGreaterThan(15);
  }

  @Test
  void aColumnsDefaultDoesNotReplaceANull() {
    OrgObject accounts = s.accounts();
    accounts.insert(Map.of());
    s.defaults.put("largeExtract", "1");
    s.init();
    s.db.execute("ALTER TABLE {sf_account} ADD DEFAULT N'Unnamed' FOR [name]");

    s.load();

    s.assertMirrored(accounts);
  }

  @Test
  void aStatementWithMoreValuesThanTheServerBindsIsSent() {
    OrgObject accounts = s.accounts("A:double");
    // Clearing the column takes each row's entry out of _exact, with three values for each.
    IntStream.range(0, 800).forEach(i -> accounts.insert(Map.of("A", "NaN")));

    s.load();
    s.top.put("privacy", "{exclude: [Account.A]}");

    s.sync();

    assertThat(s.db.count("{sf_account} WHERE [_exact] IS NOT NULL")).isZero();
  }

  @Test
  void textThatOutgrowsAnIndexDropsOnlySfmirrorsOwn() {
    skipOnBabelfish("lets an index have NVARCHAR(MAX)");
    OrgObject accounts = s.accounts("Key__c:string:20", "Mine__c:string:20");
    s.account("indexes: [Key__c]");
    s.load();
    s.db.execute("CREATE INDEX [mine] ON {sf_account} ([mine__c])");

    accounts.insert(Map.of("Key__c", "x".repeat(900)));
    s.sync().changes(inserted(1));
    accounts.insert(Map.of("Mine__c", "x".repeat(900)));
    s.run("sync").fails(Exit.PARTIAL, "'mine'");

    assertThat(s.db.indexedColumns("sf_account")).contains("mine__c").doesNotContain("key__c");
  }

  @Test
  void anObjectWithTooManyFieldsForAViewIsNamedAndKeepsItsParts() {
    OrgObject accounts =
        s.accounts(
            IntStream.range(0, 1100).mapToObj(i -> "F" + i + "__c:boolean").toArray(String[]::new));
    String id = accounts.insert(Map.of("F1099__c", "true"));
    String warning = "Account needs 1108 columns in sf_account";

    assertThat(s.run("check").out()).contains(warning);
    assertThat(s.load().warnings()).contains(warning, "sf_account__part1, sf_account__part2");
    accounts.update(id, Map.of("F1099__c", "false"));
    s.sync().reads(1).changes(updated(1));

    assertThat(s.db.names()).doesNotContain("sf_account");
    assertThat(s.db.value("sf_account__part2", "f1099__c", id)).isEqualTo("0");
    s.json("status").exits(Exit.OK);
  }

  @Test
  void betweenCyclesNoSessionIsOpen() throws IOException, SQLException {
    s.insert(s.accounts(), 1);
    try (Relay relay = new Relay(database());
        Following run = new Following(s)) {
      s.target.put("url", relay.url());
      s.defaults.put("events", "false");

      run.start("--every", "1h");

      s.log.await("The next cycle starts");
      assertThat(s.db.ids("sf_account")).hasSize(1);
      relay.awaitAllClosed();
    }
  }
}
