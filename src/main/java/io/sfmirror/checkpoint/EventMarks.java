package io.sfmirror.checkpoint;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Says that rows were committed for change events since the last run. Events can be lost, so such
 * rows say nothing about how far the table has come.
 *
 * @param maxOfLastRun the highest watermark that the last run left in the table
 * @param committedAt when the latest of those commits was, by this machine's clock. It lets a run
 *     that is under way see that the table has been written since it looked.
 */
public record EventMarks(@Nullable Watermark maxOfLastRun, Instant committedAt) {}
