package io.sfmirror.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** PostgreSQL: loads by COPY. */
final class PostgresDialect extends Dialect {
  private static final int FIRST_WITH_MERGE = 15;

  private int version;
  private boolean checksClient;

  @Override
  Map<String, String> driverProperties() {
    return Map.of(
        "ApplicationName",
        "sfmirror",
        "tcpKeepAlive",
        "true",
        "connectTimeout",
        "15",
        "loginTimeout",
        "30");
  }

  @Override
  List<String> inspect(Connection connection) throws SQLException {
    version = connection.getMetaData().getDatabaseMajorVersion();
    try {
      checksClient = true;
      prepare(connection);
    } catch (SQLException e) {
      // Unknown before version 14, and refused on Windows.
      checksClient = false;
    }
    return List.of("postgresql");
  }

  /** Otherwise a killed run keeps its lock until its last statement ends. */
  @Override
  void prepare(Connection connection) throws SQLException {
    if (checksClient) {
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET client_connection_check_interval = '1s'");
      }
    }
  }

  @Override
  Map<String, String> templateReplacements() {
    return version < FIRST_WITH_MERGE
        ? Map.of(Template.MERGE.file(), "merge-before-15.sql")
        : Map.of();
  }

  @Override
  Batch batch(String table, List<Column> columns) {
    return new TextBatch(TextBatch.Format.TABS) {
      @Override
      public void write(DatabaseSession session) throws SQLException {
        String sql =
            "COPY "
                + session.sql().table(table)
                + " ("
                + session.sql().names(columns)
                + ") FROM STDIN";
        DatabaseSession.log(sql);
        CopyIn copy = session.connection().unwrap(PGConnection.class).getCopyAPI().copyIn(sql);
        copy.writeToCopy(bytes(), 0, size());
        copy.endCopy();
      }
    };
  }
}
