package io.sfmirror.history;

import io.sfmirror.config.Key;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.Keys;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Section;
import io.sfmirror.config.Times;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an object that has {@code history: true}.
 *
 * @param keep how long a version stays after it has ended; null for ever
 * @param ofFormulas whether a change of computed fields alone makes a version
 */
public record HistorySettings(@Nullable Duration keep, boolean ofFormulas) {
  private static final Keys KEYS = new Keys().listedBefore("accept");
  private static final Key<Boolean> HISTORY = KEYS.flag("history", false);
  private static final Key<Duration> KEEP = KEYS.parsed("keepHistory", HistorySettings::timeToKeep);
  private static final Key<Boolean> OF_FORMULAS = KEYS.flag("historyOfFormulas", false);

  public static final KeyGroup<HistorySettings> GROUP =
      KeyGroup.inEachObject(HistorySettings.class, KEYS, (section, context) -> read(section));

  private static @Nullable HistorySettings read(Section section) {
    HistorySettings history = new HistorySettings(section.find(KEEP), section.get(OF_FORMULAS));
    section.requireSwitch(HISTORY, KEEP, OF_FORMULAS);
    return section.get(HISTORY) ? history : null;
  }

  /** 'off' and 0 are refused: some would mean "keep all" by them, and others "keep none". */
  private static @Nullable Duration timeToKeep(String text) {
    try {
      return text.matches("(?i)all|forever") ? null : Times.positiveDuration(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + ", or write all", e);
    }
  }

  /** Null unless the object has {@code history: true}. */
  static @Nullable HistorySettings of(ObjectSettings settings) {
    return settings.groups().find(GROUP);
  }
}
