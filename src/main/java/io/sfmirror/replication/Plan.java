package io.sfmirror.replication;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Strategy;
import io.sfmirror.database.TargetTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.soql.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one pass over an object reads. It is worked out from the checkpoint and the table alone.
 *
 * @param start where the window starts; null reads everything
 * @param due where it would have to start for nothing to be skipped
 * @param compare whether all Ids are compared, be it by a reconcile or because everything is read
 * @param fetchMissing whether that comparison brings in rows that the table lacks
 * @param refresh whether computed fields are read again
 * @param deletedSince from when the delete log is read; null if it is not
 */
record Plan(
    Mapping mapping,
    Checkpoint.@Nullable Position last,
    boolean emptyTable,
    boolean firstLoad,
    @Nullable Watermark start,
    @Nullable Watermark due,
    boolean compare,
    boolean fetchMissing,
    boolean refresh,
    @Nullable Instant deletedSince) {

  static Plan of(
      Mapping mapping, Checkpoint checkpoint, TargetTable table, Instant now, SyncOptions options) {
    ObjectSettings settings = mapping.settings();
    FieldDescription watermark = mapping.tracking().watermark();
    Checkpoint.Position last = checkpoint.position();
    boolean empty = table.isEmpty();
    boolean mirror = settings.watermark() == Strategy.TARGET_MAX;
    Watermark tableMax =
        watermark == null || empty || !mirror || checkpoint.loading() != null
            ? null
            : table.max(watermark);
    // Someone else changed the table, or the checkpoint is not about this way of reading it.
    boolean doubtful =
        mirror
            && (last == null
                || !sameField(mapping, last)
                || last.scope().watermark() != Strategy.TARGET_MAX
                || !Objects.equals(tableMax, last.tableMax()));
    boolean refiltered = last != null && isRefiltered(last.scope(), mapping.scope());
    boolean fetchMissing =
        wantsEveryRow(settings) || (refiltered && settings.watermark() != Strategy.WINDOW);
    boolean reconcile =
        options.has(SyncOptions.Flag.RECONCILE)
            || isDue(settings.reconcile(), last == null ? null : last.reconciledAt(), now);
    // To reconcile an empty table is to read everything.
    boolean refill = empty && last != null && fetchMissing && (refiltered || reconcile);
    Watermark due =
        watermark == null
            ? null
            : refill ? floor(settings) : due(mapping, last, tableMax, doubtful, now);
    Watermark start =
        watermark == null || options.has(SyncOptions.Flag.FULL)
            ? null
            : options.since() == null ? due : since(mapping, options.since());
    boolean rescoped =
        refiltered
            || (last != null && !Objects.equals(last.scope().startDate(), settings.startDate()))
            || (last != null
                && last.scope().deletes() != settings.deletes()
                && settings.deletes() != DeleteMode.IGNORE);
    boolean compare =
        !empty
            && (doubtful
                || rescoped
                || watermark == null
                || checkpoint.loading() != null
                || (mirror && start == null)
                || options.has(SyncOptions.Flag.FULL)
                || reconcile);
    boolean refresh =
        options.has(SyncOptions.Flag.REFRESH_FORMULAS)
            || isDue(settings.formulaRefresh(), last == null ? null : last.refreshedAt(), now);
    boolean readsLog =
        last != null
            && !empty
            && !compare
            && settings.deletes() != DeleteMode.IGNORE
            && mapping.object().hasDeleteLog();
    return new Plan(
        mapping,
        last,
        empty,
        empty || checkpoint.loading() != null,
        start,
        due,
        compare,
        fetchMissing,
        refresh,
        last != null && readsLog ? last.deletesFrom() : null);
  }

  /** The other strategies are for tables that hold only some of the rows. */
  static boolean wantsEveryRow(ObjectSettings settings) {
    return settings.watermark() == Strategy.TARGET_MAX || settings.reconcile() != null;
  }

  private static @Nullable Watermark due(
      Mapping mapping,
      Checkpoint.@Nullable Position any,
      @Nullable Watermark tableMax,
      boolean doubtful,
      Instant now) {
    ObjectSettings settings = mapping.settings();
    Checkpoint.Position last = any != null && sameField(mapping, any) ? any : null;
    Watermark settled = last == null ? null : last.settled();
    if (last != null && settled != null && settled.isTime()) {
      // A look-back that has been lengthened counts at once.
      settled = settled.earlierOf(Watermark.of(last.runStart().minus(settings.lookback())));
    }
    Watermark due =
        switch (settings.watermark()) {
          case TARGET_MAX -> {
            if (tableMax == null || (!doubtful && settled == null)) {
              yield null;
            }
            yield !doubtful && mapping.tracking().followsClock()
                ? settled
                : tableMax.minus(settings.lookback()).earlierOf(settled);
          }
          case STORED ->
              last == null || last.highest() == null || settled == null
                  ? null
                  : last.highest().minus(settings.lookback()).earlierOf(settled);
          case LAST_RUN -> settled;
          case WINDOW -> Watermark.of(now.minus(requireNonNull(settings.window())));
        };
    Watermark floor = floor(settings);
    return floor == null ? due : floor.laterOf(due);
  }

  static @Nullable Watermark floor(ObjectSettings settings) {
    return settings.startDate() == null ? null : Watermark.of(settings.startDate());
  }

  /** Whether every row that the table should have is read. */
  boolean readsAll() {
    return start == null || start.equals(floor(mapping.settings()));
  }

  private static Watermark since(Mapping mapping, Instant time) {
    if (mapping.tracking().isCounter()) {
      throw Failure.usage(
          mapping.name()
              + " is followed by a counter, to which --since does not apply. Use --full, or leave"
              + " it out with --objects.");
    }
    return Watermark.of(time);
  }

  static boolean sameField(Mapping mapping, Checkpoint.Position last) {
    return Objects.equals(last.scope().watermarkField(), mapping.scope().watermarkField());
  }

  /** Whether rows may be wanted now that were not before. */
  private static boolean isRefiltered(Checkpoint.Scope was, Checkpoint.Scope is) {
    return !Objects.equals(was.where(), is.where())
        || (was.startDate() != null
            && (is.startDate() == null || is.startDate().isBefore(was.startDate())));
  }

  private static boolean isDue(@Nullable Duration interval, @Nullable Instant done, Instant now) {
    return interval != null && (done == null || !done.plus(interval).isAfter(now));
  }

  /** Whether the window leaves nothing out. Only then may the settled time advance. */
  boolean covers() {
    return start == null || (due != null && start.compareTo(due) <= 0);
  }

  /** The rows to stage. The recycle bin is read only where it has something to say. */
  Query rows() {
    DeleteMode deletes = mapping.settings().deletes();
    Query query = mapping.since(mapping.matching(mapping.table().fields()), start);
    boolean withBin =
        deletes == DeleteMode.FLAG
            || (deletes == DeleteMode.REMOVE && !firstLoad && !(start == null && compare));
    return withBin ? query : mapping.live(query);
  }

  /**
   * Every Id changed in the window, where an edit can take a row out of {@code where}; otherwise
   * null.
   */
  @Nullable Query changedIds() {
    boolean canLeave =
        mapping.settings().where() != null
            && start != null
            && !emptyTable
            && mapping.settings().deletes() != DeleteMode.IGNORE;
    return canLeave ? mapping.since(mapping.allIds(), start) : null;
  }

  /** If this finds no rows, the window is empty. */
  Query probe() {
    return requireNonNullElse(changedIds(), rows());
  }

  /** The gap that a fixed window leaves, as a warning. */
  @Nullable String gap() {
    return mapping.settings().watermark() == Strategy.WINDOW
            && last != null
            && start != null
            && start.time().isAfter(last.seenUntil())
        ? "The window leaves a gap: changes between "
            + Watermark.of(last.seenUntil())
            + " and "
            + start
            + " may not have been read. Close it with: sfmirror sync --since "
            + Watermark.of(last.seenUntil().minus(mapping.settings().lookback()))
        : null;
  }
}
