package io.sfmirror.salesforce.http;

import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.threads.Threads;
import java.net.http.HttpHeaders;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps all calls back for as long as a Retry-After header has asked. The header applies to the
 * whole server, not only to the call that received it.
 */
final class RetryAfter {
  private static final Logger LOG = LoggerFactory.getLogger(RetryAfter.class);
  // A run does not hold its locks through a longer pause. It leaves the work to a later run.
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  // So that one absurd header cannot silence a scheduler for good.
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  private long endNanos = System.nanoTime();

  synchronized void note(HttpHeaders failedReply) {
    Duration pause = askedBy(failedReply);
    if (pause.compareTo(remaining()) > 0) {
      endNanos = System.nanoTime() + pause.toNanos();
    }
  }

  /** The header has seconds or a date. A date is measured by the server's own clock. */
  static Duration askedBy(HttpHeaders headers) {
    String value = headers.firstValue("Retry-After").orElse("0");
    try {
      Duration asked =
          value.matches("\\d{1,18}")
              ? Duration.ofSeconds(Long.parseLong(value))
              : Duration.between(
                  headers.firstValue("Date").map(RetryAfter::date).orElseGet(Instant::now),
                  date(value));
      return asked.isNegative() ? Duration.ZERO : Collections.min(List.of(asked, LONGEST_PAUSE));
    } catch (DateTimeException e) {
      return Duration.ZERO;
    }
  }

  private static Instant date(String text) {
    return DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from);
  }

  private synchronized Duration remaining() {
    return Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
  }

  /** Waits until the pause is over. Throws if it is longer than {@link #LONGEST_WAIT}. */
  void await() {
    for (Duration left = remaining(); !left.isZero(); left = remaining()) {
      // Rounded up, so that the last half second does not read as 0s.
      String length = Times.format(left.plusMillis(999));
      if (left.compareTo(LONGEST_WAIT) > 0) {
        throw new Failure(
            Failure.Code.API_LIMIT,
            "Salesforce has asked for no more calls for " + length + " (Retry-After).",
            "A later run goes on.");
      }
      LOG.info("Waiting {}, as Salesforce has asked (Retry-After)", length);
      Threads.sleep(left);
    }
  }
}
