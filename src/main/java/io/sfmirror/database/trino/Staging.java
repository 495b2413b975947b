package io.sfmirror.database.trino;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.StoreLocation;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.parquet.ParquetLoader;
import io.sfmirror.database.parquet.StagingArea;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code target.staging}, whose Parquet files become a work table's data files through add_files,
 * without being copied.
 *
 * <p>Reading them as a Hive table would take a second catalog.
 */
record Staging(StoreLocation location, @Nullable String nameInTrino) {
  StagingArea areaOf(String table, Sql sql) {
    return new StagingArea(location, sql.quotedTable(table));
  }

  Loader loaderFor(String table, Sql sql) {
    return new ParquetLoader(areaOf(table, sql), this::addFiles);
  }

  private void addFiles(SqlConnection connection, String workTable, String folder) {
    Sql sql = connection.sql();
    String given =
        requireNonNullElse(
            nameInTrino, location.isS3() ? location.text() : "local://" + location.text());
    String root = given.endsWith("/") ? given : given + "/";
    try {
      connection.execute(
          TrinoTemplate.ADD_FILES,
          Map.of("table", sql.quotedTable(workTable), "location", sql.literal(root + folder)));
    } catch (DatabaseFailure e) {
      if (e.isTransient() || e.code().postpones()) {
        throw e;
      }
      throw new Failure(
          Failure.Code.DATABASE_ACCESS,
          "Trino cannot take the staged files from %s (%s)."
              .formatted(root, requireNonNull(e.getCause()).getMessage()),
          "Set iceberg.add-files-procedure.enabled=true in the catalog, and let it read"
              + " target.staging. If Trino has another name for that place, give it as"
              + " target.stagingInTrino.",
          e);
    }
  }
}
