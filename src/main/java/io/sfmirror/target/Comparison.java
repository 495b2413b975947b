package io.sfmirror.target;

import java.util.List;
import java.util.function.Consumer;

/** Staged rows side by side with the target's, in the columns that were staged. */
public interface Comparison {
  /** The staged rows that the target lacks. */
  IdSet missing();

  /** The staged rows that the target has with other values. */
  IdSet different();

  /** The same, but only by these columns. */
  IdSet differentIn(List<String> columns);

  /** The staged rows that the target has with other stamps, or has flagged as deleted. */
  IdSet outdated();

  /** The columns in which any of these rows differ. */
  List<String> differingColumns(IdSet rows);

  /**
   * Hands over, a page at a time, the rows that an update of the staged columns alone cannot bring
   * up to date.
   */
  void forEachNeedingWholeRow(Consumer<List<String>> action);
}
