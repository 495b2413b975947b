package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Config;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.Counts;
import io.sfmirror.rows.RowSink;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable.Applied;
import io.sfmirror.target.LockedTable.Completion;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Versioning;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.load.DirectLoad;
import io.sfmirror.target.jdbc.load.Loader;
import io.sfmirror.target.jdbc.load.RowPipeline;
import io.sfmirror.target.jdbc.merge.MergeCounts;
import io.sfmirror.target.jdbc.merge.Merger;
import io.sfmirror.target.jdbc.merge.VersionWriter;
import io.sfmirror.target.jdbc.schema.OwnIndexes;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.Locks;
import io.sfmirror.text.Hashes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table under a lock of its connection. Rows, checkpoint and the entry in the run history are
 * committed in one transaction, so readers see all of a run or none of it.
 */
final class TransactionalTable extends JdbcLockedTable {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionalTable.class);

  private final ConnectionPool pool;
  private final Locks locks;

  TransactionalTable(
      ConnectionPool pool,
      SqlConnection connection,
      Locks locks,
      TableSpec spec,
      Config config,
      Consumer<String> warnings) {
    super(connection, spec, config, warnings);
    this.pool = pool;
    this.locks = locks;
  }

  @Override
  public void removeDuplicates() {
    // The primary key allows none.
  }

  @Override
  public Stage openStage(Stage.Use use) {
    // Two configs in one schema may share a work prefix and run at the same time. The second then
    // takes another name.
    String name =
        locks.tryLock(spec().workName())
            ? spec().workName()
            : connection.sql().names().derived(spec().workName(), Hashes.hex(spec().name()));
    Stage stage = openStage(name, use, () -> Loader.of(connection.sql().dialect()));
    if (use != Stage.Use.UPKEEP) {
      new OwnedTables(connection).runDeferred(spec().name());
    }
    if (use == Stage.Use.SYNC || use == Stage.Use.SYNC_AND_KEEP) {
      new OwnIndexes(this).buildIfOwed(warnings);
    }
    return stage;
  }

  @Override
  protected <T> T commitOnce(ChangeSet changes, Function<Applied, T> lastStep) {
    try {
      return merge(new Merger(this, changes), changes, lastStep);
    } catch (DatabaseFailure e) {
      if (e.kind() != DatabaseFailure.Kind.FOREIGN_KEY) {
        throw e;
      }
      // DuckDB's merge of few rows sets the key, which a foreign key to the row forbids. Looking
      // for such keys beforehand would scan its whole catalog.
      return merge(new Merger(this, changes).withoutFewRowsForm(), changes, lastStep);
    }
  }

  private <T> T merge(Merger merger, ChangeSet changes, Function<Applied, T> lastStep) {
    List<JdbcFileQueue> queues = fileQueues();
    Optional<VersionWriter> history =
        Optional.ofNullable(changes.versioning()).map(versions()::writer);
    return connection.transaction(
        () -> {
          Watermark highestRead = highestRead(changes);
          Instant start = Instant.now();
          history.ifPresent(writer -> writer.beforeMerge(changes));
          queues.forEach(queue -> queue.beforeMerge(changes));
          MergeCounts merged = merger.apply();
          history.ifPresent(writer -> versions().write(() -> writer.afterMerge(changes)));
          queues.forEach(queue -> queue.afterMerge(changes, start));
          return lastStep.apply(afterMerge(changes, merged, highestRead));
        });
  }

  @Override
  public Completion load(
      Checkpoint start,
      @Nullable Versioning versioning,
      Consumer<RowSink> rows,
      LongConsumer committed,
      Function<Applied, Completion> completion) {
    Loading from = requireNonNull(start.loading());
    save(start);
    OwnIndexes indexes = new OwnIndexes(this);
    try (DirectLoad load =
        new DirectLoad(
            this,
            (cursor, written) -> save(start.loading(start.orgId(), from.advanced(cursor, written))),
            committed)) {
      if (from.rows() == 0) {
        indexes.drop();
        // Two connections can block each other, on an Id that comes twice or through a trigger. The
        // load then fails, and resumes on one.
        load.allowSecondConnection(this::secondConnection);
      }
      long delivered = connection.transaction(() -> writeAll(rows, load, from));
      indexes.buildIfOwed(warnings);
      // The rows that were written have been counted with their commits.
      Counts unwritten = new Counts(delivered - load.written(), 0, 0, 0, 0);
      alignVersions();
      return connection.transaction(
          () -> {
            if (versioning != null) {
              versions().write(versions().writer(versioning)::forAllRows);
            }
            return store(
                completion.apply(
                    applied(unwritten, List.of(), 0, maxOf(spec().changeFields().filter()))));
          });
    }
  }

  /** Returns how many rows were delivered, rejects included. */
  private long writeAll(Consumer<RowSink> rows, DirectLoad load, Loading from) {
    long delivered =
        new RowPipeline(
                this,
                rejects,
                erased::newBlocklist,
                late -> erased.addLateRows(late, warnings),
                warnings)
            .run(rows, spec().fields(), load, spec().deletes().flagsRows(), 0);
    // A resumed load has not read the rows that its first attempt rejected. Its catch-up does.
    if (from.cursor().isEmpty()) {
      rejects.forgetEarlier();
    }
    load.finish();
    return delivered;
  }

  /** Empty if the server gives none, as when the user's connections are limited. */
  private Optional<SqlConnection> secondConnection() {
    try {
      SqlConnection second = pool.connection();
      FailureCauses.addTo(second, pool, spec().name());
      return Optional.of(second);
    } catch (DatabaseFailure e) {
      LOG.debug("{}: the load goes on with one connection", spec().object(), e);
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    locks.close();
  }
}
