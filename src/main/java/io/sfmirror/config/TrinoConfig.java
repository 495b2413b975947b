package io.sfmirror.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code target} that only Trino has.
 *
 * @param staging where rows wait as Parquet files; null if they travel inside statements
 * @param stagingInTrino the same place as Trino names it, if that is not the usual way
 * @param lease how long a table's lock lasts unless its holder renews it
 * @param compactEvery null for never
 * @param keepSnapshots how old a snapshot has to be for a compaction to expire it
 */
public record TrinoConfig(
    @Nullable StoreLocation staging,
    @Nullable String stagingInTrino,
    Duration lease,
    @Nullable Duration compactEvery,
    Duration keepSnapshots) {}
