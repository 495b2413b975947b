package io.sfmirror.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB: loads by LOAD DATA where the server allows it, and by multi-row INSERT
 * otherwise.
 */
final class MySqlDialect extends Dialect {
  private static final int DUPLICATE_KEY = 1062;
  private static final int NULL_REFUSED = 1048;
  private static final Set<Integer> ACCESS_ERRORS =
      Set.of(1044, 1045, 1049, 1142, 1143, 1227, 1290);
  private static final Set<Integer> CONNECTION_ERRORS = Set.of(1053, 1317, 1927, 4031);
  private static final Set<Integer> CONFLICT_ERRORS = Set.of(1205, 1213);

  private boolean loadData;
  private int largestPacket;

  @Override
  String url(String configured, boolean mayCreate) {
    return configured.replaceFirst("^jdbc:mariadb:", "jdbc:mysql:");
  }

  /**
   * A server can answer any query by asking for a client's file. Naming a folder that does not
   * exist announces LOAD DATA LOCAL, yet lets the driver open no file.
   */
  @Override
  Map<String, String> driverProperties() {
    return Map.of(
        "allowLoadLocalInfileInPath", "/sfmirror-reads-no-file-" + UUID.randomUUID(),
        "characterEncoding", "UTF-8",
        "connectTimeout", "15000",
        "rewriteBatchedStatements", "true",
        "useLocalSessionState", "true");
  }

  @Override
  List<String> inspect(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT @@local_infile, @@max_allowed_packet, @@version")) {
      row.next();
      loadData =
          row.getBoolean(1)
              && !connection.getMetaData().getURL().contains("allowLoadLocalInfile=false");
      largestPacket = row.getInt(2);
      return row.getString(3).contains("MariaDB") ? List.of("mariadb", "mysql") : List.of("mysql");
    }
  }

  /** The default level would lock the gaps of sfmirror's own tables, which all objects share. */
  @Override
  void prepare(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
  }

  @Override
  @Nullable String defaultSchema(Connection connection) throws SQLException {
    return connection.getCatalog();
  }

  @Override
  Place place(String schema) {
    return new Place(schema, null);
  }

  @Override
  Batch batch(String table, List<Column> columns) {
    return new TextBatch(loadData ? TextBatch.Format.TABS : TextBatch.Format.VALUES) {
      @Override
      public boolean isFull(int limit) {
        return super.isFull(Math.min(limit, largestPacket / 4));
      }

      @Override
      public void write(DatabaseSession session) throws SQLException {
        String names = " (" + session.sql().names(columns) + ")";
        String into = session.sql().table(table);
        if (loadData) {
          load(
              session,
              "LOAD DATA LOCAL INFILE 'stream' INTO TABLE "
                  + into
                  + " CHARACTER SET utf8mb4"
                  + names,
              this);
        } else {
          session.execute(
              "INSERT INTO "
                  + into
                  + names
                  + " VALUES "
                  + new String(bytes(), 0, size() - 1, UTF_8));
        }
      }
    };
  }

  private static void load(DatabaseSession session, String sql, TextBatch batch)
      throws SQLException {
    // The driver takes a stream only under this setting, and then ignores the server's file name.
    RuntimeProperty<Boolean> anyFile =
        session
            .connection()
            .unwrap(JdbcConnection.class)
            .getPropertySet()
            .getBooleanProperty(PropertyKey.allowLoadLocalInfile);
    try (Statement statement = session.connection().createStatement()) {
      DatabaseSession.log(sql);
      JdbcStatement mysql = statement.unwrap(JdbcStatement.class);
      mysql.setLocalInfileInputStream(new ByteArrayInputStream(batch.bytes(), 0, batch.size()));
      anyFile.setValue(true);
      try {
        statement.setEscapeProcessing(false);
        statement.execute(sql);
      } finally {
        anyFile.setValue(false);
        mysql.setLocalInfileInputStream(null);
      }
      // LOAD DATA LOCAL turns errors into warnings, and stores what it can.
      SQLWarning warning = statement.getWarnings();
      if (warning != null) {
        throw new SQLException(warning.getMessage(), "HY000", warning.getErrorCode());
      }
    }
  }

  @Override
  String differs(String one, String other, Storage storage) {
    return storage.kind().isText()
        ? "NOT (CAST(" + one + " AS BINARY) <=> CAST(" + other + " AS BINARY))"
        : "NOT (" + one + " <=> " + other + ")";
  }

  /** Comments are stored as three-byte UTF-8. */
  @Override
  String comment(String label) {
    return super.comment(label).replaceAll("[^\\x00-\\uFFFF]", "?");
  }

  @Override
  int streamingFetchSize() {
    return Integer.MIN_VALUE;
  }

  @Override
  DatabaseException.Kind classify(SQLException failure) {
    int code = failure.getErrorCode();
    // The second is how merge.sql reports a clash on another unique index.
    if (code == DUPLICATE_KEY
        || (code == NULL_REFUSED && String.valueOf(failure.getMessage()).matches("(?i).*'id'.*"))) {
      return DatabaseException.Kind.DUPLICATE;
    }
    if (ACCESS_ERRORS.contains(code)) {
      return DatabaseException.Kind.ACCESS;
    }
    if (CONNECTION_ERRORS.contains(code)) {
      return DatabaseException.Kind.CONNECTION;
    }
    return CONFLICT_ERRORS.contains(code)
        ? DatabaseException.Kind.CONFLICT
        : super.classify(failure);
  }
}
