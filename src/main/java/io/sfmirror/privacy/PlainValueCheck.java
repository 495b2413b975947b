package io.sfmirror.privacy;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Scrub;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.privacy.ProtectionPlanner.Step;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.PendingChange.Action;
import io.sfmirror.sync.Task;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks for plain values in protected columns, as a restored backup brings back, and clears or
 * hashes them. The database does the search, so only those values are read.
 */
record PlainValueCheck(Privacy privacy, ReplicatedObject object) implements Task {
  /** The checkpoint with these columns left to check. */
  static Checkpoint dueFor(Checkpoint checkpoint, Set<String> columns) {
    return PrivacyState.of(checkpoint).withRecheckOf(columns).storedIn(checkpoint);
  }

  @Override
  public boolean isDue(Checkpoint checkpoint) {
    return !PrivacyState.of(checkpoint).toRecheck().isEmpty();
  }

  /** The upkeep's comparisons would otherwise meet the values that this mends. */
  @Override
  public boolean precedesUpkeep() {
    return true;
  }

  @Override
  public Optional<Failure> giveUp(Failure why) {
    return Optional.of(
        why.prefixed("Its changes are committed, but its protected columns are not all checked."));
  }

  @Override
  public void run(Attempt attempt, SyncRequest request, BooleanSupplier shouldYield) {
    try (LockedObject locked = attempt.lock()) {
      recheck(locked.table(), locked.stored(), shouldYield);
      Optional.ofNullable(locked.table().checkpoint()).ifPresent(attempt.report()::setCheckpoint);
    }
  }

  private void recheck(
      LockedTable table, @Nullable Checkpoint stored, BooleanSupplier shouldYield) {
    if (stored == null || !isDue(stored)) {
      return;
    }
    ProtectionPlanner planner = ProtectionPlanner.of(object, privacy.key(), stored);
    Copies copies = Copies.of(table, stored);
    Deque<Step> left =
        planner.toRepeat().stream()
            // While IsPersonAccount is being back-filled, companies would pass for people. The next
            // reconcile checks those rows.
            .filter(step -> planner.cellsChangedBy(step).equals(step.cells()))
            .filter(
                step ->
                    PrivacyState.of(stored).toRecheck().stream()
                        .anyMatch(step.cells().toString()::equalsIgnoreCase))
            .collect(toCollection(ArrayDeque::new));
    Supplier<Checkpoint> progress =
        () -> dueFor(stored, left.stream().map(step -> step.cells().toString()).collect(toSet()));
    do {
      Step step = left.peekFirst();
      if (step != null && !hasPlainValues(step, copies)) {
        left.removeFirst();
      } else if (step != null && protectBatch(step, copies, planner, progress)) {
        left.removeFirst();
        table.save(progress.get());
      }
    } while (!left.isEmpty() && !shouldYield.getAsBoolean());
    table.save(progress.get());
  }

  private static boolean hasPlainValues(Step step, Copies copies) {
    return step.action() == Action.CLEAR
        ? copies.followers().stream().anyMatch(follower -> follower.hasValues(step.cells()))
        : copies.followers().stream().anyMatch(follower -> follower.hasPlainValues(step.cells()));
  }

  /** One commit, of at most {@code upkeepRows} hashes. Returns whether no plain value is left. */
  private boolean protectBatch(
      Step step, Copies copies, ProtectionPlanner planner, Supplier<Checkpoint> progress) {
    if (step.action() == Action.CLEAR) {
      copies.scrub(new Scrub(List.of(), List.of(step.cells()), null), progress);
      return true;
    }
    int most = object.settings().upkeepRows();
    AtomicLong hashed = new AtomicLong();
    Function<String, @Nullable String> hash = Protector.hasherFor(step, planner);
    Scrub.Hasher counting =
        (value, canBeReadAgain) -> {
          hashed.incrementAndGet();
          return hash.apply(value);
        };
    copies.hash(new Scrub.Hashing(step.cells(), /* skipsHashes= */ true, most, counting), progress);
    return hashed.get() < most;
  }
}
