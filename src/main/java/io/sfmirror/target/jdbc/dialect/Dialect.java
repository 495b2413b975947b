package io.sfmirror.target.jdbc.dialect;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.target.jdbc.dialect.DatabaseFailure.Kind;
import java.io.File;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What differs between databases and cannot be said in a template. This base class is the standard
 * JDBC and SQL way, which serves a database that is added through templates alone.
 */
public class Dialect {
  /** The fastest way in which a database takes rows. */
  public enum LoadMethod {
    JDBC_BATCH,
    COPY,
    LOAD_DATA,
    MULTI_ROW_INSERT,
    APPENDER,
    JSON,
    /** Only with target.staging, in place of JSON. */
    PARQUET
  }

  /** The URL to connect to. Without {@code mayCreate}, connecting must not create a database. */
  public String url(String configured, boolean mayCreate) {
    return configured;
  }

  public Map<String, String> driverProperties() {
    return Map.of();
  }

  /** Looks at the server once, and says which template folders apply, the most specific first. */
  public List<String> inspect(Connection connection) throws SQLException {
    return List.of();
  }

  public Map<String, String> templateReplacements() {
    return Map.of();
  }

  /** Not every driver has one. */
  public boolean takesNetworkTimeout() {
    return false;
  }

  public void prepare(Connection connection) throws SQLException {}

  public @Nullable String defaultSchema(Connection connection) throws SQLException {
    return connection.getSchema();
  }

  /** The catalog and schema under which JDBC's metadata lists the tables of a schema. */
  public record Place(@Nullable String catalog, @Nullable String schema) {}

  public Place place(String schema) {
    return new Place(null, schema);
  }

  /**
   * For a schema that is missing: the SQL with which an administrator can provide it, if the user
   * is known not to be allowed to. Asking creates nothing.
   */
  public Optional<String> adminSqlForSchema(Connection connection, String quotedSchema)
      throws SQLException {
    return Optional.empty();
  }

  /** Without them, each statement commits by itself. */
  public boolean hasTransactions() {
    return true;
  }

  /** Whether tables can have primary keys, foreign keys and indexes. */
  public boolean hasKeys() {
    return true;
  }

  /** The query for when only its first rows are read. Not every database has LIMIT. */
  public Select<?> firstRows(Select<?> select, int most) {
    return select;
  }

  public LoadMethod loadMethod() {
    return LoadMethod.JDBC_BATCH;
  }

  /** The most bytes that one statement, or one value, may have. */
  public int largestPacket() {
    return Integer.MAX_VALUE;
  }

  /** The Ids of a column so that they sort as Salesforce sorts them: by their bytes. */
  public Field<Object> inByteOrder(Field<Object> ids, ColumnType type) {
    return ids;
  }

  /** The condition that two values differ, where null equals null and text is compared exactly. */
  public Condition differs(Field<Object> one, Field<Object> other, ColumnType type) {
    return one.isDistinctFrom(other);
  }

  /** Whether any of the conditions holds. There may be one for each column; none may be null. */
  public Condition anyOf(List<Condition> conditions) {
    return conditions.isEmpty() ? DSL.falseCondition() : DSL.or(conditions);
  }

  public String comment(String label) {
    return label.replaceAll("\\p{Cntrl}", " ");
  }

  /** The fetch size that makes the driver stream a result. */
  public int streamingFetchSize() {
    return 1000;
  }

  /**
   * The file that holds the database, if it is embedded. Other programs cannot open it while
   * sfmirror is connected.
   */
  public @Nullable File file(String url) {
    return null;
  }

  public Kind classify(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    if (state.startsWith("08")
        || state.startsWith("57P")
        || Set.of("53300", "25P03").contains(state)) {
      return Kind.CONNECTION;
    }
    if (state.startsWith("28")) {
      return Kind.ACCESS;
    }
    if (state.startsWith("40")) {
      return Kind.CONFLICT;
    }
    return switch (state) {
      case "42501", "3D000" -> Kind.ACCESS;
      case "25006" -> Kind.READ_ONLY;
      case "55P03", "HYT00" -> Kind.CONFLICT;
      case "23505" -> Kind.DUPLICATE;
      case "23503", "23506" -> Kind.FOREIGN_KEY;
      default -> Kind.OTHER;
    };
  }
}
