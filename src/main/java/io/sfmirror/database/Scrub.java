package io.sfmirror.database;

import io.sfmirror.objects.Cells;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values that have to go from what is stored.
 *
 * @param newlyProtected fields whose protection changes. A follower that can do without their
 *     values just drops them.
 * @param cleared cells that become null
 * @param hashing null unless some cells are hashed
 */
public record Scrub(List<String> newlyProtected, List<Cells> cleared, @Nullable Hashing hashing) {
  /**
   * How to hash some cells.
   *
   * @param skipsHashes whether values that look like hashes stay as they are, and are not even read
   * @param mostRows after about how many rows each follower stops
   */
  public record Hashing(Cells cells, boolean skipsHashes, long mostRows, Hasher hasher) {}

  /** Gives what replaces a value, which may be null or the value itself. */
  public interface Hasher {
    /** {@code canBeReadAgain} is false for a past version, which no back-fill reaches. */
    @Nullable String apply(String value, boolean canBeReadAgain);
  }
}
