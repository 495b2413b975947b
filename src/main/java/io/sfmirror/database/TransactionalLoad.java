package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.load.Destination;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.RowPipeline;
import io.sfmirror.database.schema.OwnIndexes;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.RowSink;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A direct load whose rows and cursor commit together.
 *
 * <p>On a database server a single connection is the bottleneck, so a long load gives every other
 * batch to a second one. The two commits are sent together, but are not atomic. If only one
 * succeeds, the table has another number of rows than the cursor says, and the next attempt starts
 * over.
 */
final class TransactionalLoad implements DirectLoad, Destination {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionalLoad.class);

  private final LockedTable table;
  private final SqlConnection connection;
  private final Checkpoint start;
  private final Loading from;
  private final LongConsumer onCommit;
  private boolean mayOpenSecondWriter;
  private @Nullable SecondWriter second;
  private boolean secondWritesNext;
  private long written;
  private long committed;
  private final CompletableFuture<Boolean> lastCommit = new CompletableFuture<>();

  /** {@link LockedTable#load} explains the arguments. */
  TransactionalLoad(LockedTable table, Checkpoint start, LongConsumer onCommit) {
    this.table = table;
    this.connection = table.connection();
    this.start = start;
    this.from = requireNonNull(start.loading());
    this.onCommit = onCommit;
    // Two connections can block each other, on an Id that comes twice or through a trigger. The
    // load then fails, and resumes on one.
    this.mayOpenSecondWriter = from.rows() == 0;
  }

  @Override
  public long run(Consumer<RowSink> rows) {
    table.save(start);
    OwnIndexes indexes = new OwnIndexes(table);
    if (from.rows() == 0) {
      indexes.drop();
    }
    long delivered = connection.transaction(() -> writeAll(rows));
    indexes.buildIfPending(table::warn);
    return delivered - written;
  }

  /** Returns how many rows were delivered, rejects included. */
  private long writeAll(Consumer<RowSink> rows) {
    long rowsPerCommit = connection.sql().properties().number("commit.rows");
    return new RowPipeline(
            table, table.rejects, table.gate(), /* onlyCompares= */ false, table::warn)
        .run(
            sink -> new CommitPoints(sink, before -> rowsPerCommit, lastCommit).readFrom(rows),
            table.spec().fields(),
            this,
            table.database().loader(),
            table.spec().deletes().flagsRows(),
            0);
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
    if (!mayOpenSecondWriter || after <= 0 || committed < after) {
      return;
    }
    mayOpenSecondWriter = false;
    ConnectionPool pool = table.target.pool(true);
    try {
      SqlConnection other = pool.connection();
      FailureCauses.addTo(other, pool, table.spec().name());
      second = new SecondWriter(other, table.spec().name());
    } catch (DatabaseFailure e) {
      // The user's connections may be limited.
      LOG.debug("{}: the load goes on with one connection", table.spec().object(), e);
    }
  }

  /**
   * DDL commits on MySQL, so this commits rows without a cursor. If the run dies before the next
   * commit, the next run finds more rows than the cursor says, and starts over.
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

  /** Only the {@link CommitPoints} come here. */
  @Override
  public void pageEnd(String cursor) {
    table.save(start.loading(start.orgId(), from.advanced(cursor, written)));
    commit();
    if (cursor.equals(RowSink.END)) {
      lastCommit.complete(true);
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
