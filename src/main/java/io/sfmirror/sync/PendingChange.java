package io.sfmirror.sync;

import io.sfmirror.objects.Cells;

/**
 * Stored values that the next sync changes.
 *
 * @param isHeld whether that waits until a problem is accepted
 */
public record PendingChange(Cells cells, Action action, boolean endsProtection, boolean isHeld) {

  /** What is done to stored values. */
  public enum Action {
    /** They cannot be turned into what is wanted. If the field is replicated, it is refilled. */
    CLEAR,
    HASH,
    /** There are none, so only the checkpoint changes. */
    NONE
  }
}
