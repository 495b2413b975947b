package io.sfmirror.events;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.rows.ChangeNotice;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one object's events call for: reading some records, or a poll. The stream adds to it without
 * ever waiting, and the object's worker waits on it.
 */
final class Backlog {
  private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

  /** What the worker does next. */
  enum Step {
    READ_RECORDS,
    ASK_FOR_POLL
  }

  /** Records are read only while no poll is needed, as that may have to add a column first. */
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
  private Instant nextPollAt = Instant.MIN;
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
    // A timed poll ends any longer wait after failed reads.
    nextPollAt = Collections.min(List.of(nextPollAt, now().plus(interval)));
    if (poll == Poll.BEGUN) {
      poll = Poll.NOT_NEEDED;
      notifyAll();
    }
  }

  /** No record is read until a poll has succeeded. {@link PollRetries} asks for that one. */
  synchronized void pollFailed() {
    poll = Poll.ASKED_FOR;
  }

  /** A poll makes up for it: at once, or after a growing wait if reads keep failing. */
  synchronized void readFailed() {
    if (failedReads > 0) {
      nextPollAt = now().plus(BackOff.after(failedReads, interval));
    }
    failedReads++;
    poll = Poll.NEEDED;
    notifyAll();
  }

  /** Throws a cancellation if the thread is interrupted. */
  synchronized Step awaitStep() {
    try {
      while (true) {
        Optional<Instant> due =
            switch (poll) {
              case NOT_NEEDED -> records.nextReadAt();
              case NEEDED -> Optional.of(nextPollAt);
              case ASKED_FOR, BEGUN -> Optional.empty();
            };
        Instant now = now();
        if (due.isEmpty()) {
          wait();
        } else if (due.get().isAfter(now)) {
          TimeUnit.MILLISECONDS.timedWait(this, Duration.between(now, due.get()).toMillis() + 1);
        } else if (poll == Poll.NEEDED) {
          poll = Poll.ASKED_FOR;
          nextPollAt = now.plus(interval);
          return Step.ASK_FOR_POLL;
        } else {
          return Step.READ_RECORDS;
        }
      }
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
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
