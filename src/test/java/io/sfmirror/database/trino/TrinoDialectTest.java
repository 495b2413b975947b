package io.sfmirror.database.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrinoDialectTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          4        | Query failed (#1): Access Denied: Cannot create table          | ACCESS
          0        | Authentication failed: Unauthorized                            | ACCESS
          0        | TLS/SSL is required for authentication with username           | ACCESS
          46       | Query failed (#1): Table 'lake.s.t' does not exist             | NO_SUCH_TABLE
          84148236 | Query failed (#1): Failed to commit: Found conflicting files   | CONFLICT
          84148236 | Query failed (#1): Found new conflicting delete files          | CONFLICT
          84148236 | Query failed (#1): Failed to set column type                   | OTHER
          65548    | Query failed (#1): Trino server is still initializing          | CONNECTION
          0        | Error executing query: java.net.ConnectException               | CONNECTION
          0        | Query failed (#1): the lease has a new holder                  | LEASE_LOST
          """)
  void sortsErrorsByCodeAndMessage(int code, String message, Kind kind) {
    assertThat(TrinoErrors.classify(new SQLException(message, null, code))).isEqualTo(kind);
  }
}
