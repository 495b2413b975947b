package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.LockedTable.Applied;
import io.sfmirror.database.LockedTable.Completion;
import io.sfmirror.database.Stage;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.objects.ReplicatedObject;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One object's table, while an attempt has its lock. */
public final class LockedObject implements AutoCloseable {
  private final Attempt attempt;
  private final LockedTable table;
  private final @Nullable Checkpoint stored;
  private @Nullable Problems problems;

  LockedObject(Attempt attempt, LockedTable table, @Nullable Checkpoint stored) {
    this.attempt = attempt;
    this.table = table;
    this.stored = stored;
  }

  public Attempt attempt() {
    return attempt;
  }

  public ReplicatedObject object() {
    return attempt.object();
  }

  public Source source() {
    return attempt.source();
  }

  public LockedTable table() {
    return table;
  }

  /** The checkpoint as it was when the lock was taken. */
  public @Nullable Checkpoint stored() {
    return stored;
  }

  public Problems problems() {
    if (problems == null) {
      problems = attempt.report().problemsOf(table, stored, object());
    }
    return problems;
  }

  public void warn(String warning) {
    attempt.report().warn(warning);
  }

  /**
   * Lets the features prepare for the changes, and then has {@link LockedTable#commit} do the rest.
   */
  public Completion commit(
      ChangeSet changes, Stage stage, Checkpoint before, Function<Applied, Completion> completion) {
    ChangeSet prepared = changes;
    for (Feature feature : attempt.features()) {
      prepared = feature.beforeCommit(this, prepared, stage, before);
    }
    return table.commit(prepared, completion);
  }

  @Override
  public void close() {
    table.close();
  }
}
