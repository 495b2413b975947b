package io.sfmirror.events;

import io.sfmirror.daemon.Scheduler;
import io.sfmirror.events.pubsub.ChangeEvents;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.report.LogContext;
import io.sfmirror.sync.Job;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One object with {@code events: true}. Its stream fills its backlog, from which a read of some
 * records, or a poll, goes on the object's queue.
 */
final class FollowedObject implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedObject.class);

  /** What all followed objects share. */
  record Shared(
      RecordReader reader,
      EventCallBudget budget,
      OrgClock clock,
      StatusSaver statuses,
      Scheduler scheduler,
      @Nullable EventMetrics metrics) {}

  /** What the last successful poll went by. */
  private record Polled(ReplicatedObject object, String orgId) {}

  private final String name;
  private final Shared shared;
  private final Backlog backlog;
  private final ObjectStream stream;
  private volatile Polled polled;
  private volatile @Nullable Duration lastDelay;

  FollowedObject(ReplicatedObject object, String orgId, Shared shared) {
    this.name = object.name();
    this.shared = shared;
    this.polled = new Polled(object, orgId);
    this.backlog =
        new Backlog(
            name,
            object.settings().groups().get(EventSettings.GROUP).interval(),
            step -> LogContext.log(List.of(name), () -> take(step)));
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

  /** An object whose stream never opens keeps to its timed polls. */
  private void stateChanged(EventStatus.State state) {
    if (state == EventStatus.State.LISTENING) {
      backlog.setStarted(true);
    }
    shared.statuses.saveSoon();
  }

  private void take(Backlog.Step step) {
    Optional<String> shortage = shared.budget.shortage();
    if (shortage.isPresent()) {
      pause(shortage.get());
      backlog.readEnded();
    } else if (step == Backlog.Step.ASK_FOR_POLL) {
      shared.scheduler.makeDue(name);
    } else {
      shared.scheduler.add(this);
    }
  }

  @Override
  public String object() {
    return name;
  }

  @Override
  public void readChanges() {
    LogContext.log(List.of(name), this::readRecords);
  }

  @Override
  public void finish() {
    backlog.readEnded();
    shared.statuses.saveSoon();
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
    if (shared.metrics != null) {
      shared.metrics.record(name, outcome);
    }
  }

  private void fallBackToPoll(String why) {
    LOG.warn("{}: the records that events named are left to a poll. {}", name, why);
    backlog.readFailed();
  }

  void stop() {
    stream.stop();
    backlog.setStarted(false);
    backlog.clear();
  }
}
