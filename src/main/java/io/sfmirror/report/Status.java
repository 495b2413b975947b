package io.sfmirror.report;

import java.util.Locale;

/** How one object fared in a run. */
public enum Status {
  OK,
  FAILED,
  POSTPONED,
  SKIPPED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
