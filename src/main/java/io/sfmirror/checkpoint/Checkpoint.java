package io.sfmirror.checkpoint;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.Strategy;
import io.sfmirror.rows.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What sfmirror remembers about one table. {@link CheckpointCodec} has its stored form.
 *
 * @param filledFields for each field whose column is filled, a signature that changes with the
 *     field's definition. Any other entry marks a field that is hidden, unfilled or being filled.
 * @param pendingRetypes fields that are kept as text until they are refilled and can take their new
 *     type
 * @param position null until a run has succeeded
 * @param loading null unless a direct load is under way or was interrupted
 * @param slices null until a run has committed
 * @param predatesProblems whether the table was last synced by a release that did not store
 *     problems
 */
public record Checkpoint(
    String object,
    @Nullable String orgId,
    Map<String, String> filledFields,
    Set<String> pendingRetypes,
    @Nullable Position position,
    @Nullable Loading loading,
    Upkeep upkeep,
    TableState tableState,
    LastWrites lastWrites,
    @Nullable Slices slices,
    boolean predatesProblems) {

  /** The settings that decide which rows the table holds. */
  public record Scope(
      @Nullable String where,
      Strategy watermark,
      DeleteMode deletes,
      @Nullable String watermarkField,
      @Nullable Instant startDate) {}

  /**
   * Where the last successful run left off. Times are by Salesforce's clock, apart from {@code
   * syncedAt} and {@code localStart}.
   *
   * @param tableMax the highest watermark in the table after the last commit
   * @param highest the highest watermark that any run has read, whether or not the row is still in
   *     the table
   * @param settled every change stamped before this has been read; null if nothing is sure
   * @param deletesFrom where the next read of the delete log starts
   * @param seenUntil verify counts changes from here on as pending, not as differences
   * @param reconciledAt when all Ids were last compared with Salesforce
   * @param refreshedAt when the formula fields of all rows were last read
   * @param localStart what this machine's clock said at {@code runStart}, if that was stored
   * @param quietSince the start of the last run that found a change, or of the first run; null if
   *     that was not stored
   * @param formulas null unless the object's formulas are followed
   * @param events null unless rows were committed for change events since the run
   */
  public record Position(
      Scope scope,
      @Nullable Watermark tableMax,
      @Nullable Watermark highest,
      @Nullable Watermark settled,
      Instant deletesFrom,
      Instant runStart,
      Instant seenUntil,
      @Nullable Instant reconciledAt,
      @Nullable Instant refreshedAt,
      Instant syncedAt,
      @Nullable Instant localStart,
      @Nullable Instant quietSince,
      @Nullable FormulaMarks formulas,
      @Nullable EventMarks events) {

    /** For how long runs had found no change, as of the last of them. */
    public Duration quietTime() {
      return quietSince == null ? Duration.ZERO : Duration.between(quietSince, runStart);
    }

    /** The table's highest watermark, without the rows that events have brought since the run. */
    public @Nullable Watermark maxOfLastRun() {
      return events == null ? tableMax : events.maxOfLastRun();
    }

    /** After a commit for change events, which leaves this maximum in the table. */
    public Position afterEvents(@Nullable Watermark max, Instant committedAt) {
      return with(max, new EventMarks(maxOfLastRun(), committedAt));
    }

    public Position withTableMax(@Nullable Watermark max) {
      return with(max, events);
    }

    private Position with(@Nullable Watermark max, @Nullable EventMarks marks) {
      return new Position(
          scope,
          max,
          highest,
          settled,
          deletesFrom,
          runStart,
          seenUntil,
          reconciledAt,
          refreshedAt,
          syncedAt,
          localStart,
          quietSince,
          formulas,
          marks);
    }

    public Position withUpkeepTimes(@Nullable Instant reconciled, @Nullable Instant refreshed) {
      return new Position(
          scope,
          tableMax,
          highest,
          settled,
          deletesFrom,
          runStart,
          seenUntil,
          reconciled,
          refreshed,
          syncedAt,
          localStart,
          quietSince,
          formulas,
          events);
    }

    /** As if no change after this time had been read. */
    public Position rewoundTo(Instant time) {
      return new Position(
          scope,
          tableMax,
          highest,
          settled != null && settled.isTime() ? settled.earlierOf(Watermark.of(time)) : settled,
          Collections.min(List.of(deletesFrom, time)),
          time,
          Collections.min(List.of(seenUntil, time)),
          reconciledAt,
          refreshedAt,
          syncedAt,
          localStart,
          quietSince,
          formulas == null ? null : formulas.rewoundTo(time),
          events);
    }
  }

  /**
   * How far a direct load has come.
   *
   * @param fingerprint a hash of the org, the query and the scope
   * @param position what holds once the load is complete, by the clock of its first attempt
   * @param cursor where the read goes on; empty at the start
   * @param rows how many rows the table holds up to the cursor
   */
  public record Loading(String fingerprint, Position position, String cursor, long rows) {
    public Loading advanced(String nextCursor, long moreRows) {
      return new Loading(fingerprint, position, nextCursor, rows + moreRows);
    }
  }

  public static Checkpoint fresh(String object, Map<String, String> filledFields) {
    return new Checkpoint(
        object,
        null,
        filledFields,
        Set.of(),
        null,
        null,
        Upkeep.NONE,
        TableState.NONE,
        LastWrites.NONE,
        null,
        false);
  }

  public Checkpoint withFields(Map<String, String> filled, Set<String> retypes) {
    return new Checkpoint(
        object,
        orgId,
        filled,
        retypes,
        position,
        loading,
        upkeep,
        tableState,
        lastWrites,
        slices,
        predatesProblems);
  }

  public Checkpoint with(Upkeep owed) {
    return new Checkpoint(
        object,
        orgId,
        filledFields,
        pendingRetypes,
        position,
        loading,
        owed,
        tableState,
        lastWrites,
        slices,
        predatesProblems);
  }

  public Checkpoint with(TableState other) {
    return new Checkpoint(
        object,
        orgId,
        filledFields,
        pendingRetypes,
        position,
        loading,
        upkeep,
        other,
        lastWrites,
        slices,
        predatesProblems);
  }

  public Checkpoint with(LastWrites writes) {
    return new Checkpoint(
        object,
        orgId,
        filledFields,
        pendingRetypes,
        position,
        loading,
        upkeep,
        tableState,
        writes,
        slices,
        predatesProblems);
  }

  public Checkpoint with(Slices reached) {
    return new Checkpoint(
        object,
        orgId,
        filledFields,
        pendingRetypes,
        position,
        loading,
        upkeep,
        tableState,
        lastWrites,
        reached,
        predatesProblems);
  }

  /**
   * For the commit of a run, which has noted the problems that the table had before the upgrade.
   */
  public Checkpoint withProblemsNoted() {
    return new Checkpoint(
        object,
        orgId,
        filledFields,
        pendingRetypes,
        position,
        loading,
        upkeep,
        tableState,
        lastWrites,
        slices,
        false);
  }

  /** The marks hold only as long as the upkeep that they were made for is owed. */
  public DeleteMarks deleteMarks() {
    return upkeep.isOwed() ? tableState.deletes() : DeleteMarks.NONE;
  }

  public Checkpoint at(@Nullable String org, Position reached) {
    return new Checkpoint(
        object,
        org,
        filledFields,
        pendingRetypes,
        reached,
        null,
        upkeep,
        tableState,
        lastWrites,
        slices,
        predatesProblems);
  }

  public Checkpoint loading(@Nullable String org, Loading underWay) {
    return new Checkpoint(
        object,
        org,
        filledFields,
        pendingRetypes,
        null,
        underWay,
        Upkeep.NONE,
        tableState,
        LastWrites.NONE,
        null,
        predatesProblems);
  }

  public boolean isOfAnotherOrg(String org) {
    return orgId != null && !Ids.same(orgId, org);
  }

  /** False if a run has written rows between the two checkpoints. */
  public boolean hasSameProgress(Checkpoint other) {
    return Objects.equals(position, other.position)
        && Objects.equals(loading, other.loading)
        && upkeep.equals(other.upkeep);
  }
}
