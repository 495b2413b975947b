package io.sfmirror.database.sqlserver;

import io.sfmirror.database.dialect.StatementLog;
import io.sfmirror.failure.Failure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Set;

/**
 * What the server says of itself, and of the database that the connection is in.
 *
 * @param edition its {@code EngineEdition}
 * @param readsSnapshots whether READ_COMMITTED_SNAPSHOT is on
 */
record ServerFacts(int majorVersion, int edition, String database, boolean readsSnapshots) {
  private static final int SQL_SERVER_2017 = 14;
  private static final int AZURE_SQL_DATABASE = 5;
  private static final int AZURE_SQL_MANAGED_INSTANCE = 8;
  private static final Set<String> SYSTEM_DATABASES = Set.of("master", "model", "msdb", "tempdb");

  static ServerFacts read(Connection connection) throws SQLException {
    String query =
        "SELECT CAST(SERVERPROPERTY('EngineEdition') AS INT), DB_NAME(),"
            + " (SELECT is_read_committed_snapshot_on FROM sys.databases WHERE name = DB_NAME())";
    StatementLog.log(query);
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      return new ServerFacts(
          connection.getMetaData().getDatabaseMajorVersion(),
          row.getInt(1),
          row.getString(2),
          row.getBoolean(3));
    }
  }

  void requireSupported() {
    // Azure is always up to date, and still calls itself version 12.
    boolean isAzure = edition == AZURE_SQL_DATABASE || edition == AZURE_SQL_MANAGED_INSTANCE;
    if (!isAzure && majorVersion < SQL_SERVER_2017) {
      throw Failure.usage(
          "target.url leads to version " + majorVersion + " of SQL Server.",
          "Use SQL Server 2017, which is version 14, or later; or Azure SQL.");
    }
    if (SYSTEM_DATABASES.contains(database)) {
      throw Failure.usage(
          "target.url leads to the system database " + database + ".",
          "Name a database of your own, as in jdbc:sqlserver://host;databaseName=crm.");
    }
  }

  Optional<String> blockingWarning() {
    return readsSnapshots
        ? Optional.empty()
        : Optional.of(
            "READ_COMMITTED_SNAPSHOT is off, so readers and sfmirror's merges block each other."
                + " At a quiet time, as it ends open transactions, have an administrator run:"
                + " ALTER DATABASE ["
                + database.replace("]", "]]")
                + "] SET READ_COMMITTED_SNAPSHOT ON WITH ROLLBACK IMMEDIATE;");
  }
}
