package io.sfmirror.events;

import io.sfmirror.failure.BackOff;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.rows.ChangeNotice;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one object's events call for: reading some records, or a poll. The stream adds to it without
 * ever waiting, and the object's worker waits on it.
 */
final class Backlog {
  private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);
  // Polls come at once. But if they are needed all the time, only one comes in each interval.
  private static final int POLLS_IN_A_BURST = 3;
  private static final Instant NEVER = Instant.MAX;

  /** What the worker does next. */
  enum Step {
    READ_RECORDS,
    ASK_FOR_POLL
  }

  private enum Poll {
    NOT_NEEDED,
    NEEDED,
    ASKED_FOR,
    BEGUN
  }

  private final String object;
  private final Duration interval;
  private final WaitingRecords records;
  private Poll poll = Poll.NOT_NEEDED;
  // Limits the rate of polls. Each one that is asked for moves this time on by one interval, and
  // the
  // next may come once this time is at most POLLS_IN_A_BURST - 1 intervals ahead.
  private Instant pollsSpacedUntil = now();
  // After a failed read, no other is tried until a poll has succeeded, which is due at this time.
  private @Nullable Instant recoveryPollAt;
  private int failedReads;

  Backlog(String object, Duration interval) {
    this.object = object;
    this.interval = interval;
    this.records = new WaitingRecords(interval);
  }

  /** A clock that is never set back. Only the differences of its times mean anything. */
  private static Instant now() {
    return Instant.EPOCH.plusNanos(System.nanoTime());
  }

  synchronized void add(List<ChangeNotice> notices) {
    afterAdding(records.add(notices, now()));
  }

  private void afterAdding(boolean haveRoom) {
    if (!haveRoom) {
      needPoll("events have named more than " + WaitingRecords.MOST_RECORDS + " records");
    }
    notifyAll();
  }

  /** A poll that has begun already may be too early to see the change, so another follows it. */
  synchronized void needPoll(String why) {
    if (poll == Poll.NOT_NEEDED || poll == Poll.BEGUN) {
      LOG.info("{}: it is due for a poll, as {}", object, why);
      poll = Poll.NEEDED;
      notifyAll();
    }
  }

  /** For every poll of the object, timed or asked for. */
  synchronized void pollBegins() {
    if (poll != Poll.NOT_NEEDED) {
      poll = Poll.BEGUN;
    }
  }

  synchronized void pollSucceeded() {
    recoveryPollAt = null;
    if (poll == Poll.BEGUN) {
      poll = Poll.NOT_NEEDED;
    }
    notifyAll();
  }

  /** No record is read until a poll has succeeded. {@link PollRetries} asks for that one. */
  synchronized void pollFailed() {
    poll = Poll.ASKED_FOR;
  }

  /** A poll makes up for it: at once, or after a growing wait if reads keep failing. */
  synchronized void readFailed() {
    BackOff backOff = new BackOff(interval, PollRetries.LONGEST_WAIT);
    recoveryPollAt = failedReads == 0 ? now() : now().plus(backOff.after(failedReads));
    failedReads++;
    poll = Poll.NEEDED;
    notifyAll();
  }

  /** Throws a cancellation if the thread is interrupted. */
  synchronized Step awaitStep() {
    try {
      while (true) {
        Instant now = now();
        Instant pollAt = nextPollAt();
        Instant readAt = nextReadAt();
        if (!pollAt.isAfter(now)) {
          poll = Poll.ASKED_FOR;
          pollsSpacedUntil = Collections.max(List.of(pollsSpacedUntil, now)).plus(interval);
          return Step.ASK_FOR_POLL;
        }
        if (!readAt.isAfter(now)) {
          return Step.READ_RECORDS;
        }
        Instant next = Collections.min(List.of(pollAt, readAt));
        if (next.equals(NEVER)) {
          wait();
        } else {
          wait(Duration.between(now, next).toMillis() + 1);
        }
      }
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }

  private Instant nextPollAt() {
    if (poll != Poll.NEEDED) {
      return NEVER;
    }
    Instant allowedAt = pollsSpacedUntil.minus(interval.multipliedBy(POLLS_IN_A_BURST - 1));
    return recoveryPollAt == null ? allowedAt : Collections.max(List.of(allowedAt, recoveryPollAt));
  }

  private Instant nextReadAt() {
    boolean waitsForPoll = poll == Poll.ASKED_FOR || poll == Poll.BEGUN || recoveryPollAt != null;
    return waitsForPoll ? NEVER : records.nextReadAt().orElse(NEVER);
  }

  synchronized List<WaitingRecords.Entry> takeRecords() {
    return records.take(now());
  }

  synchronized void readSucceeded(List<WaitingRecords.Entry> notShown) {
    failedReads = 0;
    afterAdding(records.askAgain(notShown));
  }

  synchronized void readPostponed(List<WaitingRecords.Entry> unread) {
    afterAdding(records.keep(unread));
  }

  /** Leaves everything to the timed polls. */
  synchronized void clear() {
    records.clear();
    poll = Poll.NOT_NEEDED;
  }
}
