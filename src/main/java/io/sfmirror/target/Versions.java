package io.sfmirror.target;

import java.time.Instant;
import java.util.List;

/**
 * The history of one locked table: a version for each state that a row has had. A row's current
 * version is the one that has not ended.
 *
 * <p>{@link LockedTable#commit} writes the versions of the rows that it changes. These methods do
 * the rest.
 */
public interface Versions {
  /** Why a version ended, in the words that are stored. */
  enum End {
    CHANGED("changed"),
    DELETED("deleted"),
    LEFT_FILTER("left filter");

    private final String stored;

    End(String stored) {
      this.stored = stored;
    }

    public String stored() {
      return stored;
    }
  }

  boolean isEmpty();

  /** Creates the table of versions, or gives it the columns and types that the table has now. */
  void align();

  /** Gives every live row a current version that equals it. It comes after {@link #align}. */
  void catchUp(Versioning versioning);

  /** The live rows that have no current version, or differ from it. */
  IdSet differingRows();

  /** The Id of each version, so most are in it several times. */
  IdSet rowIds();

  /** The Ids that have a current version and no live row. */
  IdSet withoutRow();

  void end(List<String> ids, End reason, Instant time);

  /** How many versions ended before the time. */
  long countEndedBefore(Instant time);

  /**
   * Gives the versions that an earlier release let begin or end after this time the times at which
   * they were seen.
   */
  void moveBackTo(Instant now);

  /** Removes the versions that ended before the time. */
  void prune(Instant before);

  void drop();
}
