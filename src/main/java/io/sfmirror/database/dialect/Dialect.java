package io.sfmirror.database.dialect;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import java.io.File;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.Configuration;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/**
 * How a database is connected to, how its SQL is spelled where no template says so, and what its
 * errors mean. This base class is the standard JDBC and SQL way.
 */
public class Dialect {

  /** The URL to connect to. Without {@code mayCreate}, connecting must not create a database. */
  public String url(String configured, boolean mayCreate) {
    return configured;
  }

  public Map<String, String> driverProperties() {
    return Map.of();
  }

  /** Without one, the driver is searched for among all that Java knows, which takes longer. */
  public Optional<Driver> driver() throws SQLException {
    return Optional.empty();
  }

  /** Looks at the server once, and says which template folders apply, the most specific first. */
  public List<String> inspect(Connection connection) throws SQLException {
    return List.of();
  }

  /**
   * By file name, the built-in templates that others replace, as for an older version of the
   * server.
   */
  public Map<String, String> templateReplacements() {
    return Map.of();
  }

  /** The templates that only this database has. */
  public List<TemplateSpec> ownTemplates() {
    return List.of();
  }

  /** Throws if a user's dialect.properties asks for something that the database cannot do. */
  public void requireSupported(DialectProperties properties) {}

  /** Whether the driver supports {@link Connection#setNetworkTimeout}. */
  public boolean takesNetworkTimeout() {
    return false;
  }

  public void prepare(Connection connection) throws SQLException {}

  /**
   * The schema of the tables, given target.schema. Null if neither that nor the connection names
   * one.
   */
  public @Nullable String schema(Connection connection, @Nullable String configured)
      throws SQLException {
    return configured != null ? configured : connection.getSchema();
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

  /** Changes how jOOQ writes and runs statements, for a database that jOOQ has no dialect for. */
  public Configuration adapt(Configuration standard) {
    return standard;
  }

  /** A statement with more values than this is sent with them as literals. */
  public int mostBindValues() {
    return Integer.MAX_VALUE;
  }

  /**
   * Whether an error undoes the open transaction, and the next statement begins another as if
   * nothing had happened.
   */
  public boolean restartsTransactionAfterError() {
    return false;
  }

  /** For a driver that reports an error only once the results before it have been read. */
  public void readRemainingResults(Statement executed) throws SQLException {}

  /**
   * Whether one transaction can drop an index and create it again. If not, the statement that puts
   * it back is stored first.
   */
  public boolean replacesIndexInTransaction() {
    return false;
  }

  /**
   * The type for ALTER COLUMN. A database whose ALTER resets the collation adds the old one.
   *
   * @param usual what a new column of that type would get
   */
  public String declarationForAlter(Column from, ColumnType to, String usual) {
    return usual;
  }

  /** The longest text column, in characters, on which CREATE INDEX does not fail. */
  public int longestIndexedText() {
    return ColumnType.UNBOUNDED;
  }

  /** Whether tables can have primary keys, foreign keys and indexes. */
  public boolean hasKeys() {
    return true;
  }

  /** The query with this many of its rows, after skipping some. */
  public Select<?> limit(Select<?> select, int skipped, int most) {
    Select<?> limited = select.$limit(DSL.inline(most));
    return skipped == 0 ? limited : limited.$offset(DSL.inline(skipped));
  }

  /**
   * The query for when the driver is told to fetch only its first rows. For most databases that is
   * enough.
   */
  public Select<?> firstRows(Select<?> select, int most) {
    return select;
  }

  /** The literal for a time in UTC, given as {@code 2026-01-02 10:00:00.000}. */
  public Field<Object> timestamp(String text) {
    return DSL.field("TIMESTAMP {0}", DSL.inline(text));
  }

  /** The server's clock. */
  public Field<Object> now() {
    return DSL.field("current_timestamp");
  }

  public Field<Object> plus(Field<Object> time, Duration length) {
    return DSL.field(
        "({0} + INTERVAL {1} SECOND)",
        time, DSL.inline(BigDecimal.valueOf(length.toMillis(), 3).toPlainString()));
  }

  /** The latest of two or more times, none of which is null. */
  public Field<Object> latest(List<Field<Object>> times) {
    return DSL.greatest(times.get(0), times.stream().skip(1).toArray(Field<?>[]::new));
  }

  /** The literal that a boolean column is set to, or compared with. */
  public Field<Boolean> bool(boolean value) {
    return DSL.inline(value);
  }

  /** The condition that every row meets, or that none does. */
  public Condition constant(boolean value) {
    return value ? DSL.trueCondition() : DSL.falseCondition();
  }

  /** In characters. */
  public Field<Integer> length(Field<String> text) {
    return DSL.length(text);
  }

  /** A number as text, or a time as text that begins like {@code 2026-01-02 10:00:00}. */
  public Field<String> asText(Field<?> value) {
    return value.cast(SQLDataType.VARCHAR(100));
  }

  /** The type of a column, from a row of find-columns.sql. A missing number is -1. */
  public ColumnType columnType(
      String sqlType, long length, int precision, int scale, int secondDigits) {
    return ColumnType.of(sqlType, length, precision, scale, secondDigits);
  }

  /** The most bytes that one statement, or one value, may have. */
  public int largestPacket() {
    return Integer.MAX_VALUE;
  }

  /** The Ids of a column so that they sort as Salesforce sorts them: by their bytes. */
  public Field<Object> inByteOrder(Field<Object> ids, ColumnType type) {
    return ids;
  }

  /**
   * The text in a collation that compares exactly, for a database that refuses to compare columns
   * of two collations, or whose functions ignore letter case.
   */
  public <T> Field<T> exactText(Field<T> text) {
    return text;
  }

  /** Whether comparing two columns of different collations is always an error. */
  public boolean refusesMixedCollations() {
    return false;
  }

  /** The condition that two values differ, where null equals null and text is compared exactly. */
  public Condition differs(Field<Object> one, Field<Object> other, ColumnType type) {
    return one.isDistinctFrom(other);
  }

  /** Whether any of the conditions holds. There may be one for each column; none may be null. */
  public Condition anyOf(List<Condition> conditions) {
    return conditions.isEmpty() ? constant(false) : DSL.or(conditions);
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

  /** Whether a login was refused because the server or the user has too many connections. */
  public boolean isTooManyConnections(SQLException refusal) {
    return "53300".equals(refusal.getSQLState());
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
      case "53100" -> Kind.NO_SPACE;
      case "55P03", "HYT00" -> Kind.CONFLICT;
      case "23505" -> Kind.DUPLICATE;
      case "23503", "23506" -> Kind.FOREIGN_KEY;
      default -> Kind.OTHER;
    };
  }
}
