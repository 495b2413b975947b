package io.sfmirror.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRootName;
import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.plan.Backfills;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * For which times, and which fields, a table's versions can be relied on. Times are by Salesforce's
 * clock.
 *
 * @param began the earliest time for which every row has its version
 * @param pausedAt from when versions may be missing, as history was turned off or a backup was
 *     restored; null if that has never happened. Several pauses count as one.
 * @param resumedAt the end of the pause; null while it lasts
 * @param nullsUnknownUpTo in a version that had ended by then, a null may only mean that its field
 *     was not read. That holds for imported versions, and those from before an upgrade or a pause.
 * @param hasUncomparedRows whether the rows came with another tool's table, and their values have
 *     yet to be compared with Salesforce. That tool may have left a column unfilled.
 * @param gaps by field name. A gap concerns one field, and a pause all of them.
 * @param published what sfmirror_history says of the table
 */
@JsonRootName("historyCoverage")
record Coverage(
    @JsonProperty(value = "began", required = true) Instant began,
    @JsonProperty("pausedAt") @Nullable Instant pausedAt,
    @JsonProperty("resumedAt") @Nullable Instant resumedAt,
    @JsonProperty("nullsUnknownUpTo") @Nullable Instant nullsUnknownUpTo,
    @JsonProperty("uncompared") boolean hasUncomparedRows,
    @JsonProperty("gaps") Map<String, Gap> gaps,
    @JsonProperty("published") @Nullable Instant published)
    implements CheckpointSection {

  /**
   * A time in which a field was not read, as it was new, hidden, left out or protected. Several
   * count as one.
   *
   * @param from the last time at which it is known to have been read
   * @param lastVersionEnd the versions that ended later have its value again; null until it is
   *     back-filled
   */
  record Gap(
      @JsonProperty(value = "from", required = true) Instant from,
      @JsonProperty("lastVersionEnd") @Nullable Instant lastVersionEnd) {}

  static Coverage beginningAt(Instant time, boolean hasUncomparedRows) {
    return new Coverage(time, null, null, null, hasUncomparedRows, Map.of(), null);
  }

  static Optional<Coverage> of(Checkpoint checkpoint) {
    return checkpoint.section(Coverage.class);
  }

  /** The earliest time for which versions are still kept. */
  Instant earliest(HistoryState state) {
    return later(began, state.prunedUpTo());
  }

  /** The time since which no version is missing. Null during a pause. */
  @Nullable Instant completeFrom(HistoryState state) {
    return pausedAt != null && resumedAt == null ? null : later(earliest(state), resumedAt);
  }

  boolean wasPausedAt(Instant time) {
    return pausedAt != null
        && time.isAfter(pausedAt)
        && (resumedAt == null || time.isBefore(resumedAt));
  }

  /**
   * Whether a version that ended then may lack fields for which no gap is recorded. False for a
   * current one.
   */
  boolean mayHaveUnreadFields(@Nullable Instant versionEnd) {
    return versionEnd != null && nullsUnknownUpTo != null && !versionEnd.isAfter(nullsUnknownUpTo);
  }

  /** Whether a version's value of the field is the one that Salesforce had at the time. */
  boolean knows(
      String field,
      Checkpoint checkpoint,
      Instant time,
      @Nullable Instant versionEnd,
      boolean isNull) {
    Gap gap = gaps.get(field);
    if (gap == null && !Backfills.isFilled(checkpoint, field)) {
      return false;
    }
    if (gap != null && (isNull || time.isAfter(gap.from))) {
      boolean wasFilledIn =
          gap.lastVersionEnd == null
              ? hasReachedEveryRow(checkpoint, field) && versionEnd == null
              : versionEnd == null || versionEnd.isAfter(gap.lastVersionEnd);
      if (!wasFilledIn) {
        return false;
      }
    }
    // While the versions are not being written, no gap is recorded.
    return !isNull
        || (HistoryState.of(checkpoint).isCaughtUp()
            && !hasUncomparedRows
            && !mayHaveUnreadFields(versionEnd));
  }

  /**
   * A back-fill can finish without the rows that are hidden from the user, while their removal is
   * held.
   */
  static boolean hasReachedEveryRow(Checkpoint checkpoint, String field) {
    return Backfills.isFilled(checkpoint, field) && checkpoint.upkeep().absentRows() == 0;
  }

  Coverage paused(Instant time) {
    Instant first = pausedAt != null && pausedAt.isBefore(time) ? pausedAt : time;
    return new Coverage(began, first, null, nullsUnknownUpTo, hasUncomparedRows, gaps, published);
  }

  /** Ends the pause, if there is one. */
  Coverage resumed(Instant time) {
    return pausedAt == null || resumedAt != null
        ? this
        : new Coverage(began, pausedAt, time, nullsUnknownUpTo, hasUncomparedRows, gaps, published);
  }

  Coverage reachingBackTo(Instant time) {
    return time.isBefore(began)
        ? new Coverage(
            time, pausedAt, resumedAt, nullsUnknownUpTo, hasUncomparedRows, gaps, published)
        : this;
  }

  Coverage withNullsUnknownUpTo(@Nullable Instant time) {
    return time == null
        ? this
        : new Coverage(
            began,
            pausedAt,
            resumedAt,
            later(time, nullsUnknownUpTo),
            hasUncomparedRows,
            gaps,
            published);
  }

  /**
   * Once every value has been compared. That says nothing of the versions that had ended by then.
   */
  Coverage compared(@Nullable Instant time) {
    return hasUncomparedRows
        ? new Coverage(began, pausedAt, resumedAt, nullsUnknownUpTo, false, gaps, published)
            .withNullsUnknownUpTo(time)
        : this;
  }

  Coverage withGaps(Map<String, Gap> others) {
    return new Coverage(
        began, pausedAt, resumedAt, nullsUnknownUpTo, hasUncomparedRows, others, published);
  }

  Coverage publishedAs(@Nullable Instant time) {
    return new Coverage(
        began, pausedAt, resumedAt, nullsUnknownUpTo, hasUncomparedRows, gaps, time);
  }

  private static Instant later(Instant one, @Nullable Instant other) {
    return other == null || other.isBefore(one) ? one : other;
  }
}
