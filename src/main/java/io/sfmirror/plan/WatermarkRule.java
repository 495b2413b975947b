package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Strategy;
import io.sfmirror.objects.ReplicatedObject;
import java.time.Instant;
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
    @Nullable Watermark start(Marks marks) {
      Watermark settled = marks.settled();
      boolean trusted = !tableChangedExternally(marks);
      // A row that an event has brought does not show that the rows before it have come.
      Watermark tableMax =
          trusted && marks.tableMax() != null
              ? requireNonNull(marks.last()).maxOfLastRun()
              : marks.tableMax();
      if (tableMax == null || (trusted && settled == null)) {
        return null;
      }
      return trusted && marks.object().changeFields().isSystemStamp()
          ? settled
          : marks.lookingBackFrom(tableMax);
    }

    @Override
    public boolean usesTableMax() {
      return true;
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
    @Nullable Watermark start(Marks marks) {
      Watermark highest = marks.last() == null ? null : marks.last().highest();
      return highest == null || marks.settled() == null ? null : marks.lookingBackFrom(highest);
    }

    @Override
    @Nullable Watermark watermark(Position position) {
      return position.highest();
    }
  },

  /** The window starts at the settled 09:50, whatever the table holds. */
  LAST_RUN {
    @Override
    @Nullable Watermark start(Marks marks) {
      return marks.settled();
    }
  },

  /**
   * With a window of 3 hours, a run at 15:00 starts at 12:00. What changed from 10:00 to 12:00 is
   * never read.
   */
  WINDOW {
    @Override
    Watermark start(Marks marks) {
      return Watermark.of(marks.now().minus(requireNonNull(marks.object().settings().window())));
    }

    @Override
    boolean hasFixedLength() {
      return true;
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
  abstract @Nullable Watermark start(Marks marks);

  /**
   * Whether the table is taken to hold every row read so far. With the other rules, something else
   * may take rows out of it.
   */
  public boolean usesTableMax() {
    return false;
  }

  boolean hasFixedLength() {
    return false;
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
  boolean tableChangedExternally(Marks marks) {
    Position last = marks.last();
    return usesTableMax()
        && (last == null
            || !marks.object().hasSameWindowField(last)
            || of(last.scope().watermark()) != this
            || !Objects.equals(marks.tableMax(), last.tableMax()));
  }

  /**
   * What a rule can go by.
   *
   * @param tableMax the table's highest watermark now
   * @param last where the last successful run left off
   */
  record Marks(
      ReplicatedObject object, @Nullable Watermark tableMax, @Nullable Position last, Instant now) {
    /**
     * A look-back that has been lengthened counts at once: raised to 1 hour, it moves the settled
     * 09:50 to 09:00.
     */
    @Nullable Watermark settled() {
      if (last == null || last.settled() == null || !object.hasSameWindowField(last)) {
        return null;
      }
      Watermark lookedBack = Watermark.of(last.runStart().minus(object.settings().lookback()));
      return last.settled().isTime() ? last.settled().earlierOf(lookedBack) : last.settled();
    }

    /**
     * One look-back before the watermark, but never after the settled time. A stamp in the future
     * counts as now.
     */
    Watermark lookingBackFrom(Watermark watermark) {
      Watermark past = watermark.isTime() ? watermark.earlierOf(Watermark.of(now)) : watermark;
      return past.minus(object.settings().lookback()).earlierOf(settled());
    }
  }
}
