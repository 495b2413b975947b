package io.sfmirror.config;

/** What a sync does about an object that has no table yet. */
public enum NewObjects {
  CREATE,
  /** Leaves it out if a pattern chose it. One that is named still fails. */
  SKIP,
  FAIL
}
