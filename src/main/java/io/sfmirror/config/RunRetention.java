package io.sfmirror.config;

import java.time.Duration;

/**
 * How long the run log keeps its entries.
 *
 * @param idle for the entries of runs that succeeded with no change, reject or warning
 */
public record RunRetention(Duration all, Duration idle) {}
