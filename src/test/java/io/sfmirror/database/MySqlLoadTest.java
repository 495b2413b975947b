package io.sfmirror.database;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.cli.Configs;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.mysql.MySql;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.secret.Secrets;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Pools;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Both ways into MySQL and MariaDB. */
@Isolated("It turns local_infile off for the whole server")
class MySqlLoadTest {
  private static final String OPT_OUT = "allowLoadLocalInfile=false";

  @TempDir Path folder;

  static Stream<Arguments> settings() {
    return servers()
        .flatMap(
            database ->
                Stream.of("allowed", "off in the URL", "off on the server")
                    // A server that the tests did not start is not theirs to change.
                    .filter(how -> !(how.endsWith("server") && database.label().contains("by URL")))
                    .map(how -> Arguments.of(database, how)));
  }

  private Scenario allowingLoadData(TestDatabase database) throws IOException {
    Scenario s = new Scenario(database, folder);
    s.target.put("url", database.url().replace(OPT_OUT, ""));
    return s;
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("settings")
  void loadDataWhereItIsAllowedAndInsertElsewhere(TestDatabase database, String how)
      throws IOException {
    try (Scenario s = allowingLoadData(database)) {
      assumeTrue(
          s.db.value("SELECT @@local_infile").equals("1"), "The server has local_infile off");
      OrgObject accounts = s.accounts("Notes__c:textarea:131072", "Amount__c:double");
      List.of("\\N", "NULL", "a\tb\r\nc\\", "'\"?😀", "\\".repeat(131_072))
          .forEach(text -> accounts.insert(Map.of("Notes__c", text, "Amount__c", "1.23456")));
      // Together they exceed a packet limit of 16 MB.
      IntStream.range(0, 45).forEach(i -> accounts.insert(Map.of("Notes__c", "漢".repeat(131_072))));
      s.defaults.put("largeExtract", "5");
      if (how.endsWith("URL")) {
        s.target.compute("url", (key, url) -> url + (url.contains("?") ? "&" : "?") + OPT_OUT);
      }
      s.db.execute(how.endsWith("server") ? "SET GLOBAL local_infile = 0" : "DO 0");
      try {
        assertThat(s.sync("--create-missing", "--verbose").err().contains("LOAD DATA"))
            .isEqualTo(how.equals("allowed"));
      } finally {
        s.db.execute(how.endsWith("server") ? "SET GLOBAL local_infile = 1" : "DO 0");
      }
      s.assertMirrored(accounts);
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("servers")
  void aRowOverThePacketLimitIsRejectedAndOneJustUnderItLoads(TestDatabase database)
      throws IOException {
    try (Scenario s = new Scenario(database, folder)) {
      s.target.compute(
          "url",
          (key, url) ->
              url + (url.contains("?") ? "&" : "?") + OPT_OUT + "&maxAllowedPacket=1000000");
      OrgObject accounts =
          s.accounts(
              "A__c:textarea:131072",
              "B__c:textarea:131072",
              "C__c:textarea:131072",
              "Due__c:date");
      String text = "漢".repeat(131_072);
      String quotes = "'".repeat(100_000);
      IntStream.range(0, 3).forEach(i -> accounts.insert(Map.of("A__c", "x".repeat(70_000))));
      accounts.insert(Map.of("A__c", text, "B__c", text, "C__c", quotes));
      String tooLarge = accounts.insert(Map.of("A__c", text, "B__c", text, "C__c", text));
      String alsoInvalid =
          accounts.insert(Map.of("A__c", text, "B__c", text, "C__c", text, "Due__c", "soon"));

      s.json("sync", "--create-missing").exits(Exit.PARTIAL).changes(inserted(4));
      assertThat(s.db.ids("sfmirror_rejects")).containsExactlyInAnyOrder(tooLarge, alsoInvalid);
      assertThat(s.db.value("sfmirror_rejects", "reason", tooLarge)).contains("max_allowed_packet");

      s.target.compute("url", (key, url) -> url.replace("=1000000", "=2000000"));
      accounts.hardDelete(alsoInvalid);
      s.sync().changes(inserted(1));
      s.assertMirrored(accounts);
    }
  }

  /** A server may answer any statement by asking for a file. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("servers")
  void theDriverHandsOverNoFile(TestDatabase database) throws IOException {
    try (Scenario s = allowingLoadData(database)) {
      assumeTrue(
          s.db.value("SELECT @@local_infile").equals("1"), "The server has local_infile off");
      s.db.createSchema();
      s.db.execute("CREATE TABLE {loot} ([line] TEXT)");
      Path file = s.write("private.txt", "private");
      try (ConnectionPool pool =
              Pools.open(Configs.read(s.writeConfig(), Map.of(), new Secrets()), new MySql());
          SqlConnection connection = pool.connection()) {
        RowBatch batch =
            ((Database) connection.sql().dialect())
                .loader()
                .newBatch(new Part("loot", List.of(new Column("line", ColumnType.text(9), ""))));
        batch.add(new String[] {"streamed"}, new int[] {0});
        batch.write(connection);
        assertThatThrownBy(
                () ->
                    connection.execute(
                        "LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE " + s.schema + ".loot"))
            .hasMessageContaining("sfmirror-reads-no-file");
      }
      assertThat(s.db.column("SELECT [line] FROM {loot}")).containsExactly("streamed");
    }
  }

  static Stream<TestDatabase> servers() {
    return TestDatabases.of(Kind.MYSQL);
  }
}
