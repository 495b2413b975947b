package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.checkpoint.LastWrites.Write;
import io.sfmirror.config.Strategy;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a locked table's {@link LastWrites} up to date. Whatever changes rows tells it before and
 * after, and the next checkpoint that is saved gets the result.
 *
 * <p>A write that the table already lacks is never replaced, or an erasure straight after a restore
 * would hide that restore from the next sync.
 */
final class LastWriteTracker {
  /** The table, or its copy. */
  private final class TrackedTable {
    private final Supplier<Layout> layout;
    // From the stored checkpoint.
    private @Nullable Write stored;
    // Written while this lock is held. It overrides the stored one.
    private @Nullable Write noted;
    private final Map<Write, Boolean> isMissing = new HashMap<>();

    TrackedTable(Supplier<Layout> layout) {
      this.layout = layout;
    }

    boolean wasRestored() {
      return noted == null && stored != null && isMissing.computeIfAbsent(stored, this::lacks);
    }

    boolean lacks(Write write) {
      ExpectedWrite expected = new ExpectedWrite(table.spec().name(), layout.get(), write);
      return !ExpectedWrite.missingAmong(List.of(expected), table.connection()).isEmpty();
    }

    void note(Write write) {
      if (!wasRestored()) {
        noted = write;
      }
    }

    /**
     * The Id of any row that has been written since the change began, among these if they are
     * given.
     */
    Optional<String> anyWritten(@Nullable IdSet among) {
      return ExpectedWrite.partsWithIds(layout.get())
          .flatMap(
              part -> {
                IdSet written =
                    IdSet.ofTable(table.connection(), part.name(), part.get(Column.ID).name())
                        .where(
                            row ->
                                Sql.column(row, part.get(Column.SYNCED_AT).name())
                                    .ge(table.connection().sql().timestamp(began)));
                return (among == null ? written : among.in(written)).any().stream();
              })
          .findFirst();
    }
  }

  private final RowsTable table;
  private final TrackedTable rows;
  private final TrackedTable copy;
  private Instant began = Instant.EPOCH;
  private @Nullable String idToBeDeleted;

  LastWriteTracker(ObjectTable table) {
    this.table = table;
    this.rows = new TrackedTable(table::layout);
    this.copy =
        new TrackedTable(
            () -> table.copyTable().map(RowsTable::layout).orElse(new Layout("", List.of())));
  }

  /** For each checkpoint that is read or saved. */
  void setStored(LastWrites stored) {
    rows.stored = stored.ofTable();
    copy.stored = stored.ofCopy();
  }

  boolean tableWasRestored() {
    return rows.wasRestored();
  }

  boolean copyWasRestored() {
    return copy.wasRestored();
  }

  /** The sets have the rows that the change may delete. */
  void beforeChange(List<IdSet> deletes) {
    // Ask now, and cache the answers: the change may overwrite the row that shows a restore.
    rows.wasRestored();
    copy.wasRestored();
    idToBeDeleted = anyInTable(deletes).orElse(null);
    began = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }

  Optional<String> anyInTable(List<IdSet> sets) {
    return sets.stream().flatMap(ids -> ids.in(table.allRows()).any().stream()).findFirst();
  }

  /** Any of these Ids whose row has been written since the change began. */
  Optional<String> anyWritten(List<IdSet> sets) {
    return sets.stream().flatMap(ids -> rows.anyWritten(ids).stream()).findFirst();
  }

  /** For a change that has written some of these rows, or deleted others. */
  void afterChange(List<IdSet> staged) {
    Optional<Write> write =
        anyWritten(staged)
            .map(id -> new Write(id, began, false))
            .or(
                () ->
                    Optional.ofNullable(idToBeDeleted)
                        .map(id -> new Write(id, began, true))
                        .filter(deleted -> !rows.lacks(deleted)));
    // If no new write was found, the previous one is kept, but its row may have been deleted.
    write
        .or(
            () ->
                Optional.ofNullable(rows.noted == null ? rows.stored : rows.noted)
                    .map(LastWriteTracker::allowingDeletion))
        .ifPresent(rows::note);
    write
        .filter(candidate -> table.spec().hasCopy() || copy.stored != null)
        .filter(candidate -> !copy.lacks(candidate))
        .ifPresent(copy::note);
  }

  /** For a change that has gone through a whole column. */
  void afterChangeOfColumns() {
    for (TrackedTable tracked : List.of(rows, copy)) {
      tracked.anyWritten(null).ifPresent(id -> tracked.note(new Write(id, began, false)));
    }
  }

  /**
   * The checkpoint with what has been noted. Only a full copy is sure to keep the row that was
   * written.
   */
  Checkpoint addTo(Checkpoint checkpoint) {
    Checkpoint.Position position = checkpoint.position();
    boolean isFullCopy = position != null && position.scope().watermark() == Strategy.TARGET_MAX;
    Write ofTable = rows.noted == null ? checkpoint.lastWrites().ofTable() : rows.noted;
    return checkpoint.with(
        new LastWrites(
            ofTable == null || isFullCopy ? ofTable : allowingDeletion(ofTable),
            copy.noted == null ? checkpoint.lastWrites().ofCopy() : copy.noted));
  }

  private static Write allowingDeletion(Write write) {
    return new Write(write.id(), write.at(), true);
  }
}
