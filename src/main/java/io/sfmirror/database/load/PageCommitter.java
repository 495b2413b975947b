package io.sfmirror.database.load;

import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The destination of a large first load: the empty table itself. It commits at the ends of pages,
 * with the cursor to go on from.
 *
 * <p>On MySQL a single connection is the bottleneck, so a long load gives every other batch to a
 * second one. The two commits are sent together, but are not atomic. If only one succeeds, the
 * table has another number of rows than the cursor says, and the next attempt starts over.
 */
public final class PageCommitter implements Destination, AutoCloseable {
  private final RowsTable table;
  private final SqlConnection connection;
  private final ObjLongConsumer<String> saveCursor;
  private final LongConsumer onCommit;
  // Null if no second connection is allowed, or one has been asked for already.
  private @Nullable Supplier<Optional<SqlConnection>> openSecondConnection;
  private @Nullable SecondWriter second;
  private boolean secondWritesNext;
  private long written;
  private long committed;
  private String lastCursor = "";

  /**
   * {@code saveCursor} is also given the number of rows that this load has written. It runs in the
   * transaction that holds them.
   */
  public PageCommitter(RowsTable table, ObjLongConsumer<String> saveCursor, LongConsumer onCommit) {
    this.table = table;
    this.connection = table.connection();
    this.saveCursor = saveCursor;
    this.onCommit = onCommit;
  }

  /** {@code open} is called at most once, when the load has turned out to be long. */
  public void allowSecondConnection(Supplier<Optional<SqlConnection>> open) {
    openSecondConnection = open;
  }

  public long written() {
    return written;
  }

  @Override
  public List<Part> parts() {
    return table.layout().parts().stream()
        .map(part -> new Part(part.name(), table.loadedColumns(part)))
        .toList();
  }

  @Override
  public void write(List<RowBatch> batches, int rows) {
    startSecondWriterIfDue();
    secondWritesNext = !secondWritesNext;
    if (second != null && secondWritesNext) {
      second.startWriting(batches);
    } else {
      batches.forEach(batch -> batch.write(connection));
    }
    written += rows;
  }

  private void startSecondWriterIfDue() {
    long after = connection.sql().properties().number("second.connection.rows");
    if (openSecondConnection != null && after > 0 && committed >= after) {
      second =
          openSecondConnection
              .get()
              .map(other -> new SecondWriter(other, table.spec().name()))
              .orElse(null);
      openSecondConnection = null;
    }
  }

  /**
   * DDL commits on MySQL, so this commits part of a page. If the run dies before the page ends, the
   * next one finds more rows than the cursor says, and starts over.
   */
  @Override
  public void widen(FieldDescription field, ColumnType type) {
    commit();
    table.apply(table.altering(field, type));
    commit();
  }

  @Override
  public boolean wantsPageEnds() {
    return true;
  }

  /**
   * A cursor that comes before any row names the Bulk job. It is saved at once, so that a later run
   * does not have to wait for a new job.
   */
  @Override
  public void pageEnd(String cursor) {
    lastCursor = cursor;
    if (written == 0
        || written - committed >= connection.sql().properties().number("commit.rows")) {
      saveCursor.accept(cursor, written);
      commit();
    }
  }

  /** Commits the rows that are left after the last page. */
  public void finish() {
    if (written > committed) {
      saveCursor.accept(lastCursor, written);
      commit();
    }
  }

  private void commit() {
    if (second == null) {
      connection.commit();
    } else {
      second.startCommitting();
      connection.commit();
      second.await();
    }
    onCommit.accept(written - committed);
    committed = written;
  }

  @Override
  public void close() {
    if (second != null) {
      second.close();
    }
  }
}
