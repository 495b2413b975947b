package io.sfmirror.failure;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounded retries with growing waits.
 *
 * @param times how often work is repeated after its first failure
 * @param delay the first wait; each further one doubles, up to a ceiling
 */
public record Retries(int times, Duration delay) {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final int CEILING = 32;

  /** Runs the work, repeating it after failures that the test accepts. */
  public <T> T run(String what, Predicate<Failure> repeatable, Supplier<T> work) {
    RetryPolicy<T> policy =
        RetryPolicy.<T>builder()
            .handleIf(failure -> failure instanceof Failure known && repeatable.test(known))
            .withMaxRetries(times)
            .withBackoff(delay, delay.multipliedBy(CEILING))
            .withJitter(0.2)
            .onRetryScheduled(
                event ->
                    LOG.warn(
                        "{}: retry {} of {} in {} ms, after: {}",
                        what,
                        event.getAttemptCount(),
                        times,
                        event.getDelay().toMillis(),
                        event.getLastException().getMessage()))
            .build();
    try {
      return Failsafe.with(policy).get(work::get);
    } catch (FailsafeException e) {
      throw e.getCause() instanceof InterruptedException ? Cancellation.ofThisThread() : e;
    }
  }
}
