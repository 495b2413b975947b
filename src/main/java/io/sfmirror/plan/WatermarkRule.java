package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.ObjectSettings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What each watermark strategy does. The examples have a look-back of 10 minutes. The last run
 * started at 10:00, so all changes stamped before 09:50 have been read: that is its settled time.
 */
public final class WatermarkRule {
  private WatermarkRule() {}

  /** Where the next window has to start. Null means that everything has to be read. */
  static @Nullable Watermark start(Facts facts) {
    return switch (facts.settings().watermark()) {
      case TARGET_MAX -> fromTable(facts);
      case STORED -> fromHighestRead(facts);
      // The window starts at the settled 09:50, whatever the table holds.
      case LAST_RUN -> settled(facts);
      // With a window of 3 hours, a run at 15:00 starts at 12:00. What changed from 10:00 to 12:00
      // is never read.
      case WINDOW ->
          Watermark.of(facts.org().now().minus(requireNonNull(facts.settings().window())));
    };
  }

  /**
   * The table is a mirror, so its own highest stamp says how far it has come.
   *
   * <p>If that is still 08:00, as the last run left it, the window starts at the settled 09:50. If
   * it is now 06:00, someone has restored a backup, and the window starts at 05:50.
   */
  private static @Nullable Watermark fromTable(Facts facts) {
    Watermark settled = settled(facts);
    boolean trusted = !tableChangedExternally(facts);
    // A row that an event has brought does not show that the rows before it have come.
    Watermark tableMax =
        trusted && facts.table().max() != null
            ? requireNonNull(facts.last()).maxOfLastRun()
            : facts.table().max();
    if (tableMax == null || (trusted && settled == null)) {
      return null;
    }
    return trusted && facts.object().changeFields().isSystemStamp()
        ? settled
        : lookingBackFrom(tableMax, facts);
  }

  /**
   * Goes by the highest stamp that a run has read. If that was 08:00, the window starts at 07:50,
   * whatever the table holds.
   */
  private static @Nullable Watermark fromHighestRead(Facts facts) {
    Position last = facts.last();
    Watermark highest = last == null ? null : last.highest();
    return highest == null || settled(facts) == null ? null : lookingBackFrom(highest, facts);
  }

  /** The watermark that users see in results and in status. */
  public static @Nullable Watermark shownFor(Position position) {
    if (position.scope().watermarkField() == null) {
      return null;
    }
    return switch (position.scope().watermark()) {
      case TARGET_MAX -> position.maxOfLastRun();
      case STORED -> position.highest();
      case LAST_RUN, WINDOW -> Watermark.of(position.runStart());
    };
  }

  /** Whether rows that the table lacks are meant to be in it. */
  public static boolean wantsEveryRow(ObjectSettings settings) {
    return settings.watermark().usesTableMax() || settings.reconcile() != null;
  }

  /** Whether a mirror is not, or not provably, as the last run left it. */
  static boolean tableChangedExternally(Facts facts) {
    Position last = facts.last();
    return facts.settings().watermark().usesTableMax()
        && (last == null
            || !facts.object().hasSameWindowField(last)
            || !last.scope().watermark().usesTableMax()
            || !Objects.equals(facts.table().max(), last.tableMax()));
  }

  /**
   * A look-back that has been lengthened counts at once: raised to 1 hour, it moves the settled
   * 09:50 to 09:00.
   */
  static @Nullable Watermark settled(Facts facts) {
    Position last = facts.last();
    if (last == null || last.settled() == null || !facts.object().hasSameWindowField(last)) {
      return null;
    }
    Watermark lookedBack = Watermark.of(last.runStart().minus(facts.settings().lookback()));
    return last.settled().isTime() ? last.settled().earlierOf(lookedBack) : last.settled();
  }

  /**
   * One look-back before the watermark, but never after the settled time. A stamp in the future
   * counts as now.
   */
  static Watermark lookingBackFrom(Watermark watermark, Facts facts) {
    Watermark past =
        watermark.isTime() ? watermark.earlierOf(Watermark.of(facts.org().now())) : watermark;
    return past.minus(facts.settings().lookback()).earlierOf(settled(facts));
  }
}
