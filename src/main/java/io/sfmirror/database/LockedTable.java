package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.lock.Lock;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.OwnIndexes;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.database.state.FieldsTables;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.database.state.RunsTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.Counts;
import io.sfmirror.rows.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One object's table, which no other run writes until this is closed. If the lock can be lost, as a
 * lease can, every write must fail once it is.
 */
public final class LockedTable extends ObjectTable implements AutoCloseable {

  /**
   * What writing some rows did.
   *
   * @param skippedAsOlder the Ids of the first upserts that were left out, as the table has a newer
   *     copy of the row
   * @param notReturned those of the deleted rows that a query no longer returned, as opposed to
   *     those known to be deleted
   * @param highestRead the highest watermark among the rows that were read
   * @param tableMax the highest watermark in the table, with those rows in it
   */
  public record Applied(
      Counts counts,
      List<String> skippedAsOlder,
      long notReturned,
      @Nullable Watermark highestRead,
      @Nullable Watermark tableMax) {}

  /**
   * What is stored once the rows are in.
   *
   * @param counts of these rows, and of any that the same run has committed before
   * @param run null for changes between two runs, which get no entry in the run log
   */
  public record Completion(Checkpoint checkpoint, Counts counts, @Nullable RunRecord run) {
    public Completion(Checkpoint checkpoint, RunRecord run) {
      this(checkpoint, run.result().counts(), run);
    }
  }

  private final Lock lock;
  private final CheckpointTable checkpoints;
  private final Consumer<String> warnings;
  final RejectsTable rejects;
  private final LastWriteTracker lastWrites;
  // As it was last read or saved.
  private @Nullable Checkpoint known;

  LockedTable(Target target, Lock lock, TableSpec spec, Consumer<String> warnings) {
    super(target, spec, new Catalog(lock.connection()));
    this.lock = lock;
    this.checkpoints = new CheckpointTable(connection, target.codec());
    this.warnings = warnings;
    this.rejects = new RejectsTable(connection, spec.name());
    this.lastWrites = new LastWriteTracker(this);
  }

  @Override
  public LockedTable asLocked() {
    return this;
  }

  @Override
  public void warn(String warning) {
    warnings.accept(warning);
  }

  public @Nullable Checkpoint checkpoint() {
    Checkpoint stored = checkpoints.findAll(List.of(spec().name())).get(spec().name());
    lastWrites.setStored(stored == null ? LastWrites.NONE : stored.lastWrites());
    known = stored;
    return stored;
  }

  /**
   * Saves a checkpoint that claims no new rows. Those that do go through a commit or {@link #load}.
   */
  public void save(Checkpoint checkpoint) {
    checkpoints.save(spec().name(), lastWrites.addTo(checkpoint));
    lastWrites.setStored(checkpoint.lastWrites());
    known = checkpoint;
  }

  /** Names what every sync reads before its first write. It comes after {@link #checkpoint}. */
  public void readAheadForSync() {
    if (!exists()) {
      return;
    }
    FieldDescription watermark = spec().changeFields().watermark();
    List<Runnable> reads = new ArrayList<>(gate().reads());
    reads.add(problems()::saved);
    reads.add(rejects::mayHaveEarlier);
    reads.add(this::copyTable);
    reads.add(this::wasRestored);
    reads.add(watermark == null ? this::isEmpty : () -> extent(watermark));
    reads.add(() -> new OwnedTables(connection).tablesOf(spec().name(), OwnedTables.Role.WORK));
    connection.readAhead(reads);
    // Asked now and remembered, as the first write discards what was read ahead.
    rejects.mayHaveEarlier();
  }

  /** Whether the table lacks the last write that {@link #checkpoint} knows of. */
  public boolean wasRestored() {
    return lastWrites.tableWasRestored();
  }

  /** The same for its {@link #copyTable}. */
  public boolean copyWasRestored() {
    return lastWrites.copyWasRestored();
  }

  /** For rows that are loaded into one of its work tables. */
  public RowBatch newBatch(Part work) {
    return database().loader().newBatch(work);
  }

  public ProblemList problems() {
    return new ProblemList(target, connection, spec().name());
  }

  /** Whether an entry of the run log has a warning with these words. */
  public boolean hasWarned(String words) {
    return new RunsTable(connection).hasWarned(spec().name(), words);
  }

  /**
   * Gives a text column its field's type. False, with nothing changed, if a value would not survive
   * that.
   */
  public boolean retype(FieldDescription field) {
    Column column = column(field);
    if (!column.type().kind().isText()) {
      // An earlier run did it, and died before it could note that.
      return true;
    }
    ColumnType wanted = connection.sql().properties().widest(field.kind());
    boolean safe = layout().partOf(column.name()).convertsExactly(connection, column, wanted);
    if (safe) {
      apply(retyping(field));
      alignFollowers();
    }
    return safe;
  }

