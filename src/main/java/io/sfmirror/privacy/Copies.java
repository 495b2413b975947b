package io.sfmirror.privacy;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.Follower;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Scrub;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A locked table, and everything that holds a copy of its rows. All changes to stored values go
 * through here.
 */
record Copies(LockedTable table, List<Follower> followers) {

  boolean haveValues(Cells cells) {
    return followers.stream().anyMatch(follower -> follower.hasValues(cells));
  }

  boolean havePlainValues(Cells cells) {
    return followers.stream().anyMatch(follower -> follower.hasPlainValues(cells));
  }

  /** {@code afterwards} is asked once all values have been seen. */
  void scrub(Scrub scrub, Supplier<Checkpoint> afterwards) {
    List<Runnable> changes = followers.stream().map(follower -> follower.scrub(scrub)).toList();
    table.rewrite(List.of(), () -> changes.forEach(Runnable::run), afterwards);
  }

  /**
   * The erased records that it may still have: those that are pending, and any that a restored
   * backup has brought back.
   */
  List<String> toErase() {
    Set<String> ids = new LinkedHashSet<>(table.pendingErasures());
    table
        .erasedIds()
        .ifPresent(
            erased ->
                followers.stream()
                    // A file that cannot be reached stays listed, and is tried again from its
                    // queue.
                    .filter(follower -> !follower.retriesErasuresItself())
                    .flatMap(follower -> follower.ids().stream())
                    .forEach(held -> ids.addAll(held.in(erased).first(Integer.MAX_VALUE))));
    return List.copyOf(ids);
  }

  /** Removes the records' rows and copies. {@link #finishErasing} has to follow. */
  void erase(List<String> ids, @Nullable Checkpoint checkpoint) {
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      table.rewrite(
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
    table.noteErased(ids);
  }

  /** The error of failed upkeep may quote a row. */
  static @Nullable Checkpoint withoutError(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? null : checkpoint.with(checkpoint.upkeep().withoutError());
  }

  /** By each follower's name, how many copies of these records it has. */
  static Map<String, Long> count(List<Follower> followers, List<String> ids) {
    Map<String, Long> counts = new LinkedHashMap<>();
    followers.forEach(
        follower ->
            follower
                .ids()
                .ifPresent(
                    held ->
                        counts.put(
                            follower.name(),
                            Batches.of(ids, Batches.IDS_PER_STATEMENT).stream()
                                .mapToLong(batch -> held.among(batch).count())
                                .sum())));
    return counts;
  }
}
