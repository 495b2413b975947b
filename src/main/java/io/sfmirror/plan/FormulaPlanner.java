package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.FormulaMarks;
import io.sfmirror.checkpoint.Upkeep.Task;
import io.sfmirror.objects.Parent;
import io.sfmirror.objects.ReplicatedObject;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides how formulas keep up with their inputs between two periodic refreshes. It looks at
 * nothing but its arguments.
 */
public final class FormulaPlanner {
  // A user who owns most rows may get a new stamp every few minutes, with no value changing.
  private static final Duration BETWEEN_MASS_REFRESHES = Duration.ofHours(1);

  private FormulaPlanner() {}

  /** Empty if the formulas read no parent, or the run reads all of the table's rows anyway. */
  static Optional<Read> readOfParents(Facts facts, Window window) {
    Position last = facts.last();
    return last == null
            || window.start() == null
            || facts.table().isEmpty()
            || Parent.allOf(facts.object()).isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Read.ChangedParents(
                parentsFrom(last), facts.lastStartOf(Task.FORMULA_REFRESH), mayRefreshAll(facts)));
  }

  private static boolean mayRefreshAll(Facts facts) {
    Instant last = massRefreshAt(facts);
    return last == null || !last.plus(BETWEEN_MASS_REFRESHES).isAfter(facts.org().now());
  }

  private static @Nullable Instant massRefreshAt(Facts facts) {
    FormulaMarks marks = marksOf(facts.last());
    return marks == null ? null : marks.massRefreshAt();
  }

  private static Instant parentsFrom(Position last) {
    return last.formulas() == null ? last.deletesFrom() : last.formulas().parentsFrom();
  }

  /** An edit to a formula also changes those that use it, in this object or in its children. */
  static boolean formulasWereEdited(Facts facts) {
    FormulaMarks before = marksOf(facts.last());
    String hash = facts.object().formulaInputs().hash();
    return before != null && hash != null && !hash.equals(before.hash());
  }

  /** Whether TODAY() has changed since the last refresh began. */
  static boolean midnightHasPassed(Facts facts) {
    ZoneId zone = userZone(facts);
    Instant refreshed = facts.lastStartOf(Task.FORMULA_REFRESH);
    return zone != null && refreshed != null && isLaterDay(facts.org().now(), refreshed, zone);
  }

  /** The checkpoint keeps the zone, so it costs a call only in the first run of each day. */
  public static boolean needsUserZone(
      ReplicatedObject object, @Nullable Position last, Instant now) {
    FormulaMarks marks = marksOf(last);
    ZoneId known = marks == null ? null : marks.userZone();
    return object.formulaInputs().readsToday()
        && (last == null || known == null || isLaterDay(now, last.runStart(), known));
  }

  private static boolean isLaterDay(Instant time, Instant than, ZoneId zone) {
    return LocalDate.ofInstant(time, zone).isAfter(LocalDate.ofInstant(than, zone));
  }

  private static @Nullable ZoneId userZone(Facts facts) {
    if (!facts.object().formulaInputs().readsToday()) {
      return null;
    }
    FormulaMarks before = marksOf(facts.last());
    return facts.org().userZone() != null || before == null
        ? facts.org().userZone()
        : before.userZone();
  }

  private static @Nullable FormulaMarks marksOf(@Nullable Position position) {
    return position == null ? null : position.formulas();
  }

  /** Parents commit late like any row, so they share the run's settled time. */
  static @Nullable FormulaMarks marksAfter(SyncPlan plan, Instant settled) {
    String hash = plan.facts().object().formulaInputs().hash();
    Instant parentsFrom =
        plan.find(Read.ChangedParents.class)
            .filter(read -> plan.had(SyncPlan.Setback.PARENTS_UNREAD))
            .map(Read.ChangedParents::since)
            .orElse(settled);
    Instant massRefreshAt =
        plan.had(SyncPlan.Setback.TOO_MANY_CHILDREN)
            ? plan.facts().org().now()
            : massRefreshAt(plan.facts());
    return hash == null
        ? null
        : new FormulaMarks(parentsFrom, hash, userZone(plan.facts()), massRefreshAt);
  }
}
