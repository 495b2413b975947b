package io.sfmirror.events;

import io.sfmirror.events.EventStatus.State;
import io.sfmirror.events.pubsub.ChangeEvents;
import io.sfmirror.events.pubsub.ChangeNotice;
import io.sfmirror.events.pubsub.StreamFailure;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.LogContext;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that listens to one object's events, and its status. It hands them to the backlog, and
 * never touches the database.
 */
final class ObjectStream implements ChangeEvents.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectStream.class);

  private final String object;
  private final Backlog backlog;
  private final OrgClock clock;
  private final Consumer<State> onChangeOfState;
  // Null while it is stopped. A thread that has been told to stop no longer sets the state.
  private @Nullable Thread thread;
  private Instant stoppedAt = Instant.EPOCH;
  private Duration retryAfter = Duration.ZERO;
  private State state = State.STARTING;
  private @Nullable String reason;
  private long received;
  private @Nullable Instant lastEventAt;

  ObjectStream(String object, Backlog backlog, OrgClock clock, Consumer<State> onChangeOfState) {
    this.object = object;
    this.backlog = backlog;
    this.clock = clock;
    this.onChangeOfState = onChangeOfState;
  }

  /** Does nothing if it is listening, or if a refusal is too recent for another try. */
  synchronized void start(ChangeEvents events, String orgId) {
    if (thread == null
        && Duration.between(stoppedAt, clock.get()).abs().compareTo(retryAfter) >= 0) {
      thread =
          Threads.daemon(
              "events-" + object,
              () -> LogContext.log(List.of(object), () -> listen(events, orgId)));
      thread.start();
    }
  }

  private void listen(ChangeEvents events, String orgId) {
    try {
      events.listen(object, orgId, this);
    } catch (Cancellation e) {
      LOG.debug("{}: its stream was stopped", object);
    } catch (RuntimeException | Error e) {
      LOG.debug("{}: its stream failed", object, e);
      giveUp(Failure.of(e));
    }
  }

  private synchronized void giveUp(Failure why) {
    if (!isOwnThread()) {
      return;
    }
    thread = null;
    stoppedAt = clock.get();
    retryAfter = why instanceof StreamFailure refusal ? refusal.retryAfter() : Duration.ZERO;
    boolean isOutOfAllowance =
        why.code() == Failure.Code.API_LIMIT
            || (why instanceof StreamFailure refusal
                && refusal.kind() == StreamFailure.Kind.DELIVERIES);
    enter(isOutOfAllowance ? State.PAUSED : State.UNAVAILABLE, why.getMessage());
  }

  /** Stops listening until the next {@link #start}. */
  synchronized void pause(String why) {
    stop();
    enter(State.PAUSED, why);
  }

  synchronized void stop() {
    if (thread != null) {
      thread.interrupt();
      thread = null;
    }
  }

  private boolean isOwnThread() {
    return Thread.currentThread().equals(thread);
  }

  /** A stream that keeps failing is logged once, and not at every try. */
  private void enter(State next, @Nullable String why) {
    boolean isNew = next != state;
    state = next;
    reason = why;
    if (!isNew) {
      LOG.debug("{}: its stream is still {}. {}", object, next, why);
      return;
    }
    if (next == State.LISTENING) {
      LOG.info("{}: listening to its change events", object);
    } else {
      LOG.warn("{}: {}", object, status(null).warning());
    }
    onChangeOfState.accept(next);
  }

  synchronized EventStatus status(@Nullable Duration delay) {
    return new EventStatus(state, reason, received, lastEventAt, delay, nowInWholeSeconds());
  }

  private static Instant nowInWholeSeconds() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS);
  }

  @Override
  public synchronized void listening() {
    if (isOwnThread()) {
      enter(State.LISTENING, null);
    }
  }

  @Override
  public synchronized void reconnecting(String why) {
    if (isOwnThread()) {
      enter(State.RECONNECTING, why);
    }
  }

  @Override
  public void received(int events, List<ChangeNotice> notices) {
    synchronized (this) {
      received += events;
      lastEventAt = nowInWholeSeconds();
    }
    backlog.add(notices);
    LOG.debug("{}: received {} more of its events", object, events);
  }

  @Override
  public void needsPoll(String why) {
    backlog.needPoll(why);
  }
}
