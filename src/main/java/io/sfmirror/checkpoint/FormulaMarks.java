package io.sfmirror.checkpoint;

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
public record FormulaMarks(
    Instant parentsFrom, String hash, @Nullable ZoneId userZone, @Nullable Instant massRefreshAt) {
  FormulaMarks rewoundTo(Instant time) {
    return new FormulaMarks(Collections.min(List.of(parentsFrom, time)), hash, userZone, null);
  }
}
