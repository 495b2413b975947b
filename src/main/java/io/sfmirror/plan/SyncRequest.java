package io.sfmirror.plan;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.problem.Problem;
import io.sfmirror.rows.Ids;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one sync departs from the usual.
 *
 * @param ids rows to read, whether or not they have changed
 */
public record SyncRequest(
    Set<Flag> flags, @Nullable Instant since, @Nullable String acceptOrg, List<String> ids) {

  public enum Flag {
    CREATE_MISSING,
    FULL,
    KEEP_WORK_TABLES,
    REFRESH_FORMULAS,
    ALLOW_MASS_DELETE,
    RECONCILE,
    /** Leave one row for each Id that the table has more than once. Set by repairs. */
    REMOVE_DUPLICATES,
    /** Fetch the files of the named rows even if they look unchanged. Set by --id. */
    DOWNLOAD_AGAIN,
    /** Replace a row even if the table has a newer stamp. Set by --id and by repairs. */
    OVERWRITE_NEWER
  }

  public static final SyncRequest USUAL = new SyncRequest(Set.of(), null, null, List.of());

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  /**
   * Up to what time a newer stamp in the table keeps its row from being replaced: the time given,
   * or null if none does.
   */
  public @Nullable Instant keepNewerUpTo(Instant trustedUntil) {
    return has(Flag.OVERWRITE_NEWER) ? null : trustedUntil;
  }

  /** Whether it says which rows to read, in place of the usual window. */
  public boolean choosesWindow() {
    return has(Flag.FULL) || since != null;
  }

  public SyncRequest with(Flag... more) {
    return new SyncRequest(
        Stream.concat(flags.stream(), Stream.of(more)).collect(toSet()), since, acceptOrg, ids);
  }

  public SyncRequest withIf(boolean wanted, Flag flag) {
    return wanted ? with(flag) : this;
  }

  /**
   * With a repair of the rows that a {@code differs} problem names, and a reconcile for any that it
   * does not.
   */
  public SyncRequest withRepairOf(Problem.Extent rows) {
    return with(Flag.OVERWRITE_NEWER, Flag.REMOVE_DUPLICATES)
        .withIds(
            Stream.concat(ids.stream(), rows.items().stream().filter(Ids::usable))
                .distinct()
                .toList())
        .withIf(!rows.namesAll(), Flag.RECONCILE)
        .withIf(rows.items().size() == Problem.Extent.MOST_ITEMS, Flag.FULL);
  }

  public SyncRequest withIds(List<String> wanted) {
    return new SyncRequest(flags, since, acceptOrg, wanted);
  }
}
