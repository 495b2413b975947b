package io.sfmirror.events;

import io.sfmirror.events.pubsub.ChangeNotice;
import io.sfmirror.failure.BackOff;
import io.sfmirror.report.LogContext;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one object's events call for: reading some records, or a poll. It gathers them until their
 * time has come, and then hands over one step at a time. Nothing that calls it ever waits.
 */
final class Backlog {
  private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);
  // Polls come at once. But if they are needed all the time, only one comes in each interval.
  private static final int POLLS_IN_A_BURST = 3;
  private static final Instant NEVER = Instant.MAX;

  /** What is to go on the object's queue. */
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
  // the next may come once this time is at most POLLS_IN_A_BURST - 1 intervals ahead.
  private Instant pollsSpacedUntil = now();
  // After a failed read, no other is tried until a poll has succeeded, which is due at this time.
  private @Nullable Instant recoveryPollAt;
  private int failedReads;
  private final Runnable handOverDueStep;
  // From when a read is handed over until it has ended.
  private boolean isReading;
  private boolean isStarted;
  private @Nullable Future<?> timer;

  /** {@code action} is called on the timer's thread, and must not block. */
  Backlog(String object, Duration interval, Consumer<Step> action) {
    this.handOverDueStep = LogContext.carriedInto(() -> takeStep().ifPresent(action));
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
    setTimer();
  }

  /** A poll that has begun already may be too early to see the change, so another follows it. */
  synchronized void needPoll(String why) {
    if (poll == Poll.NOT_NEEDED || poll == Poll.BEGUN) {
      LOG.info("{}: it is due for a poll, as {}", object, why);
      poll = Poll.NEEDED;
      setTimer();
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
    setTimer();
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
    setTimer();
  }

  /** No step is handed over before this, nor after it is called with false. */
  synchronized void setStarted(boolean started) {
    isStarted = started;
    setTimer();
  }

  /** For every read that was handed over, however it has ended. */
  synchronized void readEnded() {
    isReading = false;
    setTimer();
  }

  private void setTimer() {
    if (timer != null) {
      timer.cancel(/* mayInterruptIfRunning= */ false);
    }
    Instant next = Collections.min(List.of(nextPollAt(), nextReadAt()));
    Instant now = now();
    timer =
        !isStarted || isReading || next.equals(NEVER)
            ? null
            : Threads.later(
                next.isAfter(now) ? Duration.between(now, next) : Duration.ZERO, handOverDueStep);
  }

  private synchronized Optional<Step> takeStep() {
    Instant now = now();
    Step step = null;
    if (isStarted && !isReading && !nextPollAt().isAfter(now)) {
      poll = Poll.ASKED_FOR;
      pollsSpacedUntil = Collections.max(List.of(pollsSpacedUntil, now)).plus(interval);
      step = Step.ASK_FOR_POLL;
    } else if (isStarted && !isReading && !nextReadAt().isAfter(now)) {
      isReading = true;
      step = Step.READ_RECORDS;
    }
    setTimer();
    return Optional.ofNullable(step);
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
