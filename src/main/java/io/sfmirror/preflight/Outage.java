package io.sfmirror.preflight;

import io.sfmirror.failure.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, for one run, that an object has spent all its retries on a server that is down. The
 * objects after it then fail at once, and do not each wait as long.
 */
public final class Outage {
  private volatile @Nullable Failure found;

  public void note(Failure failure) {
    if (failure.isOutage()) {
      found = failure;
    }
  }

  /** An object has got through, so the server is back. */
  public void end() {
    found = null;
  }

  public void throwIfKnown() {
    Failure known = found;
    if (known != null) {
      throw known;
    }
  }

  public boolean isOfDatabase() {
    Failure known = found;
    return known != null && known.code() == Failure.Code.DATABASE_ACCESS;
  }
}
