package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.Cells;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Whatever holds a copy of a table's rows, or of some of their values: the table itself, its
 * versions, files, rejects, work tables and recorded errors. Commits, erasures and privacy rules go
 * through all of a table's followers, so a new kind of copy needs only to be one.
 *
 * <p>Each method does nothing unless a follower has something to do for it. Those that change
 * anything need the table's lock, and may be repeated.
 */
public interface Follower {
  /** The {@link #name} of the follower that is the table itself. */
  String ROWS = "rows";

  /** What it holds, in the plural. A receipt counts its copies under this word. */
  String name();

  /**
   * Its table, if that exists and has the same columns as the object's. An object has at most one
   * such copy.
   */
  default Optional<RowsTable> copyTable() {
    return Optional.empty();
  }

  /**
   * The columns of the object's table that it fills, or would if it were turned on.
   *
   * @param blobFields the names of the object's base64 fields
   */
  default List<String> ownColumns(List<String> blobFields) {
    return List.of();
  }

  /**
   * Creates its tables, or gives them the columns that the object's table has now. It comes before
   * each commit, outside the transaction.
   */
  default void align() {}

  /**
   * What {@link #align} would send for the object's columns. With {@code anew}, {@link #drop} comes
   * first. Throws if something is in the way.
   */
  default List<String> alignStatements(boolean anew) {
    return List.of();
  }

  /** Drops its copies of earlier states of the rows, and returns the state without them. */
  default TableState drop(TableState state) {
    return state;
  }

  /**
   * What it has to drop for the command remove, apart from rows in sfmirror's own tables. Throws if
   * something is in the way.
   */
  default List<Removal> removals() {
    return List.of();
  }

  /** The first step of a commit: notes the rows that the merge is about to touch. */
  default void beforeMerge(Merge merge) {}

  /** Brings its copies in line with the merged rows. The checkpoint is saved after this. */
  default void afterMerge(Merge merge) {}

  /** The same in the last commit of a direct load, for all rows. */
  default void afterLoad() {}

  /**
   * Comes before these rows of the {@link #copyTable} are removed for their age. Returns what is to
   * be done once they are gone.
   */
  default Runnable beforePruning(IdSet copies) {
    return () -> {};
  }

  /** For a dry run: the statements, with those that it would send before and after them. */
  default List<String> aroundMerge(Merge merge, List<String> statements) {
    return statements;
  }

  /**
   * For messages: the table or folder that has its copies, if that exists. One of files counts only
   * if they are of a field that passes the test.
   */
  default Optional<String> place(Predicate<String> isWantedFile) {
    return Optional.empty();
  }

  /** A record's Id for each of its copies. Empty if they cannot be told apart by record. */
  default Optional<IdSet> ids() {
    return Optional.empty();
  }

  /** By record Id, the field's value in the copies in which it is one of these. */
  default Map<String, String> withValues(String field, List<String> values) {
    return Map.of();
  }

  /** By record Id, the field's value in the copies of these records, unless it is null. */
  default Map<String, String> valuesOf(String field, List<String> ids) {
    return Map.of();
  }

  /** Whether it has values in these cells that Salesforce may be unable to give back. */
  default boolean hasValues(Cells cells) {
    return false;
  }

  /** The same, leaving out the values that look like hashes. */
  default boolean hasPlainValues(Cells cells) {
    return false;
  }

  /**
   * Whether its copies lie elsewhere, as files do. One that it cannot remove then stays among its
   * {@link #ids}, and is tried again without being asked.
   */
  default boolean isOutsideDatabase() {
    return false;
  }

  /** Removes the records' copies, as a part of {@link LockedTable#eraseOrScrub}. */
  default void erase(List<String> ids) {}

  /** Once that has committed, does what cannot be a part of a transaction. */
  default void finishErasing(List<String> ids) {}

  /**
   * Does at once what need not commit together with the checkpoint, and returns the rest for {@link
   * LockedTable#eraseOrScrub}.
   */
  default Runnable scrub(Scrub scrub) {
    return () -> {};
  }

  /**
   * Notes in the checkpoint what it has to get again, should a field whose values were cleared come
   * back.
   */
  default Checkpoint afterClearing(Checkpoint checkpoint, String field) {
    return checkpoint;
  }
}
