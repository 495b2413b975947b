package io.sfmirror.formulas;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRootName;
import io.sfmirror.checkpoint.CheckpointSection;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a table's formulas have followed their inputs.
 *
 * @param parentsFrom the settled time of the parents: their earlier changes have reached the table
 * @param hash of the formulas, and of those that they use
 * @param userZone where the day changes for TODAY(); null if no formula needs it, or it is not
 *     known
 * @param massRefreshAt when changed parents last had so many children that all formulas were
 *     refreshed
 */
@JsonRootName("formulas")
public record FormulaState(
    @JsonProperty(value = "parentsFrom", required = true) Instant parentsFrom,
    @JsonProperty(value = "hash", required = true) String hash,
    @JsonProperty("userZone") @Nullable ZoneId userZone,
    @JsonProperty("massRefreshAt") @Nullable Instant massRefreshAt)
    implements CheckpointSection {
  FormulaState rewoundTo(Instant time) {
    return new FormulaState(Collections.min(List.of(parentsFrom, time)), hash, userZone, null);
  }
}
