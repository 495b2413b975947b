package io.sfmirror.daemon;

import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.report.SyncResult;
import java.util.List;
import java.util.Set;

/** Hears what the cycles of {@code run} do. A poll is one object's sync in a cycle. */
public interface CycleListener {
  /** Whether the object takes part in this cycle whatever its schedule says. */
  default boolean needsPoll(String object) {
    return false;
  }

  /** Before the object's first query of a cycle. */
  default void pollBegins(String object) {}

  /** {@code all} names every object that is replicated, and {@code due} are those in this cycle. */
  default void cycleBegan(Set<String> all, List<ReplicatedObject> due, OrgFacts org) {}

  /** For a cycle that did not reach its objects. */
  default void cycleFailed(Failure why) {}

  /** For a poll that has committed its changes. */
  default void pollSucceeded(ReplicatedObject object) {}

  /** For a poll that has committed no changes, because it failed, was postponed or was skipped. */
  default void pollFailed(SyncResult result) {}

  /** Once the object's tasks have ended too. */
  default void finished(SyncResult result) {}

  default void cycleEnded(Cycle cycle) {}
}
