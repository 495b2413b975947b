package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.Optional;

/** A way of getting rows into a table. One loader serves one stream of rows. */
public interface Loader extends AutoCloseable {
  Dialect.LoadMethod method();

  /** It may be called from any thread. */
  RowBatch newBatch(Part part);

  /** Until this has returned, the rows of batches that were written may not be in the table. */
  default void finish(SqlConnection connection) {}

  @Override
  default void close() {}

  /** The database's fastest way that needs no setting. Each batch arrives as it is written. */
  static Loader of(Dialect dialect) {
    return new PlainLoader(dialect.loadMethod());
  }

  /** By Parquet if there is a place for the files. */
  static Loader of(Dialect dialect, Optional<StagingArea> staging) {
    return staging.<Loader>map(ParquetLoader::new).orElseGet(() -> of(dialect));
  }
}
