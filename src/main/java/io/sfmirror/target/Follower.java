package io.sfmirror.target;

import io.sfmirror.objects.Cells;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Whatever holds a copy of a table's rows, or of some of their values: the table itself, its
 * versions, files, rejects, work tables and recorded errors. Erasures and privacy rules go through
 * all of a table's followers, so a new kind of copy needs only to be one.
 *
 * <p>Each method does nothing unless a follower has something to do for it. Those that change
 * anything need the table's lock, and may be repeated.
 */
public interface Follower {
  /** The {@link #name} of the follower that is the table itself. */
  String ROWS = "rows";

  /** What it holds, in the plural. A receipt counts its copies under this word. */
  String name();

  /** A record's Id for each of its copies. Empty if they cannot be told apart by record. */
  default Optional<IdSet> ids() {
    return Optional.empty();
  }

  /** By record Id, the field's value in the copies in which it is one of these. */
  default Map<String, String> withValues(String field, List<String> values) {
    return Map.of();
  }

  /** By record Id, the field's value in the copies of these records, unless it is null. */
  default Map<String, String> valuesOf(String field, List<String> ids) {
    return Map.of();
  }

  /** Whether it has values in these cells that Salesforce may be unable to give back. */
  default boolean hasValues(Cells cells) {
    return false;
  }

  /** The same, leaving out the values that look like hashes. */
  default boolean hasPlainValues(Cells cells) {
    return false;
  }

  /**
   * Whether a copy that it could not remove stays among its {@link #ids}, and is tried again
   * without being asked.
   */
  default boolean retriesErasuresItself() {
    return false;
  }

  /** Removes the records' copies, as a part of {@link LockedTable#rewrite}. */
  default void erase(List<String> ids) {}

  /** Once that has committed, does what cannot be a part of a transaction. */
  default void finishErasing(List<String> ids) {}

  /**
   * Does at once what need not commit together with the checkpoint, and returns the rest for {@link
   * LockedTable#rewrite}.
   */
  default Runnable scrub(Scrub scrub) {
    return () -> {};
  }
}
