package io.sfmirror.target;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.target.RunRecord.RunId;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The database that holds the tables. It connects on first use, and is safe to share between
 * threads.
 *
 * <p>Nothing in this package assumes transactions, primary keys or session locks. {@link
 * LockedTable} says what is needed in their place.
 */
public interface Target extends AutoCloseable {
  /** What {@link #testPrivileges} found, other than a refusal. */
  enum Readiness {
    READY,
    SCHEMA_MISSING,
    FILE_MISSING
  }

  Names names();

  /** For looking without a lock. It creates nothing, not even a missing database file. */
  Inspector inspect();

  /**
   * Creates the schema and sfmirror's own tables where they are missing. It comes before the first
   * {@link #lock}.
   */
  void prepare();

  /**
   * Takes the table's lock, whether or not the table exists. Throws TABLE_LOCKED if another run has
   * it: at once, or after the configured retries for a table with files. On return, no write of an
   * earlier holder can still commit.
   */
  LockedTable lock(TableSpec table, Consumer<String> warnings);

  /**
   * Stores the completions of many tables at once, and returns the names of those for which it did.
   * It leaves out a table that another run has locked or has written since, and one with rejects,
   * leftover work tables, queued files, an unfinished erasure or a compaction due. If it fails, it
   * leaves out the rest. All those need a run of their own.
   */
  Set<String> commitIdle(List<IdleCommit> commits);

  /**
   * Whether the table's storage needs {@link #compact}, as far as the last {@link #prepare} could
   * tell. A database that tidies up by itself never does.
   */
  default boolean isDueForCompaction(String table) {
    return false;
  }

  /** Changes no row. It takes the table's lock, and a failure is only a warning. */
  default void compact(TableSpec table, Consumer<String> warnings) {}

  /** Keeps the describes, by table name, for {@link Inspector#describes}. */
  void saveDescribes(Map<String, StoredDescribe> describes);

  /**
   * Works on the record of erasures, in one transaction if the database has transactions. It comes
   * after {@link #prepare}.
   */
  <T> T withErasures(Function<StoredErasures, T> work);

  /**
   * The table itself, and then all else in the database that holds copies of its rows. They may
   * change anything only if the table is locked.
   */
  List<Follower> followersOf(ReadOnlyTable table, @Nullable Checkpoint checkpoint);

  /**
   * Where removed values live on in the database's own storage, and what removes them from there.
   */
  String whereOldValuesRemain();

  /**
   * Replaces the database's file with a copy of its tables, and returns its path. Throws if the
   * database is no file.
   */
  Path rewriteFile();

  /**
   * Adds results that are part of no commit, such as failures, to the run history, if there is one
   * yet.
   */
  void recordRuns(List<RunRecord> runs);

  /** Works on a table's problems without its lock. It comes after {@link #prepare}. */
  <T> T withProblems(String table, Function<StoredProblems, T> work);

  /** Keeps the evidence of one table's comparison. */
  void recordVerification(RunId run, VerifyResult result);

  /** Keeps the statuses, by table name, for {@link Inspector#eventStatuses}. It takes no lock. */
  void saveEventStatuses(Map<String, EventStatus> statuses);

  /** Tries each kind of statement that a sync needs, and throws for the first that is refused. */
  Readiness testPrivileges();

  /**
   * Lets go of anything that keeps other programs out, such as a database file, until the next use.
   */
  void release();

  /** Cancels running statements, from any thread. */
  void cancel();

  @Override
  void close();
}
