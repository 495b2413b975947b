package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One real table: all of an ordinary object, or some of the columns of a wide one. */
record Part(String name, List<Column> columns) {

  /** Matches in any letter case, as a table that something else created may differ. */
  @Nullable Column find(String column) {
    return columns.stream().filter(candidate -> candidate.is(column)).findFirst().orElse(null);
  }

  Column get(String column) {
    return requireNonNull(find(column), column);
  }

  /** Adds the column, or replaces the one of its name. */
  Part with(Column column) {
    List<Column> changed = new ArrayList<>(columns);
    changed.replaceAll(other -> other.is(column.name()) ? column : other);
    if (find(column.name()) == null) {
      changed.add(column);
    }
    return new Part(name, changed);
  }

  /**
   * Whether it has the columns that sfmirror gives to every table of rows and to the view of a wide
   * one.
   */
  boolean hasOwnColumns() {
    return find(Column.SYNCED_AT) != null && find(Column.EXACT) != null;
  }
}
