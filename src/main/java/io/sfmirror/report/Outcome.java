package io.sfmirror.report;

import io.sfmirror.failure.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every command reports about an object, whatever else it adds.
 *
 * @param problem null if all is well. An object whose status is OK can have one too, such as
 *     rejected rows.
 */
public record Outcome(
    String name,
    String table,
    Status status,
    Failure.@Nullable Code problem,
    List<String> warnings,
    @Nullable String error) {}
