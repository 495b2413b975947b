package io.sfmirror.daemon;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.report.Progress;

/** Passes progress on to the display, and also to the health check and the metrics. */
public record Monitored(Progress display, Health health, Metrics metrics) implements Progress {
  @Override
  public Bar start(String object, String what, long total) {
    Bar shown = display.start(object, what, total);
    Runnable progress = health.progressOf(object);
    return new Bar() {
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
  public void committed(String object, Upkeep pending) {
    health.committed(object, pending);
    metrics.record(object, pending);
  }
}
