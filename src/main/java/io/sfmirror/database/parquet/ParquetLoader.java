package io.sfmirror.database.parquet;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.TypedRows;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Loads one work table through Parquet files. A batch has any number of rows. Its files go into a
 * folder of their own in the {@link StagingArea}, and writing it tells the database to take them.
 *
 * <p>A thread of the loader's own writes the files, as DuckDB's appender is tied to one thread. So
 * the next batch is staged while the connection is busy with the last.
 */
public final class ParquetLoader implements Loader {
  /**
   * Has the database make a folder's files part of a table. The folder's path is relative to the
   * staging area.
   */
  public interface Ingest {
    void addFiles(SqlConnection connection, String table, String folder);
  }

  // Both as TypedRows.size() estimates it. DuckDB holds less than half as much, outside the heap.
  private static final long BYTES_PER_FILE = 1 << 28;
  private static final int BYTES_PER_APPEND = 1 << 20;
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(2);

  private final StagingArea area;
  private final Ingest ingest;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> Threads.daemon("parquet", task));
  private Future<?> running = CompletableFuture.completedFuture(true);
  // Only the loader's thread uses these. One buffer will do, as a database that stages Parquet
  // never
  // splits a table into parts.
  private @Nullable ParquetBuffer buffer;
  private long buffered;

  public ParquetLoader(StagingArea area, Ingest ingest) {
    this.ingest = ingest;
    this.area = area;
  }

  @Override
  public RowBatch newBatch(Part part) {
    return new Folder(part);
  }

  /** It first waits for the work before, and throws its failure. */
  private void start(StagingArea.FileWork work) {
    Threads.await(running);
    running = thread.submit(() -> area.run(work));
  }

  /** The files stay for as long as their work table does. */
  @Override
  public void close() {
    thread.execute(() -> area.run(this::discardBuffer));
    thread.shutdown();
    Threads.awaitCleanUp(thread::awaitTermination, LONGEST_CLOSE);
  }

  private void discardBuffer() throws SQLException {
    ParquetBuffer full = buffer;
    buffer = null;
    buffered = 0;
    if (full != null) {
      full.close();
    }
  }

  /** A batch, and the folder of its files. */
  private final class Folder implements RowBatch {
    private final Part part;
    private TypedRows waiting;
    private @Nullable Future<?> complete;
    // The loader's thread sets these.
    private String path = "";
    private int files;

    Folder(Part part) {
      this.part = part;
      this.waiting = new TypedRows(part);
    }

    @Override
    public void add(@Nullable String[] values, int[] positions) {
      waiting.add(values, positions);
      if (waiting.size() >= BYTES_PER_APPEND) {
        TypedRows rows = waiting;
        waiting = new TypedRows(part);
        start(() -> append(rows, /* isLast= */ false));
      }
    }

    @Override
    public boolean isFull(int limit) {
      return false;
    }

    @Override
    public void end() {
      start(() -> append(waiting, /* isLast= */ true));
      complete = running;
    }

    private void append(TypedRows rows, boolean isLast) throws IOException, SQLException {
      if (buffer == null) {
        buffer = new ParquetBuffer(part);
      }
      buffer.add(rows.rows());
      buffered += rows.size();
      if (buffered >= BYTES_PER_FILE || (isLast && buffered > 0)) {
        if (files == 0) {
          path = area.createFolderFor(part.name());
        }
        area.store().write(path + "/" + ++files + ".parquet", buffer::writeTo);
        LoggerFactory.getLogger(ParquetLoader.class)
            .debug("Staged file {} of {}", files, part.name());
        discardBuffer();
      } else if (isLast) {
        discardBuffer();
      }
    }

    @Override
    public void write(SqlConnection connection) {
      Threads.await(requireNonNull(complete));
      ingest.addFiles(connection, part.name(), path);
    }
  }
}
