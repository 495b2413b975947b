package io.sfmirror.target.jdbc.dialect;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure.Kind;
import io.trino.jdbc.TrinoConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jooq.Condition;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Trino with an Iceberg catalog: no transactions and no keys. It loads by JSON or Parquet. */
public final class TrinoDialect extends Dialect {
  /** Part of the error of a statement that was stopped because its run has lost the lease. */
  public static final String LEASE_LOST = "the lease has a new holder";

  // The server's default for query.max-length, in characters.
  private static final int LONGEST_STATEMENT = 1_000_000;
  private static final int LONGEST_OR = 200;

  // Trino's error codes. Its driver gives no SQLSTATE.
  private static final int PERMISSION_DENIED = 4;
  private static final int TRANSACTION_CONFLICT = 24;
  private static final int TABLE_NOT_FOUND = 46;
  private static final int ICEBERG_COMMIT_ERROR = 84_148_236;
  // A worker is gone or does not answer, or the cluster is starting, stopping or has no workers.
  private static final Set<Integer> CLUSTER_ERRORS =
      Set.of(
          65_537, // TOO_MANY_REQUESTS_FAILED
          65_539, // PAGE_TRANSPORT_ERROR
          65_540, // PAGE_TRANSPORT_TIMEOUT
          65_541, // NO_NODES_AVAILABLE
          65_542, // REMOTE_TASK_ERROR
          65_544, // REMOTE_TASK_MISMATCH
          65_545, // SERVER_SHUTTING_DOWN
          65_548, // SERVER_STARTING_UP
          65_558); // REMOTE_HOST_GONE
  // ICEBERG_COMMIT_ERROR also stands for refused changes of columns, and for unknown outcomes.
  private static final Pattern CONCURRENT_COMMIT =
      Pattern.compile(
          "(?i)conflicting|concurrent|cannot commit|missing required files|stale table"
              + " metadata|metadata location");

  private String catalog = "";

  TrinoDialect() {}

  @Override
  public String url(String configured, boolean mayCreate) {
    if (configured.matches("(?s).*[?&]source=.*")) {
      throw Failure.usage(
          "target.url sets 'source', by which sfmirror finds the queries that a killed run has left"
              + " behind.",
          "Remove it, or use applicationNamePrefix in its place.");
    }
    // Otherwise each statement with bound values is sent twice.
    return configured.contains("explicitPrepare=")
        ? configured
        : configured + (configured.contains("?") ? "&" : "?") + "explicitPrepare=false";
  }

  @Override
  public List<String> inspect(Connection connection) throws SQLException {
    catalog = requireNonNullElse(connection.getCatalog(), "").toLowerCase(Locale.ROOT);
    if (catalog.isEmpty()) {
      throw Failure.usage(
          "target.url names no catalog.", "Write it as jdbc:trino://host:8080/catalog/schema.");
    }
    Map<String, String> connectors = connectorsByCatalog(connection);
    String connector = connectors.get(catalog);
    if (!"iceberg".equals(connector)) {
      connectors.values().removeIf(other -> !other.equals("iceberg"));
      throw Failure.usage(
          connector == null
              ? "Trino has no catalog " + catalog + " that this user may see."
              : "The catalog %s uses the %s connector, and sfmirror can merge only into Iceberg tables."
                  .formatted(catalog, connector),
          connectors.isEmpty()
              ? "Add a catalog with connector.name=iceberg, and name it in target.url."
              : "Name an Iceberg catalog in target.url: "
                  + String.join(", ", connectors.keySet())
                  + ".");
    }
    return List.of("trino");
  }

  private static Map<String, String> connectorsByCatalog(Connection connection)
      throws SQLException {
    String query = "SELECT catalog_name, connector_name FROM system.metadata.catalogs";
    StatementLog.log(query);
    Map<String, String> connectors = new TreeMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        connectors.put(rows.getString(1), rows.getString(2));
      }
    }
    return connectors;
  }

  /** The driver sends these settings with each statement, so they cost none of their own. */
  @Override
  public void prepare(Connection connection) throws SQLException {
    TrinoConnection trino = connection.unwrap(TrinoConnection.class);
    trino.setTimeZoneId("UTC");
    // Extended statistics slow an INSERT down, and a MERGE does not collect them anyway.
    trino.setSessionProperty(catalog + ".collect_extended_statistics_on_write", "false");
    setSource(connection, "sfmirror");
  }

  /** Trino shows this beside each of the connection's queries. */
  public static void setSource(Connection connection, String source) throws SQLException {
    connection.setClientInfo("ApplicationName", source);
  }

  @Override
  public @Nullable String defaultSchema(Connection connection) throws SQLException {
    String schema = connection.getSchema();
    return schema == null ? null : schema.toLowerCase(Locale.ROOT);
  }

  @Override
  public Place place(String schema) {
    return new Place(catalog, schema);
  }

  @Override
  public boolean hasTransactions() {
    return false;
  }

  @Override
  public boolean hasKeys() {
    return false;
  }

  /** Without a LIMIT, Trino would sort every row before it sends the first. */
  @Override
  public Select<?> firstRows(Select<?> select, int most) {
    return most == Integer.MAX_VALUE ? select : select.$limit(DSL.inline(most));
  }

  /**
   * Trino compiles a chain of ORs into one Java method, whose size is limited. It spreads the
   * fields of a row over several.
   */
  @Override
  public Condition anyOf(List<Condition> conditions) {
    if (conditions.size() <= LONGEST_OR) {
      return super.anyOf(conditions);
    }
    return DSL.condition(
        "ROW({0}) <> ROW({1})",
        DSL.list(conditions), DSL.list(Collections.nCopies(conditions.size(), DSL.inline(false))));
  }

  @Override
  public LoadMethod loadMethod() {
    return LoadMethod.JSON;
  }

  @Override
  public int largestPacket() {
    return LONGEST_STATEMENT;
  }

  @Override
  public Kind classify(SQLException failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    int code = failure.getErrorCode();
    if (message.contains(LEASE_LOST)) {
      return Kind.LEASE_LOST;
    }
    if (code == PERMISSION_DENIED
        || message.contains("Authentication failed")
        || message.contains("TLS/SSL is required")) {
      return Kind.ACCESS;
    }
    if (code == TRANSACTION_CONFLICT
        || (code == ICEBERG_COMMIT_ERROR && CONCURRENT_COMMIT.matcher(message).find())) {
      return Kind.CONFLICT;
    }
    if (code == TABLE_NOT_FOUND) {
      return Kind.NO_SUCH_TABLE;
    }
    // An error of the server begins like this. Any other is the driver's, about its HTTP calls.
    boolean isFromServer = message.startsWith("Query failed");
    return CLUSTER_ERRORS.contains(code) || !isFromServer ? Kind.CONNECTION : Kind.OTHER;
  }
}
