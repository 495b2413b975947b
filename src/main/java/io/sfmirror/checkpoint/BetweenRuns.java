package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Says that rows were committed since the last run, as for change events. Events can be lost, so
 * such rows say nothing about how far the table has come.
 *
 * @param maxOfLastRun the highest watermark that the last run left in the table
 * @param committedAt when the latest of those commits was, by this machine's clock. It lets a run
 *     that is under way see that the table has been written since it looked.
 */
record BetweenRuns(
    @JsonProperty("maxOfLastRun") @Nullable Watermark maxOfLastRun,
    @JsonProperty(value = "committedAt", required = true) Instant committedAt) {}
