package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Strategy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What each watermark strategy does. The examples have a look-back of 10 minutes. The last run
 * started at 10:00, so all changes stamped before 09:50 have been read: that is its settled time.
 */
public enum WatermarkRule {
  /**
   * The table is a mirror, so its own highest stamp says how far it has come.
   *
   * <p>If that is still 08:00, as the last run left it, the window starts at the settled 09:50. If
   * it is now 06:00, someone has restored a backup, and the window starts at 05:50.
   */
  TARGET_MAX {
    @Override
    @Nullable Watermark start(Facts facts) {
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

    @Override
    @Nullable Watermark watermark(Position position) {
      return position.maxOfLastRun();
    }
  },

  /**
   * Goes by the highest stamp that a run has read. If that was 08:00, the window starts at 07:50,
   * whatever the table holds.
   */
  STORED {
    @Override
    @Nullable Watermark start(Facts facts) {
      Position last = facts.last();
      Watermark highest = last == null ? null : last.highest();
      return highest == null || settled(facts) == null ? null : lookingBackFrom(highest, facts);
    }

    @Override
    @Nullable Watermark watermark(Position position) {
      return position.highest();
    }
  },

  /** The window starts at the settled 09:50, whatever the table holds. */
  LAST_RUN {
    @Override
    @Nullable Watermark start(Facts facts) {
      return settled(facts);
    }
  },

  /**
   * With a window of 3 hours, a run at 15:00 starts at 12:00. What changed from 10:00 to 12:00 is
   * never read.
   */
  WINDOW {
    @Override
    Watermark start(Facts facts) {
      return Watermark.of(facts.org().now().minus(requireNonNull(facts.settings().window())));
    }
  };

  public static WatermarkRule of(Strategy strategy) {
    return switch (strategy) {
      case TARGET_MAX -> TARGET_MAX;
      case STORED -> STORED;
      case LAST_RUN -> LAST_RUN;
      case WINDOW -> WINDOW;
    };
  }

  /** Where the next window has to start. Null means that everything has to be read. */
  abstract @Nullable Watermark start(Facts facts);

  /**
   * Whether the table is taken to hold every row read so far. With the other rules, something else
   * may take rows out of it.
   */
  public boolean usesTableMax() {
    return this == TARGET_MAX;
  }

  boolean hasFixedLength() {
    return this == WINDOW;
  }

  @Nullable Watermark watermark(Position position) {
    return Watermark.of(position.runStart());
  }

  /** The watermark that users see in results and in status. */
  public static @Nullable Watermark shownFor(Position position) {
    return position.scope().watermarkField() == null
        ? null
        : of(position.scope().watermark()).watermark(position);
  }

  /** Whether rows that the table lacks are meant to be in it. */
  public static boolean wantsEveryRow(ObjectSettings settings) {
    return of(settings.watermark()).usesTableMax() || settings.reconcile() != null;
  }

  /** Whether a mirror is not, or not provably, as the last run left it. */
  boolean tableChangedExternally(Facts facts) {
    Position last = facts.last();
    return usesTableMax()
        && (last == null
            || !facts.object().hasSameWindowField(last)
            || of(last.scope().watermark()) != this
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
