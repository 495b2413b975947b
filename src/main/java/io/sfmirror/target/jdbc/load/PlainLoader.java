package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.schema.Part;

/** Sends each batch to the database by itself. */
record PlainLoader(Dialect.LoadMethod method) implements Loader {
  @Override
  public RowBatch newBatch(Part part) {
    return switch (method) {
      case JDBC_BATCH -> new JdbcBatch(part);
      case COPY -> new CopyBatch(part);
      case LOAD_DATA -> new LoadDataBatch(part);
      case MULTI_ROW_INSERT -> new InsertBatch(part);
      case APPENDER -> new AppenderBatch(part);
      case JSON -> new JsonBatch(part);
      case PARQUET -> throw new IllegalArgumentException("Parquet needs a ParquetLoader");
    };
  }
}
