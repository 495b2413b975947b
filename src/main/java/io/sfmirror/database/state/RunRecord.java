package io.sfmirror.database.state;

import io.sfmirror.report.SyncResult;
import java.time.Instant;
import java.util.UUID;

/** One entry of the run log. */
public record RunRecord(RunId run, SyncResult result) {
  /** What the entries of all objects of one run share. The time is this machine's. */
  public record RunId(String id, Instant startedAt) {
    public static RunId startingNow() {
      return new RunId(UUID.randomUUID().toString(), Instant.now());
    }
  }
}
