package io.sfmirror.database.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.secret.Secrets;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** URLs, logins and errors, through the real driver and without a SQL Server. */
class SqlServerLoginTest extends ScenarioTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          40613 | Database is not currently available                 | STARTING
          40197 | The service has encountered an error                | STARTING
          40501 | The service is currently busy                       | STARTING
          49918 | Not enough resources to process request             | STARTING
          49919 | Too many create or update operations                | STARTING
          49920 | Too many operations in progress                     | STARTING
          10928 | The request limit for the database has been reached | TOO_MANY_CONNECTIONS
          10929 | The server is currently too busy                    | TOO_MANY_CONNECTIONS
          596   | The session is in the kill state                    | CONNECTION
          18456 | Login failed for user                               | ACCESS
          4060  | Cannot open database                                | ACCESS
          40615 | Client is not allowed to access the server          | ACCESS
          229   | The SELECT permission was denied                    | ACCESS
          230   | The permission was denied on the column             | ACCESS
          262   | CREATE TABLE permission denied                      | ACCESS
          297   | The user does not have permission                   | ACCESS
          3906  | The database is read-only                           | READ_ONLY
          1205  | Chosen as the deadlock victim                       | CONFLICT
          1222  | Lock request time out period exceeded               | CONFLICT
          2601  | Cannot insert duplicate key row                     | DUPLICATE
          2627  | Violation of PRIMARY KEY constraint                 | DUPLICATE
          547   | Conflicted with the FOREIGN KEY constraint          | FOREIGN_KEY
          547   | Konflikt mit der REFERENCE-Einschränkung            | FOREIGN_KEY
          547   | Conflicted with the CHECK constraint                | OTHER
          208   | Invalid object name                                 | NO_SUCH_TABLE
          1105  | The filegroup is full                               | NO_SPACE
          9002  | The transaction log is full                         | NO_SPACE
          40544 | The database has reached its size quota             | NO_SPACE
          2628  | String or binary data would be truncated            | OTHER
          8152  | String or binary data would be truncated            | OTHER
          """)
  void anErrorIsKnownByItsNumber(int number, String message, Kind kind) throws IOException {
    try (RefusingServer server = new RefusingServer(number, message)) {
      SQLException thrown =
          catchThrowableOfType(
              SQLException.class,
              () -> DriverManager.getConnection(server.urlWithoutTls() + ";connectRetryCount=0"));

      assertThat(thrown.getMessage()).contains(message);
      assertThat(new SqlServer().classify(thrown)).isEqualTo(kind);
    }
  }

  @ParameterizedTest
  @CsvSource({"40613, 8, is not available yet", "18456, 0, refused access"})
  void aPausedDatabaseIsWaitedForAndAWrongPasswordIsNot(int number, int retries, String error)
      throws IOException {
    try (RefusingServer server = new RefusingServer(number, "Refused")) {
      s.accounts();
      s.target.put("url", server.urlWithoutTls());

      String log = s.run("status").fails(Exit.DATABASE, error).err();
      assertThat(log.lines().filter(line -> line.contains("Waiting for the database: retry")))
          .hasSize(retries);
      assertThat(server.logins()).isGreaterThan(retries);
    }
  }

  @Test
  void aServerWithoutTlsGetsNoPasswordByDefault() throws IOException {
    try (RefusingServer server = new RefusingServer(18456, "Refused")) {
      s.target.put("url", server.url());

      s.run("status").fails(Exit.DATABASE, "requested encryption");
      assertThat(server.logins()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          //127.0.0.1/crm                                        | ;databaseName=crm
          //127.0.0.1:1433?databaseName=crm                      | ;databaseName=crm
          //127.0.0.1,1433;databaseName=crm                      | host:1433
          //127.0.0.1;encrypt=false;oops                         | ;name=value
          Server=127.0.0.1;Database=crm                          | jdbc:sqlserver://host
          //127.0.0.1;authentication=ActiveDirectoryServicePrincipal | sfmirror-entra.jar
          """)
  void aUrlThatCannotWorkIsRefusedWithTheRemedy(String address, String remedy) {
    s.target.put("url", "jdbc:sqlserver:" + address);

    s.run("status").fails(Exit.USAGE, remedy);
  }

  @ParameterizedTest
  @CsvSource({
    "//db:1433;databaseName=crm;user=ann@example.com, false",
    "//db\\reports;databaseName=crm, false",
    "//db;password=x, true",
    "//db; trustStorePassword = {x;y}, true"
  })
  void setupTellsAPasswordInTheUrlFromAUser(String address, boolean hasPassword) {
    assertThat(Secrets.isInUrl("jdbc:sqlserver:" + address)).isEqualTo(hasPassword);
  }

  @ParameterizedTest
  @CsvSource({
    "13, 3, crm, SQL Server 2017",
    "10, 6, crm, SQL Server 2017",
    "16, 3, master, databaseName"
  })
  void anOldServerAndASystemDatabaseAreRefused(
      int version, int edition, String name, String remedy) {
    assertThatThrownBy(new ServerFacts(version, edition, name, true)::requireSupported)
        .hasMessageContaining(remedy);
  }

  @ParameterizedTest
  @CsvSource({"14, 2", "12, 5", "12, 8"})
  void aSupportedServerGetsAWarningOnlyWithoutSnapshots(int version, int edition) {
    ServerFacts blocking = new ServerFacts(version, edition, "c]rm", false);

    blocking.requireSupported();
    assertThat(blocking.blockingWarning().orElseThrow())
        .endsWith("ALTER DATABASE [c]]rm] SET READ_COMMITTED_SNAPSHOT ON WITH ROLLBACK IMMEDIATE;");
    assertThat(new ServerFacts(version, edition, "crm", true).blockingWarning()).isEmpty();
  }
}
