package io.sfmirror.objects;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Says whether an object's turn has come. */
public interface Due {
  Due ALWAYS = (object, every, lastStart, now) -> true;

  /**
   * {@code every} is the object's own interval, if it has one, and {@code lastStart} the start of
   * its last successful run. Both times are by Salesforce's clock.
   */
  boolean test(String object, @Nullable Duration every, @Nullable Instant lastStart, Instant now);
}
