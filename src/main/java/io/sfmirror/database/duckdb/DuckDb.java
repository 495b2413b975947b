package io.sfmirror.database.duckdb;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Section;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseType;
import io.sfmirror.database.Target;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.TypedBatch;
import io.sfmirror.database.parquet.DuckDbLibrary;
import io.sfmirror.database.parquet.DuckDbRows;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** DuckDB, embedded: loads through the appender. */
public final class DuckDb extends Database {
  public static final DatabaseType TYPE =
      new DatabaseType(
          "jdbc:duckdb:salesforce.duckdb",
          List.of(new UrlScheme("duckdb", DuckDb::readFileName)),
          List.of(),
          config -> new DuckDb());

  /** The templates that only DuckDB has. */
  enum OwnTemplate implements TemplateSpec {
    FIND_COPY_ORDER(""),
    REWRITE_FILE("catalog copy inOrder tables name");

    private final String variables;

    OwnTemplate(String variables) {
      this.variables = variables;
    }

    @Override
    public String variableNames() {
      return variables;
    }
  }

  private static final String SCHEME = "jdbc:duckdb:";

  private String catalog = "";

  private static String readFileName(String name, Section target) {
    if (name.isEmpty() || name.matches(":?memory:.*")) {
      target.problem(
          TargetConfig.URL,
          "an in-memory DuckDB would lose every row on exit. Name a file:"
              + " jdbc:duckdb:salesforce.duckdb.");
      return name;
    }
    return target.resolve(name).toString();
  }

  @Override
  public Optional<Driver> driver() {
    return Optional.of(new DuckDBDriver());
  }

  @Override
  public File file(String url) {
    return new File(url.substring(SCHEME.length()).replaceFirst(";.*", ""));
  }

  @Override
  public String url(String configured, boolean mayCreate) {
    DuckDbLibrary.load();
    boolean exists = file(configured).exists();
    // An empty database in memory answers as the missing file would, and leaves nothing behind.
    return mayCreate || exists
        ? configured
        : SCHEME + ":memory:salesforce" + Long.toHexString(System.nanoTime());
  }

  @Override
  public Map<String, String> driverProperties() {
    return Map.of("jdbc_stream_results", "true", "autoinstall_known_extensions", "false");
  }

  @Override
  public List<String> inspect(Connection connection) throws SQLException {
    catalog = connection.getCatalog();
    return List.of("duckdb");
  }

  /** The catalog is named after the file, and a schema of the same name is ambiguous without it. */
  @Override
  public Place place(String schema) {
    return new Place(catalog, schema);
  }

  @Override
  public List<TemplateSpec> ownTemplates() {
    return List.of(OwnTemplate.values());
  }

  @Override
  public Target.Readiness check(ConnectionPool pool) {
    if (pool.isStandIn()) {
      ConnectionPool.requireWritableFolder(file(pool.configuredUrl()));
      return Target.Readiness.FILE_MISSING;
    }
    return super.check(pool);
  }

  @Override
  public Loader loader() {
    return AppenderBatch::new;
  }

  /** The appender has to be given every column, in the type that sfmirror would have chosen. */
  @Override
  public boolean takesDirectLoad(RowsTable table) {
    return !table.exists()
        || (new OwnedTables(table.connection())
                .isListed(table.spec().name(), OwnedTables.Role.TARGET)
            && table.loadedColumns(table.layout().main()).equals(table.layout().main().columns()));
  }

  @Override
  public String whereOldValuesRemain() {
    return "The old values stay in the database file's unused space until you run: sfmirror"
        + " rewrite-file";
  }

  @Override
  public Path rewriteFile(ConnectionPool pool, Runnable disconnect) {
    return new FileRewrite(pool).run(file(pool.url()), disconnect);
  }

  /** The driver gives no SQLSTATE. */
  @Override
  public Kind classify(SQLException failure) {
    String message = requireNonNullElse(failure.getMessage(), "");
    if (message.contains("Could not set lock on file") || message.contains("already open in")) {
      return Kind.IN_USE;
    }
    // A missing table whose name ends like a file's is looked for as a file.
    if (message.contains("Catalog Error: Table with name")
        || message.contains("IO Error: No files found")) {
      return Kind.NO_SUCH_TABLE;
    }

    if (message.contains("foreign key constraint")) {
      return Kind.FOREIGN_KEY;
    }
    if (message.matches("(?is).*(duplicate key|PRIMARY KEY or UNIQUE constraint).*")) {
      return Kind.DUPLICATE;
    }
    if (message.matches("(?is).*TransactionContext Error.*conflict.*")) {
      return Kind.CONFLICT;
    }
    return message.matches("(?s).*(IO Error|read-only).*") ? Kind.ACCESS : super.classify(failure);
  }

  private static final class AppenderBatch extends TypedBatch {
    AppenderBatch(Part part) {
      super(part);
    }

    @Override
    public void write(SqlConnection connection) {
      Sql sql = connection.sql();
      // The driver begins a transaction only with a statement, and the appender does not count as
      // one.
      connection.execute("SELECT 1");
      // The appender cannot be cancelled. It never waits for a lock, and a batch is small.
      connection.send(
          "-- the appender loads " + sql.quotedTable(part.name()),
          () -> {},
          () -> {
            try (DuckDBAppender appender =
                connection
                    .jdbc()
                    .unwrap(DuckDBConnection.class)
                    .createAppender(
                        sql.dialect().place(sql.schema()).catalog(), sql.schema(), part.name())) {
              DuckDbRows.appendAll(appender, rows());
              // Closing flushes too, but swallows errors.
              return appender.flush();
            }
          });
    }
  }
}