  /** Drops the table if it exists, and forgets its rejected, absent and withheld rows. */
  public void drop() {
    rejects.forgetEarlier();
    IdList.dropAllOf(spec().name(), OwnedTables.Role.ABSENT, connection);
    IdList.dropAllOf(spec().name(), OwnedTables.Role.WITHHELD, connection);
    if (exists()) {
      dropTables();
    }
  }

  /**
   * The rows that a reconcile has not found in Salesforce. They wait here until the whole table can
   * be judged.
   */
  public IdList absentList() {
    return new IdList(this, OwnedTables.Role.ABSENT);
  }

  /** The rows that a short read has missed, as far as their Ids are known. */
  public IdList withheldList() {
    return new IdList(this, OwnedTables.Role.WITHHELD);
  }

  /**
   * Makes sfmirror_objects, sfmirror_fields and sfmirror_picklists describe this table. It writes
   * only what differs.
   */
  public void publishFields() {
    new FieldsTables(connection).publish(this);
  }

  /**
   * Runs the followers' changes, and saves the checkpoint along with them or after them.
   *
   * @param erasedIds the records that they remove
   * @param afterwards is asked once the changes have run. It gives null if the table has no
   *     checkpoint.
   */
  public void eraseOrScrub(
      List<String> erasedIds,
      Runnable changes,
      Supplier<? extends @Nullable Checkpoint> afterwards) {
    lastWrites.beforeChange(List.of(allRows().among(erasedIds)));
    connection.atomically(
        () -> {
          changes.run();
          if (erasedIds.isEmpty()) {
            lastWrites.afterChangeOfColumns();
          } else {
            lastWrites.afterChange(List.of());
          }
          Optional.ofNullable(afterwards.get()).ifPresent(this::save);
        });
    checkpoints.refreshStatistics();
    if (erasedIds.isEmpty()) {
      // Hashes wait in work tables until they are put in place.
      Followers.dropWorkTables(this);
    }
  }

  /**
   * Notes that the field is about to be hashed. True if a run has died at that, and may have left
   * hashes of which the checkpoint knows nothing. That cannot happen with transactions.
   */
  public boolean beginHashing(String field) {
    return database().beginHashing(this, field);
  }

  /** Once the checkpoint says what these fields' columns hold. */
  public void endHashing(List<String> fields) {
    database().endHashing(this, fields);
  }

  /** It cannot be part of a transaction, as DDL commits on MySQL. */
  public void alignFollowers() {
    followers(known).forEach(Follower::align);
  }

  /** Leaves one row of each of the {@link #duplicateIds}. */
  public void removeDuplicates() {
    if (!database().hasKeys()) {
      withCopy().forEach(database()::removeDuplicates);
    }
  }

  /**
   * Unless it is for upkeep, this also drops what an earlier run left staged. Merged again, those
   * rows could bring deleted ones back.
   */
  public Stage openStage(Stage.Use use) {
    Stage stage = Stage.open(this, lock.workTableName(spec()), use);
    database().removeStagedFiles(this);
    if (database().hasKeys() && use != Stage.Use.UPKEEP) {
      OwnIndexes.restoreUsersIndexes(spec().name(), connection);
      if (use != Stage.Use.VERIFY) {
        new OwnIndexes(this).buildIfPending(warnings);
      }
    }
    return stage;
  }

  /**
   * The one way in which runs, upkeep, events and repairs change rows. The followers note the
   * touched rows, the rows are merged, the followers follow, and the checkpoint is saved. That is
   * one transaction where the database has those, and otherwise it happens in this order.
   *
   * <p>Either way, the checkpoint is never durable before the rows, and applying the same changes
   * twice does no more than applying them once. So a run that dies in between is simply repeated.
   *
   * @param completion is given what was applied, and must do no I/O
   */
  public Completion commit(ChangeSet changes, Function<Applied, Completion> completion) {
    // Checking a work table may change it, and a rollback must not undo that.
    changes.staged().forEach(WorkTable::checkedIds);
    // Staging may have widened a column.
    alignFollowers();
    List<IdSet> deletes =
        Stream.concat(
                Stream.of(changes.upserts().deleted()),
                changes.deletes().stream().map(ChangeSet.Deletes::ids))
            .toList();
    connection.readAhead(List.of(() -> lastWrites.anyInTable(deletes), () -> highestRead(changes)));
    lastWrites.beforeChange(deletes);
    // If someone's lock is in the way, only the commit is tried again. The rows stay staged.
    Supplier<Completion> attempt =
        () -> commitOrFallBack(database().merge(this, changes), completion);
    try {
      return target.config().retries().run(spec().object(), DatabaseFailure::isConflict, attempt);
    } catch (DatabaseFailure e) {
      throw DatabaseFailure.isConflict(e) ? e.markRetried() : e;
    }
  }

