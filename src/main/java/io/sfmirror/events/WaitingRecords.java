package io.sfmirror.events;

import io.sfmirror.events.pubsub.ChangeNotice;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One object's records that events have named and that wait to be read, and when their turn comes.
 * It reads no clock and takes no lock.
 *
 * <p>The first notice after a quiet spell is read at once. Later ones wait until the interval has
 * passed since that read. A record that the read did not show goes with them, or, if there are
 * none, is asked for again a little sooner, once in each interval.
 */
final class WaitingRecords {
  /** Five API calls' worth. Beyond that a poll is as cheap, and needs no memory. */
  static final int MOST_RECORDS = 10_000;

  // Changes have been seen to reach queries up to 3 seconds late.
  private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(3);
  // A record can be hidden from the user, so the asking has to end. A poll brings any later one.
  private static final Duration ASK_FOR = Duration.ofSeconds(10);

  /**
   * @param firstCommit of the earliest change that is not in the table yet, by Salesforce's clock
   * @param arrivedAt when the latest notice came
   */
  record Entry(ChangeNotice notice, Instant firstCommit, Instant arrivedAt) {
    private Entry and(Entry other) {
      return new Entry(
          notice.and(other.notice),
          Collections.min(List.of(firstCommit, other.firstCommit)),
          Collections.max(List.of(arrivedAt, other.arrivedAt)));
    }
  }

  private final Duration interval;
  private final Map<String, Entry> byId = new HashMap<>();
  private boolean hasNewNotices;
  private Instant intervalEndsAt = Instant.MIN;
  private Instant lastReadAt = Instant.MIN;
  private boolean hasReadEarly;

  WaitingRecords(Duration interval) {
    this.interval = interval;
  }

  /** False if there are now too many records. They are then all forgotten. */
  boolean add(List<ChangeNotice> notices, Instant now) {
    hasNewNotices |= !notices.isEmpty();
    return keep(
        notices.stream().map(notice -> new Entry(notice, notice.committedAt(), now)).toList());
  }

  /** For records that could not be read at all. False as for {@link #add}. */
  boolean keep(List<Entry> entries) {
    entries.forEach(entry -> byId.merge(entry.notice.id(), entry, Entry::and));
    if (byId.size() <= MOST_RECORDS) {
      return true;
    }
    clear();
    return false;
  }

  /** For records that the last read did not show. False as for {@link #add}. */
  boolean askAgain(List<Entry> entries) {
    return keep(
        entries.stream()
            .filter(entry -> entry.arrivedAt.plus(ASK_FOR).isAfter(lastReadAt))
            .toList());
  }

  /** Empty if no record is waiting. */
  Optional<Instant> nextReadAt() {
    if (byId.isEmpty()) {
      return Optional.empty();
    }
    if (hasNewNotices) {
      return Optional.of(intervalEndsAt);
    }
    Instant soon = lastReadAt.plus(ASK_AGAIN_AFTER);
    return Optional.of(hasReadEarly ? Collections.max(List.of(soon, intervalEndsAt)) : soon);
  }

  /** All the records, for a read that begins now. */
  List<Entry> take(Instant now) {
    hasReadEarly = now.isBefore(intervalEndsAt);
    if (!hasReadEarly) {
      intervalEndsAt = now.plus(interval);
    }
    lastReadAt = now;
    List<Entry> all = List.copyOf(byId.values());
    clear();
    return all;
  }

  void clear() {
    byId.clear();
    hasNewNotices = false;
  }
}
