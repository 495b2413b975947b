package io.sfmirror.checkpoint;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The upkeep that is pending for a table. Upkeep is the work that reads every row: a reconcile, a
 * formula refresh or a back-fill. It comes after a run's changes are committed, and may take
 * several runs.
 *
 * @param waiting the tasks of the next pass
 * @param pass null unless one is part of the way through the table
 * @param absentRows how many rows a reconcile has not found in Salesforce, and has not deleted yet
 * @param shortRead null unless Salesforce has withheld rows that are still to be asked for
 * @param failure null unless the last try failed, or had to wait for a problem
 */
public record Upkeep(
    @JsonProperty(value = "waiting", required = true) Set<Kind> waiting,
    @JsonProperty("pass") @Nullable Pass pass,
    @JsonProperty(value = "absentRows", required = true) long absentRows,
    @JsonProperty("shortRead") @Nullable ShortRead shortRead,
    @JsonProperty("failure") @Nullable Failed failure) {
  public static final Upkeep NONE = new Upkeep(Set.of(), null, 0, null, null);

  /** What a pass does. The names are stored. */
  public enum Kind {
    RECONCILE,
    /** Goes with a reconcile, which then also reads the rows that the table lacks. */
    MISSING_ROWS,
    /** Goes with a reconcile, which then compares every value of every row. */
    ALL_VALUES,
    /**
     * Follows a reconcile, as a pass of its own, and compares every value of the next slice of the
     * rows.
     */
    SLICE,
    FORMULA_REFRESH,
    BACKFILL
  }

  /**
   * One read of all rows, or of a slice of them, range by range in order of Id.
   *
   * @param startedAt by Salesforce's clock
   * @param afterId the cursor: all ranges up to this Id are committed. Null at the start.
   * @param upToId the last Id of a slice; null if the pass goes on to the last row
   * @param rows how many rows those ranges had
   * @param withheld how many more Salesforce counted in them
   */
  public record Pass(
      @JsonProperty(value = "tasks", required = true) Set<Kind> tasks,
      @JsonProperty(value = "startedAt", required = true) Instant startedAt,
      @JsonProperty("afterId") @Nullable String afterId,
      @JsonProperty("upToId") @Nullable String upToId,
      @JsonProperty(value = "rows", required = true) long rows,
      @JsonProperty("withheld") long withheld) {
    public Pass advanced(@Nullable String cursor, long moreRows, long moreWithheld) {
      return new Pass(tasks, startedAt, cursor, upToId, rows + moreRows, withheld + moreWithheld);
    }
  }

  /**
   * Rows that Salesforce counts and does not deliver.
   *
   * @param unfinished the tasks of the passes that have ended without them
   * @param rows how many there are, whether or not their Ids are known
   */
  public record ShortRead(
      @JsonProperty(value = "unfinished", required = true) Set<Kind> unfinished,
      @JsonProperty(value = "rows", required = true) long rows) {}

  /**
   * Tries that have failed.
   *
   * @param times how many tries in a row have failed
   * @param since when the first of them did, by this machine's clock
   * @param at when the last did. This and {@code retryAt} are by Salesforce's clock.
   * @param awaitsProblem whether nothing broke, and the upkeep waits for a problem: held deletes,
   *     or a short read
   */
  public record Failed(
      @JsonProperty(value = "times", required = true) int times,
      @JsonProperty(value = "since", required = true) Instant since,
      @JsonProperty(value = "at", required = true) Instant at,
      @JsonProperty(value = "retryAt", required = true) Instant retryAt,
      @JsonProperty(value = "message", required = true) String message,
      @JsonProperty("awaitsProblem") boolean awaitsProblem) {
    public Failed withoutWait() {
      return new Failed(times, since, at, at, message, awaitsProblem);
    }
  }

  public boolean isPending() {
    return hasPassToDo() || absentRows > 0 || shortRead != null;
  }

  public boolean hasPassToDo() {
    return pass != null || !waiting.isEmpty();
  }

  public boolean isUnderWay(Kind task) {
    return pass != null && pass.tasks.contains(task);
  }

  public boolean has(Kind task) {
    return waiting.contains(task) || isUnderWay(task);
  }

  /** Whether a pass has done the task for all rows but those that Salesforce withheld. */
  public boolean isUnfinished(Kind task) {
    return shortRead != null && shortRead.unfinished.contains(task);
  }

  /** By the names that users see, in order: whether each kind of upkeep is pending. */
  public Map<String, Boolean> byName() {
    Map<String, Boolean> pending = new LinkedHashMap<>();
    pending.put("reconcile", has(Kind.RECONCILE) || has(Kind.SLICE) || shortRead != null);
    pending.put("formula refresh", has(Kind.FORMULA_REFRESH) || isUnfinished(Kind.FORMULA_REFRESH));
    pending.put("back-fill", has(Kind.BACKFILL) || isUnfinished(Kind.BACKFILL));
    pending.put("deletes", absentRows > 0);
    return pending;
  }

  public List<String> pendingNames() {
    return byName().entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }

  /** The message for upkeep that has stopped for this reason. */
  public String notDone(String why) {
    return "Its changes are committed, but its upkeep is not done"
        + (isPending() ? " (" + String.join(", ", pendingNames()) + "). " : ". ")
        + why;
  }

  public long rowsDone() {
    return pass == null ? 0 : pass.rows;
  }

  public Upkeep withWaiting(Set<Kind> tasks) {
    return new Upkeep(tasks, pass, absentRows, shortRead, failure);
  }

  /** With these tasks waiting too. */
  public Upkeep plus(Set<Kind> tasks) {
    return withWaiting(Stream.concat(waiting.stream(), tasks.stream()).collect(toSet()));
  }

  public Upkeep withPass(@Nullable Pass other) {
    return new Upkeep(waiting, other, absentRows, shortRead, failure);
  }

  public Upkeep withAbsentRows(long rows) {
    return new Upkeep(waiting, pass, rows, shortRead, failure);
  }

  public Upkeep withShortRead(@Nullable ShortRead other) {
    return new Upkeep(waiting, pass, absentRows, other, failure);
  }

  /** For when personal data is removed, as a database's error may quote a row. It is tried anew. */
  public Upkeep withoutError() {
    return failure == null || failure.awaitsProblem ? this : withFailure(null);
  }

  public Upkeep withFailure(@Nullable Failed other) {
    return new Upkeep(waiting, pass, absentRows, shortRead, other);
  }
}
