package io.sfmirror.plan;

import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.soql.Query;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Plans for a window whose rows take more API calls than one run has. It looks at nothing but its
 * arguments.
 *
 * <p>Say the window starts at 08:00. The run at 10:00 gets through half of its rows, and the run at
 * 11:00 through the rest. A row of the first half may have been edited at 10:30, so that run then
 * catches up from 09:50, the settled time of the first. Only that commit moves the position.
 */
public final class PartialReads {
  private PartialReads() {}

  /** The stored one, if it has read what a window from this start would have. */
  static Optional<PartialRead> covering(@Nullable Watermark start, Facts facts) {
    return Optional.ofNullable(facts.checkpoint().partialRead())
        .filter(read -> read.fingerprint().equals(fingerprint(facts)))
        .filter(
            read ->
                read.windowStart() == null
                    || (start != null && read.windowStart().compareTo(start) <= 0))
        .filter(read -> !facts.org().isInFuture(read.settled()))
        .filter(read -> !hasLostItsRows(read, facts));
  }

  private static boolean hasLostItsRows(PartialRead read, Facts facts) {
    return read.rows() > 0 && facts.table().isEmpty() && facts.wantsMissingRows();
  }

  /**
   * Where a window has to start, to take in that of a stored read which cannot go on. Otherwise the
   * rest of a --full would be forgotten.
   */
  static @Nullable Watermark startIncludingStored(@Nullable Watermark start, Facts facts) {
    PartialRead stored = facts.checkpoint().partialRead();
    if (stored == null || start == null) {
      return start;
    }
    Watermark earlier = stored.windowStart();
    // The watermarkField may have changed since.
    if (earlier != null && earlier.isTime() != start.isTime()) {
      return start;
    }
    Watermark startDate = facts.object().startDate();
    Watermark wanted = startDate == null ? earlier : startDate.laterOf(earlier);
    return wanted == null ? null : wanted.earlierOf(start);
  }

  /** The one that the plan builds on, whether or not it has ended. */
  public static Optional<PartialRead> of(SyncPlan plan) {
    return covering(plan.window().start(), plan.facts());
  }

  private static String fingerprint(Facts facts) {
    ReplicatedObject object = facts.object();
    return CheckpointCodec.fingerprint(
        facts.org().orgId(), object.matching(object.fields()).soqlWithoutScope(), object.scope());
  }

  /** Where the catch-up after a read that has ended starts. Null if it has to read everything. */
  static @Nullable Watermark catchUpFrom(PartialRead read, Facts facts) {
    if (facts.object().changeFields().isSystemStamp()) {
      return Watermark.of(read.settled()).laterOf(read.from());
    }
    // A watermarkField that Salesforce's clock does not set has no settled time.
    Watermark highest = read.highest();
    if (highest == null) {
      return read.from();
    }
    return highest.isTime() ? highest.earlierOf(Watermark.of(read.settled())) : highest;
  }

  /** The plan that goes on with an unfinished read instead, if there is one. */
  public static Optional<SyncPlan> resuming(SyncPlan plan) {
    ReplicatedObject object = plan.object();
    return of(plan)
        .filter(read -> !read.hasEnded())
        .map(
            read -> {
              Query rows = object.since(object.matching(object.fields()), read.from());
              Query wanted =
                  object.settings().deletes().appliesDeletes() ? rows : object.live(rows);
              return plan.withReads(new Read.RestOfWindow(wanted, read), new Read.CatchUp());
            });
  }

  /** The plan's own read of its rows, before any has come. */
  public static PartialRead begunBy(SyncPlan plan) {
    Optional<PartialRead> earlier = of(plan);
    return new PartialRead(
        fingerprint(plan.facts()),
        earlier.isPresent() ? earlier.get().windowStart() : plan.window().start(),
        earlier.map(PartialRead::wasRequested).orElse(plan.request().choosesWindow()),
        plan.window().readFrom(),
        NextPosition.expected(plan).deletesFrom(),
        "",
        0,
        earlier.map(PartialRead::withheld).orElse(0L),
        earlier.map(PartialRead::highest).orElse(null));
  }

  /**
   * The rows that a read which has ended must have delivered, as they have not changed since it
   * began. Empty if their stamps do not tell.
   */
  public static Optional<Query> unchangedRowsOf(PartialRead read, ReplicatedObject object) {
    FieldDescription stamp = object.changeFields().filter();
    return stamp == null || !object.changeFields().isSystemStamp()
        ? Optional.empty()
        : Optional.of(
            object
                .since(object.liveIds(), read.from())
                .where(stamp.name() + " < " + Watermark.of(read.settled())));
  }

  /**
   * What is pending once a slice of the plan's rows is committed. A reconcile makes up for what
   * only a read in one piece shows: which rows have left {@code where}, and which are absent.
   */
  public static Upkeep pendingAfterSlice(SyncPlan plan) {
    ReplicatedObject object = plan.object();
    Upkeep pending = plan.checkpoint().upkeep();
    boolean needsReconcile =
        !plan.reconcileReasons().isEmpty()
            || plan.window().start() == null
            || object.settings().where() != null
            || !object.changeFields().isSystemStamp();
    return needsReconcile ? pending.plus(UpkeepPlanner.reconcileOf(object)) : pending;
  }
}
