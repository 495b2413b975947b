package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What differs between databases and cannot be said in a template. This base class is the standard
 * JDBC and SQL way, which serves a database that is added through templates alone.
 */
class Dialect {
  static Dialect of(String url) {
    return switch (url.split(":", 3)[1]) {
      case "postgresql" -> new PostgresDialect();
      case "mysql", "mariadb" -> new MySqlDialect();
      case "duckdb" -> new DuckDbDialect();
      default -> new Dialect();
    };
  }

  boolean isBuiltIn() {
    return getClass() != Dialect.class;
  }

  /** The URL to connect to. Without {@code mayCreate}, connecting must not create a database. */
  String url(String configured, boolean mayCreate) {
    return configured;
  }

  Map<String, String> driverProperties() {
    return Map.of();
  }

  /** Looks at the server once, and says which template folders apply, the most specific first. */
  List<String> inspect(Connection connection) throws SQLException {
    return List.of();
  }

  Map<String, String> templateReplacements() {
    return Map.of();
  }

  void prepare(Connection connection) throws SQLException {}

  @Nullable String defaultSchema(Connection connection) throws SQLException {
    return connection.getSchema();
  }

  /** The catalog and schema under which JDBC's metadata lists the tables of a schema. */
  record Place(@Nullable String catalog, @Nullable String schema) {}

  Place place(String schema) {
    return new Place(null, schema);
  }

  Batch batch(String table, List<Column> columns) {
    return new JdbcBatch(table, columns);
  }

  /** Whether a batch must have every column of the table, in sfmirror's own types. */
  boolean loadsWholeRows() {
    return false;
  }

  String differs(String one, String other, Storage storage) {
    return one + " IS DISTINCT FROM " + other;
  }

  String comment(String label) {
    return label.replaceAll("\\p{Cntrl}", " ");
  }

  /** The fetch size that makes the driver stream a result. */
  int streamingFetchSize() {
    return 1000;
  }

  /** Whether the file is free for other programs only once the pool is closed. */
  boolean isFile() {
    return false;
  }

  DatabaseException.Kind classify(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    if (state.startsWith("08") || state.startsWith("57P") || state.equals("53300")) {
      return DatabaseException.Kind.CONNECTION;
    }
    if (state.startsWith("28") || Set.of("42501", "3D000", "25006").contains(state)) {
      return DatabaseException.Kind.ACCESS;
    }
    if (state.startsWith("40") || state.equals("55P03")) {
      return DatabaseException.Kind.CONFLICT;
    }
    return state.equals("23505") ? DatabaseException.Kind.DUPLICATE : DatabaseException.Kind.OTHER;
  }
}
