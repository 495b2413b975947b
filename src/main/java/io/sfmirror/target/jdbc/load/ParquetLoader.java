package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Loads one work table of Trino through Parquet files. They are written to a folder of their own
 * under {@code target.staging}, and at the end one statement makes them part of the table, where
 * they are.
 */
final class ParquetLoader implements Loader {
  // As TypedBatch.size() estimates it. DuckDB holds less than half as much, outside the Java heap.
  private static final long BYTES_PER_FILE = 1 << 28;

  private final StagingArea area;
  // Both are set by the first batch.
  private String table = "";
  private String folder = "";
  private @Nullable ParquetBuffer buffer;
  private long buffered;
  private int files;

  ParquetLoader(StagingArea area) {
    this.area = area;
  }

  @Override
  public Dialect.LoadMethod method() {
    return Dialect.LoadMethod.PARQUET;
  }

  @Override
  public RowBatch newBatch(Part part) {
    return new TypedBatch(part) {
      @Override
      public void write(SqlConnection connection) {
        area.run(() -> addToBuffer(this));
      }
    };
  }

  private void addToBuffer(TypedBatch batch) throws IOException, SQLException {
    if (table.isEmpty()) {
      table = batch.part.name();
      folder = area.createFolderFor(table);
    }
    if (buffer == null) {
      buffer = new ParquetBuffer(batch.part);
    }
    buffer.add(batch.rows());
    buffered += batch.size();
    if (buffered >= BYTES_PER_FILE) {
      writeFile();
    }
  }

  private void writeFile() throws IOException {
    if (buffer != null) {
      area.store().write(folder + "/" + ++files + ".parquet", buffer::writeTo);
      LoggerFactory.getLogger(ParquetLoader.class).debug("Staged file {} of {}", files, table);
      discardBuffer();
    }
  }

  @Override
  public void finish(SqlConnection connection) {
    area.run(this::writeFile);
    if (files > 0) {
      area.addFiles(connection, table, folder);
    }
  }

  /** The files stay for as long as their work table does. */
  @Override
  public void close() {
    discardBuffer();
  }

  private void discardBuffer() {
    if (buffer != null) {
      area.run(buffer::close);
      buffer = null;
      buffered = 0;
    }
  }
}
