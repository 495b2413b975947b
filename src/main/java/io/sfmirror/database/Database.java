package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.database.load.JdbcBatch;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.lock.ConnectionLocking;
import io.sfmirror.database.lock.Locking;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.merge.StepwiseMerge;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.TakeOverCheck;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * All that differs between databases and cannot be said in a template. {@link Dialect} has the
 * connection, the spelling of SQL and the errors; this adds how to lock, load, commit and tidy up.
 * A built-in database overrides what it needs, in a package of its own, and has a line in {@code
 * Wiring}.
 *
 * <p>The defaults are for a database with transactions and primary keys. {@code OrderedDatabase}
 * has those for one without.
 *
 * <p>Override url, driverProperties and inspect for the connection; timestamp, differs, asText and
 * their like for the spelling; columnType and declarationForAlter for the types; classify for the
 * errors; loader, or workTableLoader for staged files; and locking, if the key lock of
 * dialect.properties has no kind that fits. docs/architecture.md lists the promises to keep.
 */
public abstract class Database extends Dialect {
  public SqlConnection wrap(SqlConnection.Borrowed connection) {
    return new SqlConnection(connection);
  }

  public Locking locking(ConnectionPool pool) {
    return new ConnectionLocking(pool);
  }

  /** The state tables that it needs, beyond those of every database. */
  public List<StateTable<?>> stateTables() {
    return List.of();
  }

  /** Tries each kind of statement that a sync needs, and throws for the first that is refused. */
  public Target.Readiness check(ConnectionPool pool) {
    return new DatabaseCheck(this, pool).run();
  }

  /** What is known to go wrong with the server's release or settings, with the remedy. */
  public Optional<String> knownFault() {
    return Optional.empty();
  }

  /** Throws if another tool's table cannot be taken over as it is, and says what mends it. */
  public void requireCanTakeOver(RowsTable table) {
    new TakeOverCheck(table).requireKeyAndNullableColumns();
  }

  /** Whether {@code run} closes its connections between cycles, as it does for a database file. */
  public boolean disconnectsWhenIdle() {
    return false;
  }

  /** The fastest way to load that needs no setting. Each batch arrives as it is written. */
  public Loader loader() {
    return JdbcBatch::new;
  }

  /** For the rows that Salesforce sends to one of the table's work tables. */
  public Loader workTableLoader(RowsTable table) {
    return loader();
  }

  /**
   * Removes what {@link #workTableLoader} has left for those of the table's work tables that are
   * gone.
   */
  public void removeStagedFiles(RowsTable table) {}

  /** Whether {@link #directLoad} works on the table. */
  public boolean takesDirectLoad(RowsTable table) {
    return true;
  }

  /** {@link LockedTable#load} explains the arguments. */
  public DirectLoad directLoad(
      LockedTable table, Checkpoint start, Stage.Use use, LongConsumer onCommit) {
    return new TransactionalLoad(table, start, onCommit);
  }

  public Merge merge(RowsTable table, ChangeSet changes) {
    return new StepwiseMerge(table, changes);
  }

  /**
   * Notes that the field's stored values are about to be replaced. True if a run has died at that,
   * and may have left values of which the checkpoint knows nothing.
   */
  public boolean beginHashing(RowsTable table, String field) {
    return false;
  }

  /** Once the checkpoint says what these fields' columns hold. */
  public void endHashing(RowsTable table, List<String> fields) {}

  /** Finishes or undoes any change of the table's columns that its last writer left half done. */
  public void cleanUp(RowsTable table) {}

  /** Where there are no keys: leaves one row for each key that the table has more than once. */
  public void removeDuplicates(RowsTable table) {}

  /**
   * By table name, what a database whose every statement is slow has read for many tables at once.
   * The others are asked one by one.
   */
  public Map<String, RowsTable.Extent> readExtents(Stream<RowsTable> tables) {
    return Map.of();
  }

  /** Is called at the start of each run that finds all of sfmirror's own tables there. */
  public void maintainStateTables(ConnectionPool pool, List<String> names) {}

  /** Always false for a database that compacts its storage by itself. */
  public boolean isDueForCompaction(String table) {
    return false;
  }

  /**
   * Changes no row. It takes the lock of the name, under which {@code tables} says what to compact.
   * A failure is only a warning.
   */
  public void compact(
      ConnectionPool pool,
      String name,
      Function<SqlConnection, List<String>> tables,
      Consumer<String> warnings) {}

  /**
   * Where removed values live on in the database's own storage, and what removes them from there.
   */
  public String whereOldValuesRemain() {
    return "The old values stay in the database's backups and logs, and in its files until it"
        + " reuses that space.";
  }

  /**
   * Replaces the database's file with a copy of its tables, and returns its path. {@code
   * disconnect} closes the pool.
   */
  public Path rewriteFile(ConnectionPool pool, Runnable disconnect) {
    throw Failure.usage(
        "Only a DuckDB file can be rewritten, and target.url names another database.",
        "docs/jobs/erasure-request.md says what removes old values there.");
  }
}
