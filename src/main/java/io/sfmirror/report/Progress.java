package io.sfmirror.report;

import io.sfmirror.checkpoint.Upkeep;

/** Hears how objects are getting on. Called from several threads. */
public interface Progress {
  /** {@code what} follows the object's name in a display. {@code total} is negative if unknown. */
  Bar start(String object, String what, long total);

  /** A direct load has committed more rows. */
  default void loaded(String object) {}

  /** The object's changes, or a step of its upkeep, have been committed. */
  default void committed(String object, Upkeep pending) {}

  /** One extract. */
  interface Bar extends AutoCloseable {
    /** With 0, Salesforce has prepared more rows but sent none yet. */
    void advance(long rows);

    @Override
    default void close() {}
  }
}
