package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.target.LockedTable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a backup has been restored into a table or its versions, and has the run make up for
 * it.
 */
final class Restores {
  private Restores() {}

  /**
   * Returns the checkpoint to go on with. The owed upkeep is saved at once, as this run's writes
   * would hide the restore.
   */
  static @Nullable Checkpoint catchUp(
      ReplicatedObject object,
      LockedTable table,
      @Nullable Checkpoint stored,
      Consumer<String> warnings) {
    if (stored == null || stored.position() == null || !table.wasWrittenBySfmirror()) {
      return stored;
    }
    Checkpoint checkpoint = stored;
    if (table.wasRestored()) {
      checkpoint =
          UpkeepPlanner.afterRestore(object, checkpoint)
              .with(new LastWrites(null, checkpoint.lastWrites().ofVersions()));
      if (!table.isEmpty()) {
        warnings.accept(
            "The table lacks sfmirror's last change, as after a restore. The privacy rules are"
                + " applied again, and every value is compared with Salesforce.");
      }
    }
    if (object.table().keepsVersions() && table.versionsWereRestored()) {
      checkpoint = checkpoint.with(new LastWrites(checkpoint.lastWrites().ofTable(), null));
      // History itself notices that there are no versions at all.
      if (!table.versions().isEmpty()) {
        checkpoint =
            checkpoint.with(
                checkpoint
                    .tableState()
                    .withHistory(checkpoint.tableState().history().caughtUp(false)));
        warnings.accept(
            "The table of versions lacks sfmirror's last change, as after a restore. It catches up"
                + " with the rows as they are now.");
      }
    }
    if (!checkpoint.equals(stored)) {
      table.save(checkpoint);
    }
    return checkpoint;
  }
}
