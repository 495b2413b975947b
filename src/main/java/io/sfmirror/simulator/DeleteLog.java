package io.sfmirror.simulator;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What getDeleted knows about one object. */
final class DeleteLog {
  private static final Duration KEPT = Duration.ofDays(15);

  private static final int MOST_IDS = 600_000;

  record Entry(String id, Instant time) {}

  record Answer(List<Entry> entries, Instant earliestDateAvailable, Instant latestDateCovered) {}

  private final List<Entry> entries = new ArrayList<>();
  private Instant lastPurged = Instant.parse("2020-01-01T00:00:00Z");

  void add(String id, Instant time) {
    entries.add(new Entry(id, time));
  }

  void purgeUpTo(Instant time) {
    for (Entry entry : entries) {
      if (!entry.time.isAfter(time) && entry.time.isAfter(lastPurged)) {
        lastPurged = entry.time;
      }
    }
    entries.removeIf(entry -> !entry.time.isAfter(time));
  }

  Answer read(Instant start, Instant end, Instant now) {
    Instant from = start.truncatedTo(ChronoUnit.MINUTES);
    Instant to = end.truncatedTo(ChronoUnit.MINUTES);

    purgeUpTo(now.minus(KEPT));
    List<Entry> found =
        entries.stream()
            .filter(entry -> !entry.time.isBefore(from) && !entry.time.isAfter(to))
            .toList();
    if (found.size() > MOST_IDS) {
      throw new Refusal("EXCEEDED_ID_LIMIT", "Too many deleted records in the requested period");
    }
    // That open transactions hold latestDateCovered back is documented for getUpdated alone.
    return new Answer(
        found, lastPurged, Collections.min(List.of(to, now.truncatedTo(ChronoUnit.MINUTES))));
  }
}
