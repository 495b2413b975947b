package io.sfmirror.checkpoint;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.Strategy;
import io.sfmirror.rows.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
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
 * @param partialRead null unless the API calls ran out in the middle of the changes
 * @param slices null until a run has committed
 * @param problemsNoted false if the table was last synced by a release that did not store problems
 */
public record Checkpoint(
    @JsonProperty(value = "object", required = true) String object,
    @JsonProperty("orgId") @Nullable String orgId,
    @JsonProperty(value = "fields", required = true) Map<String, String> filledFields,
    @JsonProperty(value = "retyping", required = true) Set<String> pendingRetypes,
    @JsonProperty("position") @Nullable Position position,
    @JsonProperty("loading") @Nullable Loading loading,
    @JsonProperty("partialRead") @Nullable PartialRead partialRead,
    @JsonProperty("upkeep") Upkeep upkeep,
    @JsonProperty("table") TableState tableState,
    @JsonUnwrapped LastWrites lastWrites,
    @JsonProperty("slices") @Nullable Slices slices,
    @JsonProperty("problemsNoted") boolean problemsNoted) {

  /**
   * Says that rows were committed since the last run, as for change events or a slice of the
   * changes. Such rows say nothing about how far the table has come.
   *
   * @param maxOfLastRun the highest watermark that the last run left in the table
   * @param committedAt when the latest of those commits was, by this machine's clock. It lets a run
   *     that is under way see that the table has been written since it looked.
   */
  record BetweenRuns(
      @JsonProperty("maxOfLastRun") @Nullable Watermark maxOfLastRun,
      @JsonProperty(value = "committedAt", required = true) Instant committedAt) {}

  public Checkpoint {
    upkeep = requireNonNullElse(upkeep, Upkeep.NONE);
    tableState = requireNonNullElse(tableState, TableState.NONE);
  }

  /** The settings that decide which rows the table holds. */
  public record Scope(
      @JsonProperty("where") @Nullable String where,
      @JsonProperty(value = "watermark", required = true) Strategy watermark,
      @JsonProperty(value = "deletes", required = true) DeleteMode deletes,
      @JsonProperty("watermarkField") @Nullable String watermarkField,
      @JsonProperty("startDate") @Nullable Instant startDate) {}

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
   * @param sections how far the features have come
   * @param betweenRuns null unless rows were committed since the run
   */
  public record Position(
      @JsonProperty(value = "scope", required = true) Scope scope,
      @JsonProperty("tableMax") @Nullable Watermark tableMax,
      @JsonProperty("highest") @Nullable Watermark highest,
      @JsonProperty("settled") @Nullable Watermark settled,
      @JsonProperty(value = "deletesFrom", required = true) Instant deletesFrom,
      @JsonProperty(value = "runStart", required = true) Instant runStart,
      @JsonProperty(value = "seenUntil", required = true) Instant seenUntil,
      @JsonProperty("reconciledAt") @Nullable Instant reconciledAt,
      @JsonProperty("refreshedAt") @Nullable Instant refreshedAt,
      @JsonProperty(value = "syncedAt", required = true) Instant syncedAt,
      @JsonProperty("localStart") @Nullable Instant localStart,
      @JsonProperty("quietSince") @Nullable Instant quietSince,
      @JsonIgnore Sections sections,
      @JsonProperty("events") @Nullable BetweenRuns betweenRuns) {
    public Position {
      sections = requireNonNullElse(sections, Sections.NONE);
    }

    @JsonAnyGetter
    Map<String, CheckpointSection> storedSections() {
      return sections.byName();
    }

    /** For how long runs had found no change, as of the last of them. */
    public Duration quietTime() {
      return quietSince == null ? Duration.ZERO : Duration.between(quietSince, runStart);
    }

    /** The table's highest watermark, without the rows that events have brought since the run. */
    public @Nullable Watermark maxOfLastRun() {
      return betweenRuns == null ? tableMax : betweenRuns.maxOfLastRun();
    }

    /** After a commit between two runs, which leaves this maximum in the table. */
    public Position afterCommitBetweenRuns(@Nullable Watermark max, Instant committedAt) {
      BetweenRuns commits = new BetweenRuns(maxOfLastRun(), committedAt);
      return with(max, reconciledAt, refreshedAt, sections, commits);
    }

    public Position withTableMax(@Nullable Watermark max) {
      return with(max, reconciledAt, refreshedAt, sections, betweenRuns);
    }

    public Position with(Sections others) {
      return with(tableMax, reconciledAt, refreshedAt, others, betweenRuns);
    }

    public Position withUpkeepTimes(@Nullable Instant reconciled, @Nullable Instant refreshed) {
      return with(tableMax, reconciled, refreshed, sections, betweenRuns);
    }

    private Position with(
        @Nullable Watermark max,
        @Nullable Instant reconciled,
        @Nullable Instant refreshed,
        Sections others,
        @Nullable BetweenRuns commits) {
      return new Position(
          scope,
          max,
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
          others,
          commits);
    }

    /** As if no change after this time had been read. A feature rewinds its own section. */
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
          sections,
          betweenRuns);
    }
  }

  /**
   * How far a direct load has come.
   *
   * @param fingerprint a hash of the org, the query and the scope
   * @param position what holds once the load is complete, by the clock of its first attempt
   * @param cursor where the read goes on; empty at the start
   * @param rows how many rows the table holds up to the cursor
   * @param next where the load stands if the commit that was about to be sent has succeeded. Null
   *     where rows and checkpoint commit together.
   */
  public record Loading(
      @JsonProperty(value = "query", required = true) String fingerprint,
      @JsonProperty(value = "position", required = true) Position position,
      @JsonProperty(value = "cursor", required = true) String cursor,
      @JsonProperty(value = "rows", required = true) long rows,
      @JsonProperty("next") @Nullable Next next) {
    /** The cursor and the number of rows after that commit. */
    public record Next(
        @JsonProperty(value = "cursor", required = true) String cursor,
        @JsonProperty(value = "rows", required = true) long rows) {}

    public Loading advanced(String nextCursor, long moreRows) {
      return new Loading(fingerprint, position, nextCursor, rows + moreRows, null);
    }

    public Loading aboutToReach(Loading after) {
      return new Loading(fingerprint, position, cursor, rows, new Next(after.cursor, after.rows));
    }

    /**
     * Where the load stands if the table has this many rows. Empty if no cursor fits: say there are
     * 50,000 rows up to the cursor, and the table has 49,000. Going on would never read the other
     * 1,000.
     */
    public Optional<Loading> withRowsInTable(long found) {
      if (found == rows) {
        return Optional.of(advanced(cursor, 0));
      }
      return Optional.ofNullable(next)
          .filter(after -> after.rows == found)
          .map(after -> advanced(after.cursor, found - rows));
    }

    Loading with(Position other) {
      return new Loading(fingerprint, other, cursor, rows, next);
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
        null,
        Upkeep.NONE,
        TableState.NONE,
        LastWrites.NONE,
        null,
        true);
  }

  public Checkpoint withFields(Map<String, String> filled, Set<String> retypes) {
    return edited(
        copy -> {
          copy.filledFields = filled;
          copy.pendingRetypes = retypes;
        });
  }

  public Checkpoint with(Upkeep pending) {
    return edited(copy -> copy.upkeep = pending);
  }

  public Checkpoint with(TableState other) {
    return edited(copy -> copy.tableState = other);
  }

  public Checkpoint with(LastWrites writes) {
    return edited(copy -> copy.lastWrites = writes);
  }

  public Checkpoint with(Slices reached) {
    return edited(copy -> copy.slices = reached);
  }

  /**
   * For the commit of a run, which has noted the problems that the table had before the upgrade.
   */
  public Checkpoint withProblemsNoted() {
    return edited(copy -> copy.problemsNoted = true);
  }

  /** NONE unless upkeep is pending, as the context belongs to that reconcile. */
  public DeleteContext deleteContext() {
    return upkeep.isPending() ? tableState.deletes() : DeleteContext.NONE;
  }

  public Checkpoint at(@Nullable String org, Position reached) {
    return edited(
        copy -> {
          copy.orgId = org;
          copy.position = reached;
          copy.loading = null;
        });
  }

  public Checkpoint loading(@Nullable String org, Loading underWay) {
    return edited(
        copy -> {
          copy.orgId = org;
          copy.position = null;
          copy.loading = underWay;
          copy.partialRead = null;
          copy.upkeep = Upkeep.NONE;
          copy.lastWrites = LastWrites.NONE;
          copy.slices = null;
        });
  }

  public Checkpoint partlyRead(String org, PartialRead read) {
    return edited(
        copy -> {
          copy.orgId = org;
          copy.partialRead = read;
        });
  }

  public Checkpoint with(PartialRead read) {
    return edited(copy -> copy.partialRead = read);
  }

  public Checkpoint withoutPartialRead() {
    return edited(copy -> copy.partialRead = null);
  }

  Checkpoint withProgress(@Nullable Position reached, @Nullable Loading underWay) {
    return edited(
        copy -> {
          copy.position = reached;
          copy.loading = underWay;
        });
  }

  public boolean predatesProblems() {
    return !problemsNoted;
  }

  /** A feature's section of the table's state. */
  public <T extends CheckpointSection> Optional<T> section(Class<T> type) {
    return tableState.sections().find(type);
  }

  public Checkpoint with(CheckpointSection section) {
    return with(tableState.with(tableState.sections().with(section)));
  }

  public boolean isOfAnotherOrg(String org) {
    return orgId != null && !Ids.same(orgId, org);
  }

  /** False if a run has written rows between the two checkpoints. */
  public boolean hasSameProgress(Checkpoint other) {
    return Objects.equals(position, other.position)
        && Objects.equals(loading, other.loading)
        && Objects.equals(partialRead, other.partialRead)
        && upkeep.equals(other.upkeep);
  }

  private Checkpoint edited(Consumer<Copy> edit) {
    Copy copy = new Copy();
    edit.accept(copy);
    return copy.toCheckpoint();
  }

  /** The components that can change, so that each method above names only those that it sets. */
  private final class Copy {
    @Nullable String orgId = orgId();
    Map<String, String> filledFields = filledFields();
    Set<String> pendingRetypes = pendingRetypes();
    @Nullable Position position = position();
    @Nullable Loading loading = loading();
    @Nullable PartialRead partialRead = partialRead();
    Upkeep upkeep = upkeep();
    TableState tableState = tableState();
    LastWrites lastWrites = lastWrites();
    @Nullable Slices slices = slices();
    boolean problemsNoted = problemsNoted();

    Checkpoint toCheckpoint() {
      return new Checkpoint(
          object,
          orgId,
          filledFields,
          pendingRetypes,
          position,
          loading,
          partialRead,
          upkeep,
          tableState,
          lastWrites,
          slices,
          problemsNoted);
    }
  }
}
