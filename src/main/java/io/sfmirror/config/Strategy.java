package io.sfmirror.config;

/** Where the next window starts. */
public enum Strategy {
  TARGET_MAX,
  STORED,
  LAST_RUN,
  WINDOW
}
