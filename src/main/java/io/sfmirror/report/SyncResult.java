package io.sfmirror.report;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One object's sync.
 *
 * @param windowStart null if everything was read
 * @param filter the SOQL condition with which the rows were read
 * @param upkeep what is still pending; null unless the changes were committed, which they can be in
 *     a run that failed
 * @param files null unless the object has files, and the run has got as far as them
 * @param plan what a dry run found that a run would do; empty for a real run
 */
public record SyncResult(
    Outcome outcome,
    Counts counts,
    @Nullable Watermark windowStart,
    @Nullable Watermark watermark,
    @Nullable String filter,
    long apiCalls,
    Duration elapsed,
    Instant finishedAt,
    @Nullable Upkeep upkeep,
    @Nullable FileCounts files,
    List<PlannedStep> plan)
    implements Report {
  /**
   * One step of a dry run.
   *
   * @param rows how many rows Salesforce counts for the query, if it was asked
   */
  public record PlannedStep(
      String name, String reason, @Nullable String soql, @Nullable Long rows, List<String> sql) {
    /** One that sends no query of its own to Salesforce. */
    public static PlannedStep of(String name, String reason, List<String> sql) {
      return new PlannedStep(name, reason, null, null, sql);
    }
  }

  /** An object on which no work began. */
  public static SyncResult untouched(Outcome outcome) {
    return new SyncResult(
        outcome,
        Counts.NONE,
        null,
        null,
        null,
        0,
        Duration.ZERO,
        Instant.now(),
        null,
        null,
        List.of());
  }

  public SyncResult with(List<Problem> open) {
    return new SyncResult(
        outcome.with(open),
        counts,
        windowStart,
        watermark,
        filter,
        apiCalls,
        elapsed,
        finishedAt,
        upkeep,
        files,
        plan);
  }

  public boolean committedChanges() {
    return upkeep != null;
  }

  /** One result for two runs of the object. The later one says how things stand. */
  public SyncResult followedBy(SyncResult later) {
    Outcome last = later.outcome;
    List<String> warnings =
        Stream.concat(outcome.warnings().stream(), last.warnings().stream()).distinct().toList();
    return new SyncResult(
        new Outcome(
            last.name(),
            last.table(),
            last.status(),
            last.code(),
            warnings,
            last.error(),
            last.problems()),
        counts.plus(later.counts),
        later.windowStart,
        later.watermark,
        later.filter,
        apiCalls + later.apiCalls,
        elapsed.plus(later.elapsed),
        later.finishedAt,
        later.upkeep,
        Stream.of(files, later.files)
            .flatMap(Stream::ofNullable)
            .reduce(FileCounts::followedBy)
            .orElse(null),
        later.plan);
  }
}
