package io.sfmirror.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.DeleteContext;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row is a {@link Situation}, and what the planner makes of it. */
class PlannerTest {
  @TempDir Path folder;

  private SyncPlan plan(String situation) {
    return new Situation(situation, folder).plan();
  }

  private static String reads(SyncPlan plan) {
    String reads =
        plan.reads().stream()
            .filter(read -> !(read instanceof Read.RetryRejects))
            .map(
                read ->
                    read.name()
                        + (read instanceof Read.Reconcile reconcile
                            ? " " + reconcile.reasons()
                            : ""))
            .collect(joining(", "));
    Upkeep owed = UpkeepPlanner.pendingAfter(plan);
    return reads
        + (owed.isPending() ? "; then " + String.join(", ", owed.pendingNames()) : "")
        + (owed.isPending() && !plan.reconcileReasons().isEmpty()
            ? " " + plan.reconcileReasons()
            : "");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          watermark: target-max                           | 09:50
          table max 06:00                                 | 05:50
          clock was ahead by 4m                           | 09:50
          clock was ahead by 2h                           | 2026-03-03T10:50:00Z
          clock was ahead by 3d                           | 2026-03-01T09:50:00Z
          table max 10:30                                 | 09:50
          empty                                           | -
          first run, empty                                | -
          first run                                       | 08:50
          now lookback: 1h                                | 09:00
          watermark: stored                               | 08:50
          watermark: stored, empty                        | 08:50
          watermark: stored, empty, first run             | -
          watermark: last-run                             | 09:50
          watermark: last-run, empty                      | 09:50
          watermark: last-run, empty, now where: Id != null | -
          watermark: last-run, empty, reconcile: 24h, a day since upkeep | -
          watermark: window, window: 3h                   | 08:00
          watermark: window, window: 3h, empty, now where: Id != null | 08:00
          was watermark: last-run                         | 08:50
          startDate: '2026-03-04T10:30:00Z'               | 10:30
          startDate: '2026-03-04T07:00:00Z', empty        | 07:00
          watermarkField: Serial__c                       | 41
          watermark: stored, now watermarkField: Serial__c | -
          no stamp                                        | -
          --since 07:00                                   | 07:00
          --full                                          | -
          another org                                     | -
          """)
  void theWindowStarts(String situation, String start) {
    assertThat(Situation.show(plan(situation).window().start())).isEqualTo(start);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          deletes: remove                    | changed rows, delete log
          deletes: flag                      | changed rows, delete log
          deletes: ignore                    | changed rows
          no delete log                      | changed rows
          first run, empty                   | all rows
          watermark: stored, empty           | changed rows
          where: Id != null                  | changed Ids, changed rows, delete log
          where: Id != null, deletes: ignore | changed rows
          named Ids                          | changed rows, named rows, delete log
          a day since upkeep                 | changed rows, delete log; then reconcile [DUE]
          a day since upkeep, reconcile: off | changed rows, delete log
          a day since upkeep, formula        | changed rows, delete log; then reconcile, formula refresh [DUE]
          formula                            | changed rows, delete log
          formula, --refresh-formulas        | changed rows, delete log; then formula refresh
          formula, new field, --full         | all rows, reconcile [EVERYTHING_READ]
          new field                          | changed rows, delete log; then reconcile, back-fill [BACKFILL]
          new field, reconcile: off          | changed rows, delete log; then back-fill
          new stamp, reconcile: off          | changed rows, delete log; then reconcile, back-fill [TABLE_CHANGED_EXTERNALLY, STAMP_UNFILLED]
          table max 06:00                    | changed rows, delete log; then reconcile [TABLE_CHANGED_EXTERNALLY]
          table max 06:00, watermark: stored | changed rows, delete log
          first run, reconcile: off          | changed rows; then reconcile [TABLE_CHANGED_EXTERNALLY]
          now where: Id != null              | changed Ids, changed rows, delete log; then reconcile [SCOPE_CHANGED]
          now deletes: flag                  | changed rows, delete log; then reconcile [SCOPE_CHANGED]
          now deletes: ignore                | changed rows
          was startDate: 2026-01-01          | changed rows, delete log; then reconcile [SCOPE_CHANGED]
          clock was ahead by 2h              | changed rows, delete log; then reconcile [CLOCK_WENT_BACK]
          no stamp                           | all rows, reconcile [EVERYTHING_READ]
          another org                        | all rows, reconcile [EVERYTHING_READ]
          """)
  void theReads(String situation, String reads) {
    assertThat(reads(plan(situation))).isEqualTo(reads);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"deletes: remove, true", "empty, false", "--full, false"})
  void rejectsAreAskedForUnlessEverythingIsRead(String situation, boolean asked) {
    assertThat(plan(situation).find(Read.RetryRejects.class).isPresent()).isEqualTo(asked);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          deletes: remove        | true
          deletes: remove, empty | false
          deletes: remove, --full | false
          deletes: flag, empty   | true
          deletes: flag, --full  | true
          deletes: ignore        | false
          """)
  void theRecycleBinIsRead(String situation, boolean read) {
    assertThat(plan(situation).rowsQuery().soql().contains("IsDeleted = false")).isNotEqualTo(read);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          deletes: remove | changed rows, delete log; then reconcile [GAP_IN_DELETE_LOG]
          new field       | changed rows, delete log; then reconcile, back-fill [GAP_IN_DELETE_LOG, BACKFILL]
          """)
  void aGapInTheDeleteLogAddsAReconcile(String situation, String reads) {
    assertThat(reads(Planner.withGapInDeleteLog(plan(situation)))).isEqualTo(reads);
  }

  @ParameterizedTest(name = "{0}, {1} rows")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          first run, empty                  | 10000 | direct load
          first run, empty                  | 9999  | all rows
          first run, empty, --since 07:00   | 10000 | changed rows
          empty                             | 10000 | direct load
          empty, watermark: stored          | 10000 | changed rows
          --full                            | 10000 | all rows, reconcile [EVERYTHING_READ]
          interrupted load                  | 1     | direct load, catch-up
          interrupted load, reconcile: off, rows lost | 10000 | all rows, reconcile [EVERYTHING_READ, LOAD_ABANDONED]
          interrupted load, reconcile: off, new field | 10000 | all rows, reconcile [EVERYTHING_READ, LOAD_ABANDONED]
          interrupted load, reconcile: off, now deletes: ignore | 10000 | all rows, reconcile [EVERYTHING_READ, LOAD_ABANDONED]
          """)
  void aLoadGoesDirectOrResumesOnlyWhenThatIsSafe(String situation, long rows, String reads) {
    SyncPlan staged = plan(situation).counted(rows);
    assertThat(reads(Planner.asDirectLoad(staged).orElse(staged))).isEqualTo(reads);
  }

  /** The run reads rows stamped up to 10:45. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # situation                    | settled | highest | deletes from | reconciled | refreshed
          deletes: remove                | 10:50 | 10:45 | 10:50 | 10:00 | 10:00
          transaction open since 10:20   | 10:20 | 10:45 | 10:20 | 10:00 | 10:00
          transactions unknown           | 09:50 | 10:45 | 09:50 | 10:00 | 10:00
          --since 07:00                  | 10:50 | 10:45 | 10:50 | 10:00 | 10:00
          --since 10:30                  | 09:50 | 09:00 | 10:50 | 10:00 | 10:00
          --since 10:30, empty, first run | -    | -     | 10:50 | -     | 11:00
          --full                         | 10:50 | 10:45 | 10:50 | 11:00 | 11:00
          a day since upkeep, empty      | 10:50 | 10:45 | 10:50 | 11:00 | 11:00
          a day since upkeep, formula    | 10:50 | 10:45 | 10:50 | 2026-03-03T11:00:00Z | 2026-03-03T11:00:00Z
          empty, watermark: stored       | 10:50 | 10:45 | 10:50 | 10:00 | 11:00
          interrupted load               | 09:50 | 10:45 | 09:50 | 10:00 | 10:00
          """)
  void whereTheRunLeavesOff(
      String situation,
      String settled,
      String highest,
      String deletesFrom,
      String reconciled,
      String refreshed) {
    SyncPlan staged = plan(situation).counted(1);
    Watermark read = Watermark.of(Situation.at("10:45"));
    Checkpoint.Position next =
        NextPosition.after(
            Planner.asDirectLoad(staged).orElse(staged), read, read, true, Instant.EPOCH);

    assertThat(
            Stream.of(
                    next.settled(),
                    next.highest(),
                    next.deletesFrom(),
                    next.reconciledAt(),
                    next.refreshedAt())
                .map(Situation::show))
        .containsExactly(settled, highest, deletesFrom, reconciled, refreshed);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          watermark: window, window: 30m | 2026-03-04T10:00:00Z
          watermark: window, window: 1h  |
          --since 10:30                  |
          """)
  void aFixedWindowCanLeaveAGap(String situation, Instant since) {
    assertThat(plan(situation).gapSince()).isEqualTo(Optional.ofNullable(since));
  }

  @ParameterizedTest(name = "waiting {0}, under way {1}, absent {2}, failed {3}")
  @CsvSource({
    "true, false, 0, false, true",
    "false, true, 5, false, true",
    "true, false, 5, false, false",
    "true, false, 5, true, true",
    "false, false, 5, true, false"
  })
  void absentRowsGoBeforeANewPassUnlessTheyHaveFailed(
      boolean waiting, boolean underWay, long absent, boolean failed, boolean passIsNext) {
    Set<Upkeep.Kind> reconcile = Set.of(Upkeep.Kind.RECONCILE);
    Upkeep upkeep =
        new Upkeep(
            waiting ? reconcile : Set.of(),
            underWay ? new Upkeep.Pass(reconcile, Instant.EPOCH, "001", null, 1, 0) : null,
            absent,
            null,
            null);
    assertThat(
            UpkeepPlanner.passComesNext(
                failed
                    ? UpkeepPlanner.afterFailure(
                        upkeep, "No", false, false, Instant.EPOCH, Instant.EPOCH)
                    : upkeep,
                DeleteContext.NONE))
        .isEqualTo(passIsNext);
  }

  @ParameterizedTest(name = "{0} failures, transient {1}")
  @CsvSource({
    "1, false, 1",
    "2, false, 2",
    "5, false, 16",
    "6, false, 24",
    "100, false, 24",
    "1, true, 0",
    "2, true, 1"
  })
  void failedUpkeepWaitsSoManyHours(int failures, boolean isTransient, long hours) {
    Upkeep upkeep = Upkeep.NONE;
    for (int i = 0; i < failures; i++) {
      upkeep =
          UpkeepPlanner.afterFailure(
              upkeep, "No", isTransient, false, Instant.EPOCH, Instant.EPOCH);
    }
    assertThat(Duration.between(Instant.EPOCH, upkeep.failure().retryAt())).hasHours(hours);
  }

  @Test
  void sinceIsRefusedForACounter() {
    assertThatThrownBy(() -> plan("watermarkField: Serial__c, --since 07:00"))
        .hasMessageContaining("--since does not apply");
  }
}
