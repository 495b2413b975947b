package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.objects.ReplicatedObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a feature adds to a plan. Like the planner, it looks at nothing but its arguments. */
public interface PlanRule {
  /** Reads that follow those of the changes. */
  default List<Read> reads(Facts facts, Window window) {
    return List.of();
  }

  /**
   * Whether the formula refresh is due before its interval has passed. A reconcile of the same
   * interval comes along.
   */
  default boolean makesRefreshDue(Facts facts) {
    return false;
  }

  /** Whether the computed fields of all rows are known to be outdated. */
  default boolean outdatesFormulas(Facts facts) {
    return false;
  }

  /**
   * Whether the run is to go by what the table really holds, rather than by what its checkpoint
   * says.
   */
  default boolean distrustsTable(Facts facts) {
    return false;
  }

  /** Whether it needs {@link OrgFacts#userZone}, which costs a call. */
  default boolean needsUserZone(
      ReplicatedObject object, Checkpoint.@Nullable Position last, Instant now) {
    return false;
  }

  /**
   * Its section of the position once the plan is carried out. Every change stamped before {@code
   * settled} has then been read.
   */
  default Optional<CheckpointSection> positionAfter(SyncPlan plan, Instant settled) {
    return Optional.empty();
  }
}
