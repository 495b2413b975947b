package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.schema.Part;

/** Chooses the database's fastest way of taking rows. */
public final class Loaders {
  private Loaders() {}

  public static RowBatch newBatch(Dialect dialect, Part part) {
    return switch (dialect.loadMethod()) {
      case JDBC_BATCH -> new JdbcBatch(part);
      case COPY -> new CopyBatch(part);
      case LOAD_DATA -> new LoadDataBatch(part);
      case MULTI_ROW_INSERT -> new InsertBatch(part);
      case APPENDER -> new AppenderBatch(part);
    };
  }
}
