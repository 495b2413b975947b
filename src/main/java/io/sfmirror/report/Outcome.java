package io.sfmirror.report;

import io.sfmirror.failure.ExitCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What every command reports about an object, whatever else it adds. */
public record Outcome(
    String name,
    String table,
    Status status,
    ExitCode code,
    List<String> warnings,
    @Nullable String error) {}
