package io.sfmirror.events;

import io.sfmirror.sync.FeatureReports;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one object's stream of change events is doing. The times are by this machine's clock.
 *
 * @param reason why it is not listening, and what to do about that
 * @param received the events since {@code run} started
 * @param delay the longest time from a commit in Salesforce to the table, in the latest read
 * @param reportedAt when all this was so
 */
public record EventStatus(
    State state,
    @Nullable String reason,
    long received,
    @Nullable Instant lastEventAt,
    @Nullable Duration delay,
    Instant reportedAt)
    implements FeatureReports.StatusDetail {
  /** {@code run} stores the status at least this often, so that a killed one can be told apart. */
  static final Duration REPORTED_EVERY = Duration.ofMinutes(1);

  private static final int MISSED_REPORTS_UNTIL_STOPPED = 5;

  /** The names are stored, in lower case. */
  public enum State {
    STARTING,
    LISTENING,
    /** The stream was lost, and is being opened again. */
    RECONNECTING,
    /** The org's deliveries or API calls are running short. */
    PAUSED,
    /** Salesforce refuses the stream, as when Change Data Capture is off. */
    UNAVAILABLE,
    /** No {@code run} is following the object. */
    STOPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** For an object that no {@code run} has followed yet. */
  public static EventStatus never(Instant now) {
    return new EventStatus(
        State.STOPPED, "Only 'sfmirror run' listens to them.", 0, null, null, now);
  }

  public EventStatus stopped(String why) {
    return new EventStatus(State.STOPPED, why, received, lastEventAt, delay, reportedAt);
  }

  /** What a stored status means now. */
  EventStatus asOf(Instant now) {
    boolean isOutdated =
        reportedAt.plus(REPORTED_EVERY.multipliedBy(MISSED_REPORTS_UNTIL_STOPPED)).isBefore(now);
    return isOutdated && state != State.STOPPED
        ? stopped("'sfmirror run' has not reported since " + reportedAt + ".")
        : this;
  }

  /** Null unless events fail to arrive. */
  @Override
  public @Nullable String warning() {
    return reason == null
        ? null
        : "Change events are not arriving, so changes wait for the next poll. " + reason;
  }
}
