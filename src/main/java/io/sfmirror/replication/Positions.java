package io.sfmirror.replication;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.TargetTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out where a run leaves off. */
final class Positions {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private Positions() {}

  /** The position once the plan is carried out, before the table's maxima are known. */
  static Checkpoint.Position after(Plan plan, Run run, boolean compared) {
    Instant now = run.now();
    Instant covered = requireNonNullElse(run.covered(), assumedCovered(plan.last(), now));
    Instant settled =
        Collections.min(List.of(now.minus(plan.mapping().settings().lookback()), covered));
    Checkpoint.Position last = plan.last();

    boolean allRead = plan.start() == null || (plan.emptyTable() && plan.covers());
    // latestDateCovered always trails by the seconds of the minute; more means an open transaction.
    Instant seen =
        covered.plus(MINUTE).isBefore(now) ? covered : now.truncatedTo(ChronoUnit.SECONDS);
    return new Checkpoint.Position(
        plan.mapping().scope(),
        null,
        last != null && Plan.sameField(plan.mapping(), last) ? last.highest() : null,
        plan.covers() ? Watermark.of(settled) : plan.due(),
        settled,
        now,
        plan.covers() || last == null ? seen : last.seenUntil(),
        compared || (plan.emptyTable() && plan.covers() && (last == null || plan.readsAll()))
            ? now
            : last == null ? null : last.reconciledAt(),
        allRead || plan.refresh() ? now : last == null ? null : last.refreshedAt(),
        Instant.now());
  }

  /**
   * When Salesforce does not say which transactions have ended, none is taken to have, for up to a
   * day.
   */
  private static Instant assumedCovered(Checkpoint.@Nullable Position last, Instant now) {
    Instant dayAgo = now.minus(Duration.ofDays(1));
    return last == null || last.deletesFrom().isBefore(dayAgo) ? dayAgo : last.deletesFrom();
  }

  /** Completes it inside the transaction, from the table as the run leaves it. */
  static Checkpoint.Position withMaxima(
      Checkpoint.Position position, Plan plan, TargetTable table, @Nullable Watermark processed) {
    Tracking tracking = plan.mapping().tracking();
    Watermark highest =
        processed != null && plan.covers()
            ? processed.laterOf(position.highest())
            : position.highest();
    Watermark tableMax = tracking.watermark() == null ? null : table.max(tracking.watermark());
    return new Checkpoint.Position(
        position.scope(),
        tableMax,
        highest,
        // A counter has no clock; all that is known is how far it has been read.
        tracking.isCounter() ? (highest != null ? highest : tableMax) : position.settled(),
        position.deletesFrom(),
        position.runStart(),
        position.seenUntil(),
        position.reconciledAt(),
        position.refreshedAt(),
        Instant.now());
  }

  /** The watermark that users see. */
  static @Nullable Watermark shown(Checkpoint.Position position) {
    if (position.scope().watermarkField() == null) {
      return null;
    }
    return switch (position.scope().watermark()) {
      case TARGET_MAX -> position.tableMax();
      case STORED -> position.highest();
      case LAST_RUN, WINDOW -> Watermark.of(position.runStart());
    };
  }
}
