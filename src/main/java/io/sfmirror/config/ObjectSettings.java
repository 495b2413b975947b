package io.sfmirror.config;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one object, with the defaults filled in. A null interval means off.
 *
 * @param largeExtract from how many rows Bulk is used, and a first load goes straight to the target
 * @param bulkTimeout how long a Bulk job may take before SOAP takes over
 * @param upkeepRows the most rows that upkeep reads between two commits
 * @param every how often the scheduler syncs it
 * @param namedFields fields that this very object's entry names, so that a typo can be reported;
 *     lists from the defaults or a pattern apply only where the fields exist
 */
public record ObjectSettings(
    Strategy watermark,
    Duration lookback,
    DeleteMode deletes,
    MassDelete massDelete,
    Api api,
    int largeExtract,
    Duration bulkTimeout,
    int upkeepRows,
    @Nullable Duration formulaRefresh,
    @Nullable Duration reconcile,
    @Nullable Duration window,
    Pace every,
    @Nullable Instant startDate,
    @Nullable String watermarkField,
    @Nullable String where,
    @Nullable String table,
    List<String> fields,
    List<String> excludeFields,
    List<String> refreshFields,
    List<String> namedFields) {}
