package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far the reconciles have come with comparing every value. Each takes the next slice of the
 * rows, in order of Id. A round ends with the last row, and the next begins with the first.
 *
 * @param roundBegan by Salesforce's clock
 * @param afterId the last Id that this round has compared; null at its start
 */
public record Slices(
    @JsonProperty(value = "roundBegan", required = true) Instant roundBegan,
    @JsonProperty("afterId") @Nullable String afterId) {}
