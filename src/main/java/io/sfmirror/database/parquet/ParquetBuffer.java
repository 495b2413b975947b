package io.sfmirror.database.parquet;

import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.schema.Part;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jooq.DSLContext;
import org.jooq.QueryPart;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Gathers rows in a DuckDB in memory, which writes them as Parquet. */
final class ParquetBuffer implements AutoCloseable {
  private static final DSLContext DUCKDB = DSL.using(SQLDialect.DUCKDB);
  private static final String TABLE = "buffer";

  private final DuckDBConnection duckDb;
  private final DuckDBAppender appender;

  ParquetBuffer(Part part) throws SQLException {
    DuckDbLibrary.load();
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    // Otherwise it could spill rows into the working directory.
    settings.setProperty("temp_directory", "");
    // More threads take more CPU time in all, and the database needs the other cores.
    settings.setProperty("threads", "1");
    duckDb = new DuckDBDriver().connect("jdbc:duckdb:", settings).unwrap(DuckDBConnection.class);
    // The rows are never committed, as that would copy them once more.
    duckDb.setAutoCommit(false);
    List<QueryPart> columns =
        part.columns().stream()
            .<QueryPart>map(
                column -> DSL.sql("{0} " + typeOf(column.type()), DSL.quotedName(column.name())))
            .toList();
    execute(DSL.sql("CREATE TABLE {0} ({1})", DSL.name(TABLE), DSL.list(columns)));
    appender = duckDb.createAppender(TABLE);
  }

  /** The type that DuckDB writes in the way that other readers of Parquet expect. */
  private static String typeOf(ColumnType type) {
    return switch (type.kind()) {
      case ID, TEXT -> "VARCHAR";
      case BOOLEAN -> "BOOLEAN";
      case INTEGER -> "BIGINT";
      case DECIMAL -> "DECIMAL(" + (type.size() + type.scale()) + "," + type.scale() + ")";
      case DATE -> "DATE";
      case DATETIME -> "TIMESTAMPTZ";
      case TIME -> "TIME";
    };
  }

  void add(List<@Nullable Object[]> rows) throws SQLException {
    DuckDbRows.appendAll(appender, rows);
  }

  void writeTo(Path file) throws IOException {
    try {
      appender.flush();
      // With a temporary file of DuckDB's own, a kill could leave one that nothing knows of.
      // The file is read once, so large dictionaries and bloom filters would not pay.
      execute(
          DSL.sql(
              "COPY {0} TO {1} (FORMAT parquet, USE_TMP_FILE false, DICTIONARY_SIZE_LIMIT 100,"
                  + " WRITE_BLOOM_FILTER false)",
              DSL.name(TABLE), DSL.inline(file.toString())));
    } catch (SQLException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private void execute(QueryPart sql) throws SQLException {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute(DUCKDB.renderInlined(sql));
    }
  }

  @Override
  public void close() throws SQLException {
    try (duckDb) {
      appender.close();
    }
  }
}
