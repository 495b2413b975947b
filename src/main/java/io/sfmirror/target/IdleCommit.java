package io.sfmirror.target;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.target.LockedTable.Completion;

/**
 * What a run stores for a table in which nothing changes.
 *
 * @param before the checkpoint that the run went by
 */
public record IdleCommit(String table, Checkpoint before, Completion completion) {}
