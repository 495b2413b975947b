package io.sfmirror.database.postgresql;

import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseType;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.StatementLog;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.TextBatch;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** PostgreSQL: loads by COPY. */
public final class PostgreSql extends Database {
  public static final DatabaseType TYPE =
      new DatabaseType(
          "jdbc:postgresql://localhost/crm",
          List.of(UrlScheme.ofServer("postgresql", /* takesLoginBeforeHost= */ false)),
          List.of(),
          config -> new PostgreSql());

  /** The template that only PostgreSQL has. */
  enum OwnTemplate implements TemplateSpec {
    MERGE_BEFORE_15;

    @Override
    public String variableNames() {
      return Template.MERGE.variableNames();
    }
  }

  private static final int FIRST_WITH_MERGE = 15;

  private static final String CHECK_CLIENT = "SET client_connection_check_interval = '1s'";

  private int version;
  private boolean checksClient;

  @Override
  public Optional<Driver> driver() {
    return Optional.of(new org.postgresql.Driver());
  }

  @Override
  public Map<String, String> driverProperties() {
    return Map.of(
        "ApplicationName", "sfmirror",
        "tcpKeepAlive", "true",
        "connectTimeout", "15",
        "loginTimeout", "30");
  }

  @Override
  public boolean takesNetworkTimeout() {
    return true;
  }

  @Override
  public List<String> inspect(Connection connection) throws SQLException {
    version = connection.getMetaData().getDatabaseMajorVersion();
    // For this statement alone, as it only finds out whether the server takes the setting.
    String trial = "SELECT set_config('client_connection_check_interval', '1s', true)";
    StatementLog.log(trial);
    try (Statement statement = connection.createStatement()) {
      checksClient = statement.execute(trial);
    } catch (SQLException e) {
      // Unknown before version 14, and refused on Windows.
      checksClient = false;
    }
    return List.of("postgresql");
  }

  /** Otherwise a killed run keeps its lock until its last statement ends. */
  @Override
  public void prepare(Connection connection) throws SQLException {
    if (checksClient) {
      try (Statement statement = connection.createStatement()) {
        StatementLog.log(CHECK_CLIENT);
        statement.execute(CHECK_CLIENT);
      }
    }
  }

  @Override
  public List<TemplateSpec> ownTemplates() {
    return List.of(OwnTemplate.values());
  }

  @Override
  public Map<String, String> templateReplacements() {
    return version < FIRST_WITH_MERGE
        ? Map.of(Template.MERGE.file(), OwnTemplate.MERGE_BEFORE_15.file())
        : Map.of();
  }

  @Override
  public Optional<String> adminSqlForSchema(Connection connection, String quotedSchema)
      throws SQLException {
    String query =
        "SELECT has_database_privilege(current_database(), 'CREATE'), quote_ident(current_user),"
            + " to_regnamespace(?) IS NOT NULL";
    StatementLog.log(query);
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.setString(1, quotedSchema);
      try (ResultSet row = statement.executeQuery()) {
        row.next();
        // A schema on which the user has no privilege looks like a missing one.
        if (row.getBoolean(3)) {
          return Optional.of(
              "GRANT USAGE, CREATE ON SCHEMA %s TO %s;".formatted(quotedSchema, row.getString(2)));
        }
        return row.getBoolean(1)
            ? Optional.empty()
            : Optional.of(
                // An administrator who is no superuser has to be a member of the role.
                "GRANT %2$s TO CURRENT_USER; CREATE SCHEMA %1$s AUTHORIZATION %2$s;"
                    .formatted(quotedSchema, row.getString(2)));
      }
    }
  }

  @Override
  public Loader loader() {
    return CopyBatch::new;
  }

  @Override
  public Field<Object> inByteOrder(Field<Object> ids, ColumnType type) {
    return ids.collate(DSL.quotedName("C")).coerce(Object.class);
  }

  private static final class CopyBatch extends TextBatch {
    CopyBatch(Part part) {
      super(part, Format.TABS);
    }

    @Override
    public void write(SqlConnection connection) {
      String text = statement(connection.sql(), "COPY {0} ({1}) FROM STDIN");
      PGConnection postgres = connection.call(() -> connection.jdbc().unwrap(PGConnection.class));
      connection.send(
          text,
          postgres::cancelQuery,
          () -> {
            CopyIn copy = postgres.getCopyAPI().copyIn(text);
            for (Piece piece : pieces()) {
              copy.writeToCopy(piece.bytes, 0, piece.size);
            }
            return copy.endCopy();
          });
    }
  }
}
