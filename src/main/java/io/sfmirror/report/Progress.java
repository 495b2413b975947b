package io.sfmirror.report;

/** Hears how extracts are getting on. Called from several threads. */
public interface Progress {

  /** {@code total} is negative if unknown. */
  Task start(String name, long total);

  /** One extract. */
  interface Task extends AutoCloseable {
    void advance(long rows);

    @Override
    default void close() {}
  }
}
