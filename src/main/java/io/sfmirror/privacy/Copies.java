package io.sfmirror.privacy;

import static java.util.Comparator.comparing;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Follower;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Scrub;
import io.sfmirror.database.Target;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.failure.Failure;
import io.sfmirror.plan.Backfills;
import io.sfmirror.rows.Batches;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A locked table, and everything that holds a copy of its rows. All changes to stored values go
 * through here.
 */
record Copies(LockedTable table, List<Follower> followers) {

  static Copies of(LockedTable table, @Nullable Checkpoint checkpoint) {
    return new Copies(table, table.followers(checkpoint));
  }

  /**
   * The checkpoint for when the field's values have gone, so that they are read again should the
   * field come back.
   */
  Checkpoint emptied(Checkpoint checkpoint, String field) {
    Checkpoint next = Backfills.emptied(checkpoint, field);
    for (Follower follower : followers) {
      next = follower.afterClearing(next, field);
    }
    return next;
  }

  /** {@code afterwards} is asked once all values have been seen. */
  void scrub(Scrub scrub, Supplier<Checkpoint> afterwards) {
    // Files come last, so that a store that cannot be reached holds up no other follower.
    List<Runnable> changes =
        followers.stream()
            .sorted(comparing(Follower::isOutsideDatabase))
            .map(follower -> follower.scrub(scrub))
            .toList();
    table.eraseOrScrub(List.of(), () -> changes.forEach(Runnable::run), afterwards);
  }

  void hash(Scrub.Hashing hashing, Supplier<Checkpoint> afterwards) {
    scrub(new Scrub(List.of(), List.of(), hashing), afterwards);
  }

  /**
   * The erased records that it may still have: those that are pending, and any that a restored
   * backup has brought back.
   */
  List<String> toErase() {
    ErasedRecords erased = ErasedRecords.of(table);
    Set<String> ids = new LinkedHashSet<>(erased.pending());
    for (Follower follower : followers) {
      // A file that cannot be reached stays listed, and is tried again from its queue.
      if (!erased.isEmpty() && !follower.isOutsideDatabase()) {
        follower
            .ids()
            .ifPresent(held -> ids.addAll(held.in(erased.keptOut()).first(Integer.MAX_VALUE)));
      }
    }
    return List.copyOf(ids);
  }

  /** Removes the records' rows and copies. {@link #finishErasing} has to follow. */
  void erase(List<String> ids, @Nullable Checkpoint checkpoint) {
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      table.eraseOrScrub(
          batch,
          () -> followers.forEach(follower -> follower.erase(batch)),
          () -> withoutError(checkpoint));
    }
  }

  /**
   * The erasure stays pending until this has succeeded. One follower's failure does not keep the
   * others from their part.
   */
  void finishErasing(List<String> ids) {
    List<Failure> failures = new ArrayList<>();
    for (Follower follower : followers) {
      try {
        follower.finishErasing(ids);
      } catch (Failure e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    ErasedRecords.of(table).noteRemoved(ids);
  }

  /**
   * Removes the erased records that the table still has. Returns, by each follower's name, how many
   * copies that were.
   */
  static Map<String, Long> removeErased(
      Target target, SchemaTables.Table table, Consumer<String> warnings) {
    try (LockedTable locked = target.lock(table.spec(target.names()), warnings)) {
      Checkpoint checkpoint = locked.checkpoint();
      Copies copies = of(locked, checkpoint);
      List<String> ids = copies.toErase();
      Map<String, Long> counts = count(copies.followers(), ids);
      if (!ids.isEmpty()) {
        copies.erase(ids, checkpoint);
        copies.finishErasing(ids);
      } else if (checkpoint != null && checkpoint.upkeep().failure() != null) {
        locked.eraseOrScrub(List.of(), () -> {}, () -> withoutError(checkpoint));
      }
      return counts;
    }
  }

  /** The error of failed upkeep may quote a row. */
  static @Nullable Checkpoint withoutError(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? null : checkpoint.with(checkpoint.upkeep().withoutError());
  }

  /** By each follower's name, how many copies of these records it has. */
  static Map<String, Long> count(List<Follower> followers, List<String> ids) {
    Map<String, Long> counts = new LinkedHashMap<>();
    List<List<String>> batches = Batches.of(ids, Batches.IDS_PER_STATEMENT);
    for (Follower follower : followers) {
      IdSet held = follower.ids().orElse(null);
      if (held != null) {
        counts.put(
            follower.name(), batches.stream().mapToLong(batch -> held.among(batch).count()).sum());
      }
    }
    return counts;
  }
}
