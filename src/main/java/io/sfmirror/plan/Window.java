package io.sfmirror.plan;

import io.sfmirror.checkpoint.PartialRead;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Strategy;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a run reads: those stamped at the start or later. A window has no end.
 *
 * @param start null reads everything
 * @param needed where it would have to start for no change to be skipped; only --since starts it
 *     later
 * @param readFrom where its queries start. That is the start, unless earlier runs have read the
 *     window's rows in slices.
 */
public record Window(
    @Nullable Watermark start,
    @Nullable Watermark needed,
    @Nullable Watermark readFrom,
    String reason) {
  private Window(@Nullable Watermark start, @Nullable Watermark needed, String reason) {
    this(start, needed, start, reason);
  }

  static Window of(Facts facts) {
    Window asked = askedFor(facts);
    Optional<PartialRead> earlier = PartialReads.covering(asked.start, facts);
    Watermark wider = PartialReads.startIncludingStored(asked.start, facts);
    if (earlier.isEmpty() && !Objects.equals(wider, asked.start)) {
      return new Window(wider, asked.needed, "an earlier run's slices are read again");
    }
    return earlier
        .filter(PartialRead::hasEnded)
        .map(read -> PartialReads.catchUpFrom(read, facts))
        .map(asked::caughtUpFrom)
        .orElse(asked);
  }

  private Window caughtUpFrom(Watermark from) {
    String why = "earlier runs have read the rows before this in slices";
    // Without a start, the plan would take every row that does not come now for deleted.
    return start == null ? new Window(from, from, why) : new Window(start, needed, from, why);
  }

  private static Window askedFor(Facts facts) {
    ReplicatedObject object = facts.object();
    if (object.changeFields().watermark() == null) {
      return new Window(null, null, "the object has no change stamp to filter on");
    }
    Window usual = usual(facts);
    Instant since = facts.request().since();
    if (facts.request().has(Flag.FULL)) {
      return new Window(null, usual.needed, "a full read was asked for");
    }
    if (since != null && object.changeFields().isCounter()) {
      throw Failure.usage(
          object.name() + " is followed by a counter, to which --since does not apply.",
          "Use --full, or leave it out with --objects.");
    }
    return since == null
        ? usual
        : new Window(Watermark.of(since), usual.needed, "--since was given");
  }

  private static Window usual(Facts facts) {
    Watermark startDate = facts.object().startDate();
    boolean reconciles =
        facts.reconcileIsDue()
            || facts.request().has(Flag.RECONCILE)
            || facts.checkpoint().upkeep().has(Kind.RECONCILE);
    // An empty table lacks every row, so comparing its Ids would only lead to reading everything.
    if (facts.table().isEmpty()
        && facts.last() != null
        && facts.wantsMissingRows()
        && (reconciles || facts.filterMayHaveWidened())) {
      return new Window(startDate, startDate, "the table is empty, and is meant to hold every row");
    }
    Watermark start = WatermarkRule.start(facts);
    if (startDate != null && startDate.laterOf(start).equals(startDate)) {
      return new Window(startDate, startDate, "startDate leaves out older rows");
    }
    return new Window(
        start,
        start,
        start == null
            ? "the table has no watermark to go on from"
            : reasonFor(facts.settings().watermark()));
  }

  private static String reasonFor(Strategy strategy) {
    return switch (strategy) {
      case TARGET_MAX, STORED -> "earlier runs have read the changes before this window";
      case LAST_RUN -> "the window reaches back to the last run";
      case WINDOW -> "the config gives the window a fixed length";
    };
  }

  /**
   * Whether no change is left out. Only then may the settled time advance.
   *
   * <p>Say Monday is settled, and someone runs {@code --since Wednesday}. If that run advanced the
   * settled time, no run would ever read Tuesday.
   */
  boolean skipsNothing() {
    return start == null || (needed != null && start.compareTo(needed) <= 0);
  }

  /**
   * Whether it takes in every row that the object's settings ask for, and not only the changed
   * ones.
   */
  boolean coversEveryRowOf(ReplicatedObject object) {
    return start == null || start.equals(object.startDate());
  }
}
