package io.sfmirror.database.trino;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Config;
import io.sfmirror.config.IdentifierCase;
import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.DatabaseType;
import io.sfmirror.database.Target;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.StatementLog;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.database.lease.Leases;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.ordered.OrderedDatabase;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Lists;
import io.trino.jdbc.TrinoConnection;
import io.trino.jdbc.TrinoDriver;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Trino with an Iceberg catalog, which has no transactions, keys or locks. It is put together from
 * three parts: ordered commits, leases, and Parquet staging.
 */
public final class Trino extends OrderedDatabase {
  public static final DatabaseType TYPE =
      new DatabaseType(
          "jdbc:trino://localhost:8080/lake/crm",
          List.of(UrlScheme.ofServer("trino", /* takesLoginBeforeHost= */ false)),
          List.of(TrinoConfig.GROUP),
          Trino::new);

  // The server's default for query.max-length, in characters.
  private static final int LONGEST_STATEMENT = 1_000_000;
  private static final int LONGEST_OR = 200;

  private final Config config;
  private final TrinoConfig settings;
  private final Optional<Staging> staging;
  private final Compactor compactor;
  private String catalog = "";
  private TrinoRelease release = new TrinoRelease("");

  Trino(Config config) {
    this.config = config;
    this.settings = config.target().groups().get(TrinoConfig.GROUP);
    this.staging =
        Optional.ofNullable(settings.staging())
            .map(location -> new Staging(location, settings.stagingInTrino()));
    this.compactor = new Compactor(settings);
  }

  @Override
  public Optional<Driver> driver() {
    return Optional.of(new TrinoDriver());
  }

  @Override
  protected String name() {
    return "Trino";
  }

  /** Throws for the settings that Trino cannot follow. */
  private void requireSupportedSettings() {
    List<String> mistakes = new ArrayList<>();
    IdentifierCase letterCase = config.target().identifierCase();
    if (letterCase == IdentifierCase.UPPER || letterCase == IdentifierCase.PRESERVE) {
      mistakes.add(
          "target.identifierCase cannot be %s on Trino, which has every name in lower case. Choose lower or snake."
              .formatted(letterCase.name().toLowerCase(Locale.ROOT)));
    }
    List<String> indexed =
        config.objects().stream()
            .filter(entry -> !entry.settings().indexes().isEmpty())
            .map(entry -> entry.name().toString())
            .toList();
    if (!indexed.isEmpty()) {
      mistakes.add(
          "'indexes' cannot be used on Trino, as Iceberg tables have none. Remove it for "
              + Lists.abridged(indexed, 10)
              + ".");
    }
    if (!mistakes.isEmpty()) {
      throw Failure.usage(mistakes);
    }
  }

  @Override
  public List<TemplateSpec> ownTemplates() {
    return List.of(TrinoTemplate.values());
  }

  @Override
  public String url(String configured, boolean mayCreate) {
    requireSupportedSettings();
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
    Map<String, String> connectors = readReleaseAndConnectors(connection);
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

  /** Returns the connectors by catalog. It is one statement, as each takes Trino a while. */
  private Map<String, String> readReleaseAndConnectors(Connection connection) throws SQLException {
    // An old release may lack a column, and has to be refused for its age.
    String query = "SELECT version(), * FROM system.metadata.catalogs";
    StatementLog.log(query);
    Map<String, String> connectors = new TreeMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        release = new TrinoRelease(rows.getString(1));
        release.requireSupported();
        connectors.put(rows.getString("catalog_name"), rows.getString("connector_name"));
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
  static void setSource(Connection connection, String source) throws SQLException {
    connection.setClientInfo("ApplicationName", source);
  }

  /** Trino has every name in lower case. */
  @Override
  public @Nullable String schema(Connection connection, @Nullable String configured)
      throws SQLException {
    String schema = super.schema(connection, configured);
    return schema == null ? null : schema.toLowerCase(Locale.ROOT);
  }

  @Override
  public Place place(String schema) {
    return new Place(catalog, schema);
  }

  /** Without a LIMIT, Trino would sort every row before it sends the first. */
  @Override
  public Select<?> firstRows(Select<?> select, int most) {
    return most == Integer.MAX_VALUE ? select : limit(select, 0, most);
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
  public int largestPacket() {
    return LONGEST_STATEMENT;
  }

  @Override
  public Kind classify(SQLException failure) {
    return TrinoErrors.classify(failure);
  }

  @Override
  public Leases locking(ConnectionPool pool) {
    return new Leases(pool, settings.lease(), new TrinoFencing());
  }

  @Override
  public List<StateTable<?>> stateTables() {
    return List.of(Leases.TABLE);
  }

  @Override
  public Target.Readiness check(ConnectionPool pool) {
    try (SqlConnection connection = pool.connection()) {
      return new TrinoCheck(connection, staging, loader()).run();
    }
  }

  @Override
  public Optional<String> knownFault() {
    return release.knownFault();
  }

  @Override
  public Loader workTableLoader(RowsTable table) {
    return staging
        .map(place -> place.loaderFor(table.spec().name(), table.connection().sql()))
        .orElseGet(this::loader);
  }

  @Override
  public void removeStagedFiles(RowsTable table) {
    String name = table.spec().name();
    Supplier<List<String>> workTables =
        () -> new OwnedTables(table.connection()).tablesOf(name, OwnedTables.Role.WORK);
    staging.ifPresent(
        place -> place.areaOf(name, table.connection().sql()).deleteUnused(workTables));
  }

  /**
   * A change of type takes several statements. One that has stopped among them has left its new
   * column.
   */
  @Override
  public void cleanUp(RowsTable table) {
    SqlConnection connection = table.connection();
    Sql sql = connection.sql();
    for (Part part : table.layout().parts()) {
      for (Column column : part.columns()) {
        if (column.name().endsWith(Ddl.NEW_TYPE)) {
          String name = column.name().substring(0, column.name().length() - Ddl.NEW_TYPE.length());
          connection.execute(
              TrinoTemplate.FINISH_ALTER_COLUMN,
              Map.of(
                  "table", sql.quotedTable(part.name()),
                  "name", sql.quote(name),
                  "newColumn", sql.quote(column.name()),
                  "hasOldColumn", part.find(name) != null));
        }
      }
    }
  }

  @Override
  public Map<String, RowsTable.Extent> readExtents(Stream<RowsTable> tables) {
    return Extents.of(tables);
  }

  @Override
  public void maintainStateTables(ConnectionPool pool, List<String> names) {
    compactor.readTimesAndCompactOwnTables(locking(pool), names);
  }

  @Override
  public boolean isDueForCompaction(String table) {
    return compactor.isDue(table);
  }

  @Override
  public void compact(
      ConnectionPool pool,
      String name,
      Function<SqlConnection, List<String>> tables,
      Consumer<String> warnings) {
    compactor.compactUnderLease(locking(pool), name, tables, settings.keepSnapshots(), warnings);
  }

  @Override
  public String whereOldValuesRemain() {
    return "The old values stay in the tables' snapshots until compaction expires those, by"
        + " target.compactEvery and target.keepSnapshots.";
  }
}
