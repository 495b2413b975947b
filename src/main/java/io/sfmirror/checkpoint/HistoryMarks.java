package io.sfmirror.checkpoint;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * In a checkpoint, it says that the table's versions have followed every commit.
 *
 * @param prunedUpTo the versions that had ended by then were removed; null if none ever were
 */
public record HistoryMarks(@Nullable Instant prunedUpTo) {}