  private Completion commitOrFallBack(Merge merge, Function<Applied, Completion> completion) {
    try {
      return commitOnce(merge, completion);
    } catch (DatabaseFailure e) {
      return commitOnce(merge.fallbackAfter(e).orElseThrow(() -> e), completion);
    }
  }

  private Completion commitOnce(Merge merge, Function<Applied, Completion> completion) {
    ChangeSet changes = merge.changes();
    List<Follower> followers = followers(known);
    return connection.transaction(
        () -> {
          // The merge may take rows out of the work table.
          Watermark highestRead = highestRead(changes);
          followers.forEach(follower -> follower.beforeMerge(merge));
          Merge.Result merged = merge.apply();
          followers.forEach(follower -> follower.afterMerge(merge));
          List<IdSet> staged = changes.staged().stream().map(WorkTable::checkedIds).toList();
          connection.readAhead(
              List.of(
                  () -> lastWrites.anyWritten(merged.counts().hasChanges() ? staged : List.of()),
                  () -> maxOf(spec().changeFields().watermark()),
                  rejects.all()::count));
          if (merged.counts().hasChanges()) {
            lastWrites.afterChange(staged);
          }
          if (changes.retriedRejects()) {
            rejects.forgetEarlier();
            gate().noteReadAgain();
          }
          return complete(merged, highestRead, completion);
        });
  }

  /**
   * Writes rows into the table without a merge, each once, and commits them as they come, with the
   * cursor to go on from. The followers follow in the last commit.
   *
   * @param start a checkpoint whose {@code loading} says where the load stands
   * @param use for a database whose rows have to pass through a work table
   * @param committed hears the number of rows in each commit, so that they are counted even if the
   *     load fails
   * @param completion as for {@link #commit}; its counts leave out those rows
   */
  public Completion load(
      Checkpoint start,
      Stage.Use use,
      Consumer<RowSink> rows,
      LongConsumer committed,
      Function<Applied, Completion> completion) {
    Counts unwritten;
    try (DirectLoad load = database().directLoad(this, start, use, committed)) {
      unwritten = new Counts(load.run(rows), 0, 0, 0, 0);
    }
    // A resumed load has not read the rows that its first attempt rejected. Its catch-up does.
    if (requireNonNull(start.loading()).cursor().isEmpty()) {
      rejects.forgetEarlier();
    }
    alignFollowers();
    return connection.transaction(
        () -> {
          followers(known).forEach(Follower::afterLoad);
          connection.readAhead(
              List.of(
                  () -> maxOf(spec().changeFields().filter()),
                  () -> maxOf(spec().changeFields().watermark()),
                  rejects.all()::count));
          return complete(
              new Merge.Result(unwritten, List.of(), 0),
              maxOf(spec().changeFields().filter()),
              completion);
        });
  }

  private Completion complete(
      Merge.Result merged,
      @Nullable Watermark highestRead,
      Function<Applied, Completion> completion) {
    Watermark tableMax = maxOf(spec().changeFields().watermark());
    Counts counts = merged.counts().withRejected(rejects.all().count());
    Completion completed =
        completion.apply(
            new Applied(
                counts, merged.skippedAsOlder(), merged.notReturned(), highestRead, tableMax));
    save(completed.checkpoint());
    if (completed.run() != null) {
      new RunsTable(connection).record(List.of(completed.run()), target.config().keepRuns());
    }
    return completed;
  }

  private @Nullable Watermark highestRead(ChangeSet changes) {
    FieldDescription filter = spec().changeFields().filter();
    return filter == null ? null : changes.upserts().max(filter);
  }

  private @Nullable Watermark maxOf(@Nullable FieldDescription field) {
    return field == null ? null : max(field);
  }

  @Override
  public void close() {
    try {
      if (connection.isUsable()) {
        database().removeStagedFiles(this);
      }
    } catch (Failure e) {
      // Otherwise the next run might find the object idle, and leave it alone.
      lock.setNeedsCleanUp(true);
      warnings.accept("Staged files stay until the next run. " + e.getMessage());
    } finally {
      lock.close();
    }
  }
}
