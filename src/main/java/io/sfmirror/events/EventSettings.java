package io.sfmirror.events;

import io.sfmirror.config.Key;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.Keys;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Section;
import io.sfmirror.config.Times;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an object that has {@code events: true}.
 *
 * @param interval the least time between two reads for change events
 */
public record EventSettings(Duration interval) {
  private static final Keys KEYS = new Keys().listedBefore("startDate");
  private static final Key<Boolean> EVENTS = KEYS.flag("events", false);
  private static final Key<Duration> INTERVAL =
      KEYS.parsed("eventInterval", Times::positiveDuration, Duration.ofSeconds(10));

  public static final KeyGroup<EventSettings> GROUP =
      KeyGroup.inEachObject(EventSettings.class, KEYS, (section, context) -> read(section));

  private static @Nullable EventSettings read(Section section) {
    EventSettings events = new EventSettings(section.get(INTERVAL));
    section.requireSwitch(EVENTS, INTERVAL);
    return section.get(EVENTS) ? events : null;
  }

  static boolean areFollowed(ObjectSettings settings) {
    return settings.enabled() && settings.groups().find(GROUP) != null;
  }
}
