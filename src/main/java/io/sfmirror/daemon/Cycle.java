package io.sfmirror.daemon;

import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.SyncResult;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code run} reports at the end of a cycle.
 *
 * @param results of the objects that have finished since the last report
 * @param unfinished the objects that are still being worked on
 * @param failure what kept the cycle from starting its objects, or null
 */
public record Cycle(
    List<SyncResult> results,
    List<String> unfinished,
    @Nullable Failure failure,
    Duration elapsed,
    long apiCalls) {
  ExitCode code() {
    return ExitCode.of(results, ExitCode.PARTIAL)
        .and(failure == null ? ExitCode.OK : ExitCode.ofCommand(failure.code()));
  }
}
