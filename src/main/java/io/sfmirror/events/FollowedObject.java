package io.sfmirror.events;

import static java.util.Objects.requireNonNull;

import io.sfmirror.command.EventCallBudget;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.LogContext;
import io.sfmirror.salesforce.events.ChangeEvents;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One object with {@code events: true}. Its stream fills its backlog, and its worker, on another
 * thread, reads the records or asks for a poll.
 */
final class FollowedObject {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedObject.class);

  /** What all followed objects share. */
  record Shared(
      RecordReader reader,
      EventCallBudget budget,
      OrgClock clock,
      StatusSaver statuses,
      Executor threads,
      Consumer<String> makeDue,
      EventFollower.Observer observer) {}

  /** What the last successful poll went by. */
  private record Polled(ReplicatedObject object, String orgId) {}

  private final String name;
  private final Shared shared;
  private final Backlog backlog;
  private final ObjectStream stream;
  private final FutureTask<?> worker = new FutureTask<>(this::work, null);
  private final AtomicBoolean workerHasStarted = new AtomicBoolean();
  // Within this process, reads for events and the object's jobs wait for each other. At the table's
  // own lock, a poll would be postponed instead.
  private final ReentrantLock turn = new ReentrantLock(/* fair= */ true);
  private volatile Polled polled;
  private volatile @Nullable Duration lastDelay;

  FollowedObject(ReplicatedObject object, String orgId, Shared shared) {
    this.name = object.name();
    this.shared = shared;
    this.polled = new Polled(object, orgId);
    this.backlog = new Backlog(name, requireNonNull(object.settings().eventInterval()));
    this.stream = new ObjectStream(name, backlog, shared.clock, this::stateChanged);
  }

  String table() {
    return polled.object.table().name();
  }

  Backlog backlog() {
    return backlog;
  }

  EventStatus status() {
    return stream.status(lastDelay);
  }

  /** Each successful poll is a chance for a stream that has stopped to start again. */
  void pollSucceeded(ReplicatedObject object, String orgId, ChangeEvents events) {
    polled = new Polled(object, orgId);
    backlog.pollSucceeded();
    shared.budget.shortage().ifPresentOrElse(this::pause, () -> stream.start(events, orgId));
  }

  private void pause(String why) {
    stream.pause(why);
    backlog.clear();
  }

  /** An object whose stream never opens needs no worker, and keeps to its timed polls. */
  private void stateChanged(EventStatus.State state) {
    if (state == EventStatus.State.LISTENING && !workerHasStarted.getAndSet(true)) {
      shared.threads.execute(worker);
    }
    shared.statuses.saveSoon();
  }

  private void work() {
    LogContext.log(
        List.of(name),
        () -> {
          while (true) {
            take(backlog.awaitStep());
          }
        });
  }

  private void take(Backlog.Step step) {
    Optional<String> shortage = shared.budget.shortage();
    if (shortage.isPresent()) {
      pause(shortage.get());
    } else if (step == Backlog.Step.ASK_FOR_POLL) {
      shared.makeDue.accept(name);
    } else {
      inTurn(this::readRecords);
      shared.statuses.saveSoon();
    }
  }

  private void readRecords() {
    List<WaitingRecords.Entry> entries = backlog.takeRecords();
    if (entries.isEmpty()) {
      // A flood has replaced them with a poll.
      return;
    }
    try {
      shared
          .reader
          .read(polled.object, polled.orgId, entries)
          .ifPresentOrElse(
              this::noteRead,
              () ->
                  fallBackToPoll(
                      "Its table has been changed since the last poll, as by 'erase' or another"
                          + " program."));
    } catch (Cancellation e) {
      throw e;
    } catch (RuntimeException | Error e) {
      LOG.debug("{}: the read for its events failed", name, e);
      Failure why = Failure.of(e);
      if (why.code().postpones()) {
        LOG.info("{}: its events have to wait. {}", name, why.getMessage());
        backlog.readPostponed(entries);
      } else {
        fallBackToPoll(why.getMessage());
      }
    }
  }

  private void noteRead(RecordReader.Outcome outcome) {
    backlog.readSucceeded(outcome.notShown());
    outcome.delays().stream()
        .max(Comparator.naturalOrder())
        .ifPresent(longest -> lastDelay = longest);
    shared.observer.read(name, outcome.counts(), outcome.delays(), outcome.problems());
  }

  private void fallBackToPoll(String why) {
    LOG.warn("{}: the records that events named are left to a poll. {}", name, why);
    backlog.readFailed();
  }

  /** Waits until no other thread works on the object's table. */
  void inTurn(Runnable work) {
    try {
      turn.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
    try {
      work.run();
    } finally {
      turn.unlock();
    }
  }

  boolean isWaitingForTurn() {
    return turn.hasQueuedThreads();
  }

  void stop() {
    stream.stop();
    worker.cancel(/* mayInterruptIfRunning= */ true);
  }
}
