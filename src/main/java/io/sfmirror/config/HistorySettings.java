package io.sfmirror.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an object that has {@code history: true}.
 *
 * @param keep how long a version stays after it has ended; null for ever
 * @param ofFormulas whether a change of computed fields alone makes a version
 */
public record HistorySettings(@Nullable Duration keep, boolean ofFormulas) {}
