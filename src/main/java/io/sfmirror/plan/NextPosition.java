package io.sfmirror.plan;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Sections;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Strategy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out where a run leaves off. */
public final class NextPosition {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration DAY = Duration.ofDays(1);

  private NextPosition() {}

  /**
   * The position once the plan is carried out.
   *
   * <p>A resumed load keeps the times of its first attempt. If it began at 10:00 and went on at
   * 15:00, a row that was loaded at 10:01 and edited at 12:00 is still ahead of the settled time.
   *
   * @param highestRead the highest watermark among the rows that the run read
   * @param tableMax the highest watermark in the table, with those rows in it
   */
  public static Position after(
      SyncPlan plan,
      @Nullable Watermark highestRead,
      @Nullable Watermark tableMax,
      boolean foundChanges,
      Instant syncedAt) {
    Position expected =
        plan.find(Read.DirectLoad.class)
            .map(load -> load.from().position())
            .orElseGet(() -> expected(plan));
    Watermark highestOfWindow =
        PartialReads.of(plan)
            .map(earlier -> earlier.withHighest(highestRead).highest())
            .orElse(highestRead);
    Watermark highest =
        highestOfWindow != null && plan.window().skipsNothing()
            ? highestOfWindow.laterOf(expected.highest())
            : expected.highest();
    if (isDoneWithSlices(plan)) {
      highest = Watermark.of(expected.runStart()).laterOf(highest);
    }
    // A counter (a number as watermarkField) has no times to settle. It is settled as far as it
    // has been read.
    Watermark settled =
        !plan.object().changeFields().isCounter()
            ? expected.settled()
            : highest != null ? highest : tableMax;
    return new Position(
        expected.scope(),
        tableMax,
        highest,
        settled,
        expected.deletesFrom(),
        expected.runStart(),
        expected.seenUntil(),
        expected.reconciledAt(),
        expected.refreshedAt(),
        syncedAt,
        expected.localStart(),
        foundChanges ? expected.runStart() : expected.quietSince(),
        expected.sections(),
        /* betweenRuns= */ null);
  }

  /**
   * The part of the position that is known before any row is read.
   *
   * <p>A run at 10:00 with a look-back of 10 minutes settles 09:50. If a transaction has been open
   * since 09:20, it settles only 09:20, as that transaction may still commit rows with that stamp.
   */
  static Position expected(SyncPlan plan) {
    Facts facts = plan.facts();
    Window window = plan.window();
    Position last = facts.last();
    Instant now = facts.org().now();
    Instant covered = latestDateCovered(plan);
    Instant settled = Collections.min(List.of(now.minus(facts.settings().lookback()), covered));
    // Salesforce rounds latestDateCovered down to the minute. Only a longer way back means an open
    // transaction.
    Instant seen =
        covered.plus(MINUTE).isBefore(now) ? covered : now.truncatedTo(ChronoUnit.SECONDS);

    boolean tableIsAllNew = facts.table().isEmpty() && window.skipsNothing();
    boolean idsAreCurrent =
        plan.find(Read.Reconcile.class).isPresent()
            || (tableIsAllNew && (last == null || window.coversEveryRowOf(facts.object())));
    boolean formulasAreCurrent =
        window.start() == null
            || tableIsAllNew
            || (facts.refreshesFormulas()
                && (facts.table().isEmpty() || facts.object().refreshedFields().isEmpty()));
    Instant lastReconcile = last == null ? null : last.reconciledAt();
    Instant lastRefresh = last == null ? null : last.refreshedAt();
    return new Position(
        facts.object().scope(),
        /* tableMax= */ null,
        last != null && facts.object().hasSameWindowField(last) ? last.highest() : null,
        window.skipsNothing() ? Watermark.of(settled) : window.needed(),
        /* deletesFrom= */ settled,
        /* runStart= */ now,
        window.skipsNothing() || last == null ? seen : last.seenUntil(),
        idsAreCurrent ? now : lastReconcile,
        formulasAreCurrent ? now : lastRefresh,
        /* syncedAt= */ now,
        facts.org().localNow(),
        quietSince(facts),
        sectionsAfter(plan, settled),
        /* betweenRuns= */ null);
  }

  /**
   * With {@code watermark: stored}, each window reaches back from the highest stamp. After slices
   * that would be the same mass edit again, for which no run has the calls, so the run's start
   * stands in for it.
   */
  private static boolean isDoneWithSlices(SyncPlan plan) {
    return plan.object().settings().watermark() == Strategy.STORED
        && plan.object().changeFields().isSystemStamp()
        && plan.window().skipsNothing()
        && PartialReads.of(plan).isPresent();
  }

  private static Sections sectionsAfter(SyncPlan plan, Instant settled) {
    Sections sections = Sections.NONE;
    for (PlanRule rule : plan.facts().rules()) {
      sections = rule.positionAfter(plan, settled).map(sections::with).orElse(sections);
    }
    return sections;
  }

  private static Instant quietSince(Facts facts) {
    Position last = facts.last();
    return last == null || last.quietSince() == null || facts.clockWentBack()
        ? facts.org().now()
        : last.quietSince();
  }

  /**
   * If Salesforce does not say which transactions have ended, assume that none has since the last
   * run, for up to a day. A short read holds the settled time back in the same way, so that the
   * missing row can still arrive, unless upkeep is going to look for it.
   */
  private static Instant latestDateCovered(SyncPlan plan) {
    Facts facts = plan.facts();
    Position last = facts.last();
    Instant dayAgo = facts.org().now().minus(DAY);
    Instant held =
        last == null || last.deletesFrom().isBefore(dayAgo) ? dayAgo : last.deletesFrom();
    Instant covered = requireNonNullElse(facts.org().latestDateCovered(), held);
    return plan.had(SyncPlan.Shortfall.SHORT_READ) && !plan.leavesSearchToUpkeep()
        ? Collections.min(List.of(covered, held))
        : covered;
  }
}
