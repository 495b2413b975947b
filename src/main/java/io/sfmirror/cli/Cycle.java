package io.sfmirror.cli;

import io.sfmirror.failure.Failure;
import io.sfmirror.report.SyncResult;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sync under {@code run}.
 *
 * @param failure what stopped the whole cycle, or null
 */
record Cycle(List<SyncResult> results, @Nullable Failure failure, Duration elapsed) {
  ExitCode code() {
    return failure != null ? ExitCode.ofCommand(failure.code()) : ExitCode.of(results);
  }
}
