package io.sfmirror.database.merge;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.report.Counts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies one change set to a table, and tells the table's followers which rows that touches. */
public interface Merge {
  /** What a merge has done. {@code LockedTable.Applied} explains the last two. */
  record Result(Counts counts, List<String> skippedAsOlder, long notReturned) {}

  ChangeSet changes();

  /**
   * For before {@link #apply}: rows that are about to change or go, and that {@link #changedRows}
   * will not have.
   */
  List<IdSet> rowsAboutToChange();

  /**
   * For after {@link #apply}: the other rows that it has changed. Those that were read again
   * unchanged are in neither.
   */
  List<IdSet> changedRows();

  /**
   * Null if followers write in the same transaction. Otherwise a kill can come between the merge
   * and their turn, and these are the rows to note before it.
   */
  default @Nullable ChangeRows rowsToNote() {
    return null;
  }

  Result apply();

  /** For a dry run: what {@link #apply} would send if every step had rows. */
  List<String> statements();

  /** Another way to the same result, if this failure calls for one. */
  default Optional<Merge> fallbackAfter(DatabaseFailure failure) {
    return Optional.empty();
  }
}
