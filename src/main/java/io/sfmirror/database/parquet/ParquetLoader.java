package io.sfmirror.database.parquet;

import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.TypedBatch;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Loads one work table through Parquet files. They are written to a folder of their own in the
 * {@link StagingArea}, and at the end the database is told to take them.
 */
public final class ParquetLoader implements Loader {
  /**
   * Has the database make a folder's files part of a table. The folder's path is relative to the
   * staging area.
   */
  public interface Ingest {
    void addFiles(SqlConnection connection, String table, String folder);
  }

  // As TypedBatch.size() estimates it. DuckDB holds less than half as much, outside the Java heap.
  private static final long BYTES_PER_FILE = 1 << 28;

  private final StagingArea area;
  private final Ingest ingest;
  // Both are set by the first batch.
  private String table = "";
  private String folder = "";
  private @Nullable ParquetBuffer buffer;
  private long buffered;
  private int files;

  public ParquetLoader(StagingArea area, Ingest ingest) {
    this.ingest = ingest;
    this.area = area;
  }

  @Override
  public int largestBatch(int largestPacket) {
    return Integer.MAX_VALUE;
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
      ingest.addFiles(connection, table, folder);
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
