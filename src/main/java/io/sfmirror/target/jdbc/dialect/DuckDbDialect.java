package io.sfmirror.target.jdbc.dialect;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.target.jdbc.dialect.DatabaseFailure.Kind;
import java.io.File;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** DuckDB, embedded: loads through the appender. */
final class DuckDbDialect extends Dialect {
  private static final String SCHEME = "jdbc:duckdb:";

  private String catalog = "";

  @Override
  public File file(String url) {
    return new File(url.substring(SCHEME.length()).replaceFirst(";.*", ""));
  }

  @Override
  public String url(String configured, boolean mayCreate) {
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
  public LoadMethod loadMethod() {
    return LoadMethod.APPENDER;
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
}
