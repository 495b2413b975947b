package io.sfmirror.database.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import io.sfmirror.config.Section;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.failure.Failure;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Checks {@code //host\instance:port;property=value} before the driver gets it. */
final class SqlServerUrl {
  private static final Pattern ENTRA =
      Pattern.compile("(?i);\\s*authentication\\s*=\\s*\\{?ActiveDirectory");
  private static final String ENTRA_CLASS = "com/azure/identity/ManagedIdentityCredential.class";

  private SqlServerUrl() {}

  /**
   * The driver would take all up to the first semicolon for the host, and quote it in its error.
   */
  static String read(String address, Section target) {
    if (!address.matches("(?s)//[^;/?@=,\\s:]*(:\\d+)?(;.*)?")) {
      target.problem(
          TargetConfig.URL,
          "SQL Server's URL has only the host and the port before its first semicolon. Write it as"
              + " jdbc:sqlserver://host:1433;databaseName=crm, with target.user and"
              + " target.password as keys of their own.");
    } else if (!isReadable(address)) {
      target.problem(
          TargetConfig.URL,
          "SQL Server's driver cannot read target.url. Write each property as ;name=value, with the"
              + " value in braces if it has a semicolon.");
    }
    return address;
  }

  private static boolean isReadable(String address) {
    try {
      return new SQLServerDriver().acceptsURL("jdbc:sqlserver:" + address);
    } catch (SQLException e) {
      return false;
    }
  }

  /** Without the library, the driver fails in mid-login with a NoClassDefFoundError. */
  static void requireEntraLibraryIfUsed(String url) {
    if (ENTRA.matcher(url).find()
        && SqlServerUrl.class.getClassLoader().getResource(ENTRA_CLASS) == null) {
      throw Failure.usage(
          "target.url asks for a Microsoft Entra login, whose library is not bundled.",
          "Put sfmirror-entra.jar beside sfmirror.jar. docs/databases.md says how to build it.");
    }
  }
}
