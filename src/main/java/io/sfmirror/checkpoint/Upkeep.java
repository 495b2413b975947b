package io.sfmirror.checkpoint;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The upkeep that a table is owed. Upkeep is the work that reads every row: a reconcile, a formula
 * refresh or a back-fill. It comes after a run's changes are committed, and may take several runs.
 *
 * @param waiting the tasks of the next pass
 * @param pass null unless one is part of the way through the table
 * @param absentRows how many rows a reconcile has not found in Salesforce, and has not deleted yet
 * @param failure null unless the last try failed
 */
public record Upkeep(
    Set<Task> waiting, @Nullable Pass pass, long absentRows, @Nullable Failed failure) {
  public static final Upkeep NONE = new Upkeep(Set.of(), null, 0, null);

  /** What a pass does. */
  public enum Task {
    RECONCILE,
    /** Goes with a reconcile, which then also reads the rows that the table lacks. */
    MISSING_ROWS,
    FORMULA_REFRESH,
    BACKFILL
  }

  /**
   * One read of all rows, range by range in order of Id.
   *
   * @param startedAt by Salesforce's clock
   * @param afterId the cursor: all ranges up to this Id are committed. Null at the start.
   * @param rows how many rows those ranges had
   */
  public record Pass(Set<Task> tasks, Instant startedAt, @Nullable String afterId, long rows) {}

  /**
   * Tries that have failed.
   *
   * @param times how many tries in a row have failed
   * @param since when the first of them did, by this machine's clock
   * @param at when the last did. This and {@code retryAt} are by Salesforce's clock.
   */
  public record Failed(int times, Instant since, Instant at, Instant retryAt, String message) {
    /**
     * Only the message is stored of a failure, so these words mark those of the mass delete guard.
     */
    public static final String ROWS_VANISHED = "rows have vanished from Salesforce";

    public boolean isOfGuard() {
      return message.contains(ROWS_VANISHED);
    }

    public Failed withoutWait() {
      return new Failed(times, since, at, at, message);
    }
  }

  public boolean isOwed() {
    return hasPassToDo() || absentRows > 0;
  }

  public boolean hasPassToDo() {
    return pass != null || !waiting.isEmpty();
  }

  public boolean isUnderWay(Task task) {
    return pass != null && pass.tasks.contains(task);
  }

  public boolean owes(Task task) {
    return waiting.contains(task) || isUnderWay(task);
  }

  /** By the names that users see, in order: whether each kind of upkeep is owed. */
  public Map<String, Boolean> byName() {
    Map<String, Boolean> owed = new LinkedHashMap<>();
    owed.put("reconcile", owes(Task.RECONCILE));
    owed.put("formula refresh", owes(Task.FORMULA_REFRESH));
    owed.put("back-fill", owes(Task.BACKFILL));
    owed.put("deletes", absentRows > 0);
    return owed;
  }

  public List<String> owedNames() {
    return byName().entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }

  public long rowsDone() {
    return pass == null ? 0 : pass.rows;
  }

  public Upkeep withWaiting(Set<Task> tasks) {
    return new Upkeep(tasks, pass, absentRows, failure);
  }

  public Upkeep withPass(@Nullable Pass other) {
    return new Upkeep(waiting, other, absentRows, failure);
  }

  public Upkeep withAbsentRows(long rows) {
    return new Upkeep(waiting, pass, rows, failure);
  }

  /** For when personal data is removed, as a database's error may quote a row. It is tried anew. */
  public Upkeep withoutError() {
    return failure == null || failure.isOfGuard() ? this : withFailure(null);
  }

  public Upkeep withFailure(@Nullable Failed other) {
    return new Upkeep(waiting, pass, absentRows, other);
  }
}
