package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.load.PageCommitter;
import io.sfmirror.database.load.RowPipeline;
import io.sfmirror.database.schema.OwnIndexes;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.rows.RowSink;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A direct load into a locked table, up to its last commit. It is the only write of rows that is no
 * {@link LockedTable#commit}.
 */
record DirectLoad(LockedTable table) {
  private static final Logger LOG = LoggerFactory.getLogger(DirectLoad.class);

  /**
   * Returns how many rows were delivered and not written, such as rejects. {@link LockedTable#load}
   * explains the arguments.
   */
  long run(Checkpoint start, Consumer<RowSink> rows, LongConsumer committed) {
    Loading from = requireNonNull(start.loading());
    table.save(start);
    OwnIndexes indexes = new OwnIndexes(table);
    try (PageCommitter load =
        new PageCommitter(
            table,
            (cursor, written) ->
                table.save(start.loading(start.orgId(), from.advanced(cursor, written))),
            committed)) {
      if (from.rows() == 0) {
        indexes.drop();
        // Two connections can block each other, on an Id that comes twice or through a trigger. The
        // load then fails, and resumes on one.
        load.allowSecondConnection(this::secondConnection);
      }
      long delivered = table.connection().transaction(() -> writeAll(rows, load, from));
      indexes.buildIfPending(table::warn);
      return delivered - load.written();
    }
  }

  /** Returns how many rows were delivered, rejects included. */
  private long writeAll(Consumer<RowSink> rows, PageCommitter load, Loading from) {
    long delivered =
        new RowPipeline(table, table.rejects, table.gate(), /* onlyCompares= */ false, table::warn)
            .run(
                rows,
                table.spec().fields(),
                load,
                table.database().loader(),
                table.spec().deletes().flagsRows(),
                0);
    // A resumed load has not read the rows that its first attempt rejected. Its catch-up does.
    if (from.cursor().isEmpty()) {
      table.rejects.forgetEarlier();
    }
    load.finish();
    return delivered;
  }

  /** Empty if the server gives none, as when the user's connections are limited. */
  private Optional<SqlConnection> secondConnection() {
    ConnectionPool pool = table.target.pool(true);
    try {
      SqlConnection second = pool.connection();
      FailureCauses.addTo(second, pool, table.spec().name());
      return Optional.of(second);
    } catch (DatabaseFailure e) {
      LOG.debug("{}: the load goes on with one connection", table.spec().object(), e);
      return Optional.empty();
    }
  }
}
