package io.sfmirror.cli;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.report.Progress;

/** Passes progress on to the display, and also to the health check and the metrics. */
record Monitored(Progress display, Health health, Metrics metrics) implements Progress {
  @Override
  public Task start(String object, String what, long total) {
    Task shown = display.start(object, what, total);
    Runnable progress = health.progressOf(object);
    return new Task() {
      @Override
      public void advance(long rows) {
        progress.run();
        shown.advance(rows);
      }

      @Override
      public void close() {
        shown.close();
      }
    };
  }

  @Override
  public void loaded(String object) {
    health.loaded(object);
  }

  @Override
  public void committed(String object, Upkeep owed) {
    health.committed(object, owed);
    metrics.record(object, owed);
  }
}
