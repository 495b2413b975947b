package io.sfmirror.takeover;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRootName;
import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.database.Follower;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.LockedObject;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a sync does for a table that has {@link ToolColumn}s. In its commits, {@link
 * ToolColumnWriter} does the rest.
 */
public final class OtherTools implements Feature {
  /**
   * The columns that every commit has kept up. Any other is behind in the rows that sfmirror has
   * written, as in a table that an earlier release took over.
   */
  @JsonRootName("otherTool")
  public record State(@JsonProperty("keptUp") Set<String> keptUp) implements CheckpointSection {
    @Override
    public State afterDrop() {
      return new State(Set.of());
    }
  }

  @Override
  public List<CheckpointSection.Type> sections() {
    return List.of(new CheckpointSection.Type(State.class));
  }

  @Override
  public List<Follower> followersOf(ObjectTable table, @Nullable Checkpoint checkpoint) {
    ToolColumnWriter writer = new ToolColumnWriter(table, checkpoint);
    return writer.columnNames().isEmpty() ? List.of() : List.of(writer);
  }

  private static boolean isCaughtUp(ObjectTable table, Checkpoint checkpoint) {
    return checkpoint
        .section(State.class)
        .map(State::keptUp)
        .orElse(Set.of())
        .containsAll(new ToolColumnWriter(table, checkpoint).columnNames());
  }

  @Override
  public boolean isUpToDate(SyncPlan plan, ObjectTable table) {
    return isCaughtUp(table, plan.checkpoint());
  }

  /** An earlier release took a table over without looking for columns that refuse its inserts. */
  @Override
  public Checkpoint planAlignment(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      Consumer<String> warnings) {
    if (checkpoint.position() != null && !isCaughtUp(table, checkpoint)) {
      table.requireCanTakeOver();
    }
    return checkpoint;
  }

  @Override
  public Checkpoint afterAligning(
      LockedObject locked, Checkpoint checkpoint, boolean hasLostCheckpoint) {
    if (isCaughtUp(locked.table(), checkpoint)) {
      return checkpoint;
    }
    ToolColumnWriter writer = new ToolColumnWriter(locked.table(), checkpoint);
    writer.afterLoad();
    Checkpoint caughtUp = checkpoint.with(new State(Set.copyOf(writer.columnNames())));
    locked.table().save(caughtUp);
    return caughtUp;
  }
}
