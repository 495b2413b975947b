package io.sfmirror.events;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/** Salesforce's time without an API call: this machine's, corrected as the last cycle found it. */
final class OrgClock implements Supplier<Instant> {
  private volatile Duration ahead = Duration.ZERO;

  void set(Instant orgTime, Instant localTime) {
    ahead = Duration.between(localTime, orgTime);
  }

  @Override
  public Instant get() {
    return Instant.now().plus(ahead);
  }
}
