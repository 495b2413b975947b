package io.sfmirror.database.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseType;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.StatementLog;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.describe.ValueKind;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Configuration;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** SQL Server 2017 and later, and Azure SQL: loads by bulk copy. */
public final class SqlServer extends Database {
  public static final DatabaseType TYPE =
      new DatabaseType(
          "jdbc:sqlserver://localhost;databaseName=crm",
          List.of(new UrlScheme("sqlserver", SqlServerUrl::read)),
          List.of(),
          config -> new SqlServer());

  private static final String BINARY_COLLATION = "Latin1_General_100_BIN2";
  // The server takes 2,100, of which the driver uses a few itself.
  private static final int MOST_BIND_VALUES = 2000;

  // Null until it has connected.
  private volatile @Nullable ServerFacts server;

  @Override
  public Optional<Driver> driver() {
    return Optional.of(new SQLServerDriver());
  }

  @Override
  public String url(String configured, boolean mayCreate) {
    SqlServerUrl.requireEntraLibraryIfUsed(configured);
    return configured;
  }

  /** These win over the URL's. */
  @Override
  public Map<String, String> driverProperties() {
    return Map.of(
        "applicationName", "sfmirror",
        // The driver would otherwise reconnect unnoticed, in a session without the table's lock.
        "connectRetryCount", "0",
        "sendStringParametersAsUnicode", "true",
        "sendTemporalDataTypesAsStringForBulkCopy", "false",
        // Otherwise the driver would turn BulkCopyBatch's INSERTs into bulk copy.
        "useBulkCopyForBatchInsert", "false",
        // Cached metadata would miss a widened column.
        "cacheBulkCopyMetadata", "false");
  }

  @Override
  public boolean takesNetworkTimeout() {
    return true;
  }

  @Override
  public List<String> inspect(Connection connection) throws SQLException {
    ServerFacts facts = ServerFacts.read(connection);
    facts.requireSupported();
    server = facts;
    return List.of("sqlserver");
  }

  @Override
  public Optional<String> knownFault() {
    return Optional.ofNullable(server).flatMap(ServerFacts::blockingWarning);
  }

  /** Azure's serverless tier pauses, and stops billing, only while no session is open. */
  @Override
  public boolean disconnectsWhenIdle() {
    return true;
  }

  @Override
  public List<TemplateSpec> ownTemplates() {
    return List.of(TakeOver.OwnTemplate.values());
  }

  @Override
  public Optional<String> adminSqlForSchema(Connection connection, String quotedSchema)
      throws SQLException {
    String query =
        "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE SCHEMA'),"
            + " QUOTENAME(USER_NAME())";
    StatementLog.log(query);
    try (PreparedStatement statement = connection.prepareStatement(query);
        ResultSet row = statement.executeQuery()) {
      row.next();
      // CREATE SCHEMA has to be alone in its batch, which EXEC gives it.
      String create = "CREATE SCHEMA %s AUTHORIZATION %s".formatted(quotedSchema, row.getString(2));
      return row.getInt(1) == 1
          ? Optional.empty()
          : Optional.of(
              "EXEC (N'%s'); GRANT CREATE TABLE, CREATE VIEW TO %s;"
                  .formatted(create.replace("'", "''"), row.getString(2)));
    }
  }

  @Override
  public void requireCanTakeOver(RowsTable table) {
    new TakeOver(table).requirePossible();
  }

  @Override
  public Loader loader() {
    return new BulkCopyLoader();
  }

  @Override
  public Configuration adapt(Configuration standard) {
    return TransactSql.adapt(standard);
  }

  @Override
  public int mostBindValues() {
    return MOST_BIND_VALUES;
  }

  @Override
  public void readRemainingResults(Statement executed) throws SQLException {
    TransactSql.readRemainingResults(executed);
  }

  @Override
  public boolean restartsTransactionAfterError() {
    return true;
  }

  @Override
  public boolean replacesIndexInTransaction() {
    return true;
  }

  /**
   * ALTER COLUMN resets the collation, and a user's join of two columns with different collations
   * is an error.
   */
  @Override
  public String declarationForAlter(Column from, ColumnType to, String usual) {
    String declared = from.declaration();
    if (declared == null) {
      return usual;
    }
    if (from.type().equals(to)) {
      return declared;
    }
    int collation = declared.indexOf(" COLLATE ");
    return to.kind() == ValueKind.TEXT && collation >= 0 && !usual.contains(" COLLATE ")
        ? usual + declared.substring(collation)
        : usual;
  }

  /** The planner should know that only a few rows are wanted. */
  @Override
  public Select<?> firstRows(Select<?> select, int most) {
    return most == Integer.MAX_VALUE || select.$limit() != null ? select : limit(select, 0, most);
  }

  @Override
  public Field<Object> timestamp(String text) {
    return DSL.field("CAST({0} AS DATETIME2(3))", DSL.inline(text));
  }

  @Override
  public Field<Object> now() {
    return DSL.field("SYSUTCDATETIME()");
  }

  @Override
  public Field<Object> plus(Field<Object> time, Duration length) {
    return DSL.field("DATEADD(millisecond, {0}, {1})", DSL.inline(length.toMillis()), time);
  }

  /** GREATEST came only with SQL Server 2022. */
  @Override
  public Field<Object> latest(List<Field<Object>> times) {
    return DSL.field(
        "(SELECT MAX(one) FROM (VALUES {0}) AS times (one))",
        DSL.list(times.stream().map(time -> DSL.field("({0})", time)).toList()));
  }

  /** LEN leaves out trailing blanks, so a character is put after them. */
  @Override
  public Field<Integer> length(Field<String> text) {
    return DSL.field("(LEN(CAST({0} AS NVARCHAR(MAX)) + N'.') - 1)", Integer.class, text);
  }

  /** Style 121 is {@code 2026-01-02 10:00:00.000}, whatever the login's language. */
  @Override
  public Field<String> asText(Field<?> value) {
    return DSL.field("CONVERT(VARCHAR(100), {0}, 121)", String.class, value);
  }

  @Override
  public ColumnType columnType(
      String sqlType, long length, int precision, int scale, int secondDigits) {
    return ColumnTypes.of(sqlType, length, precision, scale, secondDigits);
  }

  @Override
  public boolean refusesMixedCollations() {
    return true;
  }

  @Override
  public <T> Field<T> exactText(Field<T> text) {
    return DSL.field("{0} COLLATE " + BINARY_COLLATION, text.getDataType(), text);
  }

  /** The server drops the clause if the column has that collation, and still uses its index. */
  @Override
  public Field<Object> inByteOrder(Field<Object> ids, ColumnType type) {
    return exactText(ids);
  }

  /**
   * IS DISTINCT FROM came only with SQL Server 2022, and no subquery can stand in for it, as this
   * condition is also used inside COUNT. Even a binary collation ignores trailing blanks, so the
   * lengths are compared too.
   */
  @Override
  public Condition differs(Field<Object> one, Field<Object> other, ColumnType type) {
    Condition values =
        type.kind().isText()
            ? exactText(one)
                .ne(other)
                .or(length(one.coerce(String.class)).ne(length(other.coerce(String.class))))
            : one.ne(other);
    return values.or(one.isNull().and(other.isNotNull())).or(one.isNotNull().and(other.isNull()));
  }

  @Override
  public boolean isTooManyConnections(SQLException refusal) {
    return SqlServerErrors.isTooManyConnections(refusal);
  }

  @Override
  public Kind classify(SQLException failure) {
    return SqlServerErrors.classify(failure);
  }
}
