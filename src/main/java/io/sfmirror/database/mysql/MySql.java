package io.sfmirror.database.mysql;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseType;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.StatementLog;
import io.sfmirror.database.load.Loader;
import io.sfmirror.describe.ValueKind;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB: loads by LOAD DATA where the server allows it, and by multi-row INSERT
 * otherwise.
 */
public final class MySql extends Database {
  public static final DatabaseType TYPE =
      new DatabaseType(
          "jdbc:mysql://localhost/crm",
          List.of(
              UrlScheme.ofServer("mysql", /* takesLoginBeforeHost= */ true),
              UrlScheme.ofServer("mariadb", /* takesLoginBeforeHost= */ true)),
          List.of(),
          config -> new MySql());

  private static final int DUPLICATE_KEY = 1062;
  private static final int NULL_REFUSED = 1048;
  private static final int OPTION_PREVENTS = 1290;
  private static final int READ_ONLY_MODE = 1836;
  private static final Set<Integer> ACCESS_ERRORS =
      Set.of(1044, 1045, 1049, 1142, 1143, 1227, OPTION_PREVENTS);
  private static final Set<Integer> NO_PRIVILEGE_ERRORS = Set.of(1044, 1142);
  private static final Set<Integer> CONNECTION_ERRORS = Set.of(1053, 1317, 1927, 4031);
  private static final Set<Integer> TOO_MANY_CONNECTIONS_ERRORS = Set.of(1040, 1203, 1226);
  private static final Set<Integer> CONFLICT_ERRORS = Set.of(1205, 1213);

  private static final Set<Integer> FOREIGN_KEY_ERRORS =
      Set.of(1216, 1217, 1451, 1452, 1832, 1833, 3730, 3780);

  private boolean loadData;
  private int largestPacket;

  @Override
  public Optional<Driver> driver() throws SQLException {
    return Optional.of(new NonRegisteringDriver());
  }

  @Override
  public String url(String configured, boolean mayCreate) {
    return configured.replaceFirst("^jdbc:mariadb:", "jdbc:mysql:");
  }

  /**
   * A server can answer any query by asking for a client's file. Naming a folder that does not
   * exist announces LOAD DATA LOCAL, yet lets the driver open no file.
   */
  @Override
  public Map<String, String> driverProperties() {
    return Map.of(
        "allowLoadLocalInfileInPath", "/sfmirror-reads-no-file-" + UUID.randomUUID(),
        "characterEncoding", "UTF-8",
        "connectTimeout", "15000",
        "rewriteBatchedStatements", "true",
        "useLocalSessionState", "true");
  }

  @Override
  public boolean takesNetworkTimeout() {
    return true;
  }

  @Override
  public List<String> inspect(Connection connection) throws SQLException {
    String query = "SELECT @@local_infile, @@max_allowed_packet, @@version";
    StatementLog.log(query);
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      loadData =
          row.getBoolean(1)
              && !connection.getMetaData().getURL().contains("allowLoadLocalInfile=false");
      // The URL may set the driver a lower limit than the server's.
      largestPacket =
          Math.min(
              row.getInt(2),
              connection
                  .unwrap(JdbcConnection.class)
                  .getPropertySet()
                  .getMemorySizeProperty(PropertyKey.maxAllowedPacket)
                  .getValue());
      return row.getString(3).contains("MariaDB") ? List.of("mariadb", "mysql") : List.of("mysql");
    }
  }

  /** The default level would lock the gaps of sfmirror's own tables, which all objects share. */
  @Override
  public void prepare(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
  }

  @Override
  public @Nullable String schema(Connection connection, @Nullable String configured)
      throws SQLException {
    return configured != null ? configured : connection.getCatalog();
  }

  @Override
  public Place place(String schema) {
    return new Place(schema, null);
  }

  /**
   * CREATE DATABASE cannot be rolled back, and no query shows the privileges that come from roles
   * and patterns. But CREATE TABLE needs the same privilege, and the server checks that first. This
   * table can never be created, as it has one column twice.
   */
  @Override
  public Optional<String> adminSqlForSchema(Connection connection, String quotedSchema)
      throws SQLException {
    String trial = "CREATE TABLE " + quotedSchema + ".sfmirror_check (a INT, a INT)";
    StatementLog.log(trial);
    try (Statement statement = connection.createStatement()) {
      try {
        statement.execute(trial);
      } catch (SQLException e) {
        if (NO_PRIVILEGE_ERRORS.contains(e.getErrorCode())) {
          return Optional.of(
              "CREATE DATABASE IF NOT EXISTS %s; GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX, CREATE VIEW ON %s.* TO %s;"
                  .formatted(quotedSchema, quotedSchema, account(statement)));
        }
      }
      return Optional.empty();
    }
  }

  /** As GRANT spells it: 'ann'@'%'. */
  private static String account(Statement statement) throws SQLException {
    try (ResultSet row = statement.executeQuery("SELECT CURRENT_USER()")) {
      row.next();
      return row.getString(1).replace("'", "''").replaceFirst("(?s)(.*)@(.*)", "'$1'@'$2'");
    }
  }

  @Override
  public Loader loader() {
    return new MySqlLoader(loadData);
  }

  /** A key has at most 3,072 bytes, and a character up to four. */
  @Override
  public int longestIndexedText() {
    return 768;
  }

  @Override
  public int largestPacket() {
    return largestPacket;
  }

  /**
   * A cast keeps the index from being used, so sfmirror's own Id columns, which need none, get
   * none.
   */
  @Override
  public Field<Object> inByteOrder(Field<Object> ids, ColumnType type) {
    return type.kind() == ValueKind.ID ? ids : ids.cast(SQLDataType.VARBINARY).coerce(Object.class);
  }

  /** The default collation finds Acme equal to ACME, so text is compared as bytes. */
  @Override
  public Condition differs(Field<Object> one, Field<Object> other, ColumnType type) {
    return type.kind().isText()
        ? one.cast(SQLDataType.VARBINARY).isDistinctFrom(other.cast(SQLDataType.VARBINARY))
        : one.isDistinctFrom(other);
  }

  /** Comments are stored as three-byte UTF-8. */
  @Override
  public String comment(String label) {
    return super.comment(label).replaceAll("[^\\x00-\\uFFFF]", "?");
  }

  @Override
  public int streamingFetchSize() {
    return Integer.MIN_VALUE;
  }

  @Override
  public boolean isTooManyConnections(SQLException refusal) {
    return TOO_MANY_CONNECTIONS_ERRORS.contains(refusal.getErrorCode());
  }

  @Override
  public Kind classify(SQLException failure) {
    int code = failure.getErrorCode();
    // The second is how merge.sql reports a clash on another unique index.
    if (code == DUPLICATE_KEY
        || (code == NULL_REFUSED && String.valueOf(failure.getMessage()).matches("(?i).*'id'.*"))) {
      return Kind.DUPLICATE;
    }
    if (code == READ_ONLY_MODE
        || (code == OPTION_PREVENTS
            && String.valueOf(failure.getMessage()).contains("read-only"))) {
      return Kind.READ_ONLY;
    }
    if (FOREIGN_KEY_ERRORS.contains(code)) {
      return Kind.FOREIGN_KEY;
    }
    if (ACCESS_ERRORS.contains(code)) {
      return Kind.ACCESS;
    }
    if (CONNECTION_ERRORS.contains(code)) {
      return Kind.CONNECTION;
    }
    return CONFLICT_ERRORS.contains(code) ? Kind.CONFLICT : super.classify(failure);
  }
}
