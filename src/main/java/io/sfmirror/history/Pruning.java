package io.sfmirror.history;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Times;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Removes the versions that are older than {@code keepHistory}. {@code now} is by Salesforce's
 * clock.
 */
record Pruning(HistorySettings settings, Instant now) {
  private static final int PRUNES_PER_KEPT_TIME = 30;
  private static final Duration LONGEST_BETWEEN_PRUNES = Duration.ofDays(1);

  boolean isUpToDate(HistoryState state) {
    return Objects.equals(state.keep(), settings.keep()) && dueUpTo(state).isEmpty();
  }

  /**
   * The time up to which versions are to go, unless that was done a short while ago. Pruning reads
   * all versions.
   */
  private Optional<Instant> dueUpTo(HistoryState state) {
    Duration keep = settings.keep();
    if (keep == null) {
      return Optional.empty();
    }
    Duration pause =
        Collections.min(List.of(keep.dividedBy(PRUNES_PER_KEPT_TIME), LONGEST_BETWEEN_PRUNES));
    Instant last = state.prunedUpTo();
    return Optional.of(now.minus(keep))
        .filter(
            cutoff -> last == null || Duration.between(last, cutoff).abs().compareTo(pause) >= 0);
  }

  /** Prunes, unless that is held or not due. */
  HistoryState run(LockedObject locked, Checkpoint checkpoint) {
    HistoryState state = HistoryState.of(checkpoint);
    Versions versions = Versions.of(locked.table());
    if (hold(versions, state.keep(), locked.object().name())
        .filter(locked.problems()::raiseAndCheckHeld)
        .isPresent()) {
      return state;
    }
    Optional<Instant> cutoff = dueUpTo(state);
    cutoff.ifPresent(time -> versions.prune(time, locked.table().followers(checkpoint)));
    locked.problems().close(ProblemKind.SHORTER_HISTORY);
    return cutoff.map(state::pruned).orElse(state).keeping(settings.keep());
  }

  /**
   * Empty unless {@code keepHistory} is new or shorter than before, and would remove over a tenth
   * of the versions.
   */
  private Optional<Problem> hold(Versions versions, @Nullable Duration before, String object) {
    Duration keep = settings.keep();
    if (keep == null || (before != null && keep.compareTo(before) >= 0)) {
      return Optional.empty();
    }
    long old = versions.endedBefore(now.minus(keep)).count();
    // A row's Id is among these once for each of its versions.
    long all = old == 0 ? 0 : versions.ids().orElseThrow().count();
    if (old * 10 <= all) {
      return Optional.empty();
    }
    String message =
        "'keepHistory: %s' would remove %s of %s, which Salesforce cannot give back, so they were kept. If that is a mistake, correct it. If they are meant to go, run: %s"
            .formatted(
                Times.format(keep),
                old,
                Plural.of(all, "version"),
                ProblemKind.SHORTER_HISTORY.acceptCommand(object));
    // More versions grow too old by the hour, so it is the setting that is accepted, and not their
    // number.
    return Optional.of(
        Problem.of(ProblemKind.SHORTER_HISTORY, Problem.Extent.WHOLE, message)
            .causedBy(keep.toString()));
  }
}
