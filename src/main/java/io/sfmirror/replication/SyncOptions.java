package io.sfmirror.replication;

import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one sync departs from the usual.
 *
 * @param scheduled whether objects wait for their own {@code every}
 */
public record SyncOptions(
    Set<Flag> flags, @Nullable Instant since, @Nullable String acceptOrg, boolean scheduled) {
  /** Switches; the last two are for repairs and have no option of their own. */
  public enum Flag {
    CREATE_MISSING,
    FULL,
    DRY_RUN,
    KEEP_WORK_TABLES,
    REFRESH_FORMULAS,
    ALLOW_MASS_DELETE,
    RECONCILE,
    OVERWRITE_NEWER
  }

  public static SyncOptions of(Flag... flags) {
    return new SyncOptions(Set.of(flags), null, null, false);
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  SyncOptions with(Flag... more) {
    return new SyncOptions(
        Stream.concat(flags.stream(), Stream.of(more)).collect(Collectors.toSet()),
        since,
        acceptOrg,
        scheduled);
  }
}
