package io.sfmirror.target;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.report.Counts;
import io.sfmirror.rows.RowSink;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One object's table, which no other run writes until this is closed. If the lock can be lost, as a
 * lease can, every write must fail once it is.
 */
public interface LockedTable extends ReadOnlyTable, AutoCloseable {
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
  record Applied(
      Counts counts,
      List<String> skippedAsOlder,
      long notReturned,
      @Nullable Watermark highestRead,
      @Nullable Watermark tableMax) {}

  /** What is stored once the rows are in. */
  record Completion(Checkpoint checkpoint, RunRecord run) {}

  @Nullable Checkpoint checkpoint();

  /**
   * Saves a checkpoint that claims no new rows. Those that do go through a commit or {@link #load}.
   */
  void save(Checkpoint checkpoint);

  /**
   * Changes the columns. It may take several steps that cannot be rolled back; the next alignment
   * finishes an interrupted one.
   */
  void apply(SchemaChange change);

  /**
   * Gives a text column its field's type. False, with nothing changed, if a value would not survive
   * that.
   */
  boolean retype(FieldDescription field);

  /** Drops the table if it exists, and forgets its rejected, absent and withheld rows. */
  void drop();

  /**
   * The rows that a reconcile has not found in Salesforce. They wait here until the whole table can
   * be judged.
   */
  IdList absentList();

  /** The rows that a short read has missed, as far as their Ids are known. */
  IdList withheldList();

  StoredProblems problems();

  /** Whether the table lacks the last write that {@link #checkpoint} knows of. */
  boolean wasRestored();

  /** The same for its versions. */
  boolean versionsWereRestored();

  /** Whether an entry of the run history has a warning with these words. */
  boolean hasWarned(String words);

  /** Saves what {@link #filesOwner} gives as its id from now on. */
  void saveFilesOwnerId(String id);

  /**
   * Makes sfmirror_fields and sfmirror_picklists describe this table. It writes only what differs.
   */
  void publishFields();

  /** The records that are kept out of it. Empty if there are none. */
  Optional<IdSet> erasedIds();

  /** The erased records whose rows or copies have yet to be removed. */
  List<String> pendingErasures();

  void noteErased(List<String> ids);

  /** Leaves one row of each of the {@link #duplicateIds}. */
  void removeDuplicates();

  /**
   * Runs the followers' changes, and saves the checkpoint along with them or after them.
   *
   * @param erased the records that they remove
   * @param afterwards is asked once the changes have run. It gives null if the table has no
   *     checkpoint.
   */
  void rewrite(
      List<String> erased, Runnable changes, Supplier<? extends @Nullable Checkpoint> afterwards);

  /**
   * Notes that the field is about to be hashed. True if a run has died at that, and may have left
   * hashes of which the checkpoint knows nothing. That cannot happen with transactions.
   */
  default boolean beginHashing(String field) {
    return false;
  }

  /** Once the checkpoint says what these fields' columns hold. */
  default void endHashing(List<String> fields) {}

  /** The table's versions, which may exist even when {@code history} is off. */
  Versions versions();

  /** The queue for the files of one base64 field. */
  FileQueue files(String field);

  /**
   * Unless it is for upkeep, this also drops what an earlier run left staged. Merged again, those
   * rows could bring deleted ones back.
   */
  Stage openStage(Stage.Use use);

  /**
   * Applies the changes, forgets the rejected rows that were retried and not rejected again, and
   * stores the completion. That depends on what was applied, so it comes as a function, which must
   * do no I/O.
   *
   * <p>Every target promises two things. The checkpoint is never durable before the rows. And
   * applying the same changes twice does no more than applying them once. So a run that dies
   * between the rows and the checkpoint is simply repeated. One transaction keeps the first
   * promise, and so does writing the rows first and the checkpoint last.
   */
  Completion commit(ChangeSet changes, Function<Applied, Completion> completion);

  /**
   * Like {@link #commit}, for changes that are not part of a run, and get no entry in the run
   * history.
   */
  Applied commitBetweenRuns(ChangeSet changes, Function<Applied, Checkpoint> checkpoint);

  /**
   * Writes rows straight into the table, each once, and commits them page by page together with the
   * cursor to go on from.
   *
   * @param start a checkpoint whose {@code loading} says where the load stands
   * @param versioning null unless the table keeps versions. They are written with the last commit.
   * @param committed hears the number of rows in each commit, so that they are counted even if the
   *     load fails
   * @param completion as for {@link #commit}; its counts leave out those rows
   */
  Completion load(
      Checkpoint start,
      @Nullable Versioning versioning,
      Consumer<RowSink> rows,
      LongConsumer committed,
      Function<Applied, Completion> completion);

  @Override
  void close();
}
