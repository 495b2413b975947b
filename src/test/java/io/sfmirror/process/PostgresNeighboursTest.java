package io.sfmirror.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.support.Exit;
import io.sfmirror.support.OwnPostgres;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands beside PostgreSQL's logical replication, and behind PgBouncer. */
class PostgresNeighboursTest {
  @TempDir private Path folder;

  @Test
  void subscribersOfAllTablesAreSentNothingByCheck() throws IOException {
    try (EmbeddedPostgres server =
            EmbeddedPostgres.builder()
                .setServerConfig("wal_level", "logical")
                .setServerConfig("synchronous_commit", "on")
                .start();
        Scenario s = new Scenario(OwnPostgres.of(server), folder)) {
      s.insert(s.accounts(), 1);
      s.init();
      s.db.execute(
          "CREATE PUBLICATION everything FOR ALL TABLES",
          "SELECT pg_create_logical_replication_slot('subscriber', 'pgoutput')");
      String sent =
          "SELECT encode(data, 'escape') FROM pg_logical_slot_get_binary_changes('subscriber',"
              + " NULL, NULL, 'proto_version', '1', 'publication_names', 'everything')";

      s.run("check").exits(Exit.OK);
      assertThat(s.db.column(sent)).isEmpty();

      s.sync();
      assertThat(String.join("", s.db.column(sent)))
          .contains("sf_account")
          .doesNotContain("sfw_account\\000");
    }
  }

  @ParameterizedTest(name = "{0} mode, round robin {1}")
  @CsvSource({"session, 0, 0", "transaction, 0, 4", "transaction, 1, 4"})
  void aTransactionPoolerIsRefusedAndASessionPoolerIsNot(String mode, int roundRobin, int exitCode)
      throws IOException, SQLException {
    Optional<Path> program =
        Stream.of("/usr/sbin", "/usr/bin", "/usr/local/bin")
            .map(bin -> Path.of(bin, "pgbouncer"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(program.isPresent(), "PgBouncer is not installed");
    TestDatabase postgres = TestDatabases.first(Kind.POSTGRESQL);
    URI server = URI.create(postgres.url().substring("jdbc:".length()));
    int port = Scenario.closedPort();
    try (Scenario s = new Scenario(postgres, folder)) {
      Path settings =
          s.write(
              "pgbouncer.ini",
              """
              [databases]
              postgres = host=%s port=%s user=postgres password=%s
              [pgbouncer]
              listen_addr = 127.0.0.1
              listen_port = %s
              unix_socket_dir =
              auth_type = any
              ignore_startup_parameters = extra_float_digits
              pool_mode = %s
              server_round_robin = %s
              """
                  .formatted(
                      server.getHost(),
                      server.getPort(),
                      postgres.password(),
                      port,
                      mode,
                      roundRobin));
      // It refuses to run as root.
      String user = System.getProperty("user.name").replaceFirst("^root$", "nobody");
      Process pooler =
          new ProcessBuilder(program.get().toString(), "-u", user, settings.toString())
              .redirectErrorStream(true)
              .start();
      try {
        assertThat(pooler.inputReader(UTF_8).lines().anyMatch(line -> line.contains("process up")))
            .isTrue();
        s.accounts();
        s.db.createSchema();
        s.target.put("url", "jdbc:postgresql://127.0.0.1:" + port + "/postgres");

        assertThat(s.run("check").exits(exitCode).out().contains("transaction pooler"))
            .isEqualTo(mode.equals("transaction"));
        assertThat(
                s.run("sync", "--create-missing")
                    .exits(exitCode)
                    .err()
                    .contains("transaction pooler"))
            .isEqualTo(mode.equals("transaction"));
        assertThat(s.db.names().isEmpty()).isEqualTo(mode.equals("transaction"));
        assertThat(settingsSeenThrough(port))
            .as("what the pooler's next client gets")
            .isEqualTo("0 0");
      } finally {
        pooler.destroyForcibly().onExit().join();
      }
    }
  }

  private static String settingsSeenThrough(int port) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres");
        Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT current_setting('lock_timeout') || ' ' ||"
                    + " current_setting('client_connection_check_interval')")) {
      row.next();
      return row.getString(1);
    }
  }
}
