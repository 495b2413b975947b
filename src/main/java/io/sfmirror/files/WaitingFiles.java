package io.sfmirror.files;

import io.sfmirror.files.FileField.Body;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The files that wait for a downloading thread, and the watch for an outage.
 *
 * <p>In an outage, trying every file would waste calls. But the body of a damaged attachment fails
 * in the same way, for good, and such files often lie side by side. So after some failures in a
 * row, files from elsewhere in the queue are tried, and only their failures mean an outage. Files
 * that have failed in earlier runs prove nothing, and are not counted.
 */
final class WaitingFiles {
  private static final int MOST_FAILURES_IN_A_ROW = 5;
  private static final int TRIALS = 3;

  /** {@code failures} are those of earlier runs. */
  record Wanted(String id, Body body, int failures) {
    boolean hasFailedBefore() {
      return failures > 0;
    }
  }

  /** A file that has been handed out. With {@code isTrial}, it is tried out of turn. */
  record Turn(Wanted wanted, boolean isTrial) {}

  private final List<Wanted> waiting = new ArrayList<>();
  private int failuresInARow;
  private int failedTrials;

  /**
   * Those that have failed least go first, so that the damaged ones cannot take all of a run's
   * calls.
   */
  synchronized void add(Wanted file) {
    waiting.add(file);
    waiting.sort(Comparator.comparingInt(Wanted::failures));
  }

  synchronized int size() {
    return waiting.size();
  }

  synchronized List<String> ids() {
    return waiting.stream().map(Wanted::id).toList();
  }

  /** False if none of them was still waiting. */
  synchronized boolean remove(Set<String> ids) {
    return waiting.removeIf(file -> ids.contains(file.id));
  }

  /** Null if none is left. */
  synchronized @Nullable Turn next() {
    List<Wanted> untried =
        failuresInARow < MOST_FAILURES_IN_A_ROW
            ? List.of()
            : waiting.stream().filter(file -> !file.hasFailedBefore()).toList();
    if (untried.isEmpty()) {
      return waiting.isEmpty() ? null : new Turn(waiting.remove(0), false);
    }
    // First the last one, then the one in the middle, and so on.
    Wanted trial = untried.get((untried.size() - 1) / (failedTrials + 1));
    waiting.remove(trial);
    return new Turn(trial, true);
  }

  /** Notes how a download has ended. True if that shows an outage. */
  synchronized boolean showsOutage(Turn turn, boolean hadTransientFailure) {
    if (!hadTransientFailure) {
      failuresInARow = 0;
      failedTrials = 0;
    } else if (!turn.wanted.hasFailedBefore()) {
      failuresInARow++;
      failedTrials += turn.isTrial ? 1 : 0;
    }
    return failedTrials >= TRIALS;
  }
}
