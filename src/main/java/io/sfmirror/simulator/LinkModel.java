package io.sfmirror.simulator;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How long a client waits for the simulated org. It is a model, in which all calls and jobs are
 * alike.
 *
 * @param latency added to every call
 * @param jobTime how long a Bulk job runs, by the org's clock
 * @param bytesPerSecond what one connection carries of a reply, after compression; 0 for no limit
 */
public record LinkModel(Duration latency, Duration jobTime, long bytesPerSecond) {
  public static final LinkModel INSTANT = new LinkModel(Duration.ZERO, Duration.ZERO, 0);
  private static final int PIECE = 1 << 14;

  void waitOutLatency() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(latency.toNanos());
  }

  /**
   * Each piece takes its own time, so a client that stops reading for a while cannot catch up
   * later.
   */
  void send(byte[] body, OutputStream out) throws IOException, InterruptedException {
    if (bytesPerSecond == 0) {
      out.write(body);
      return;
    }
    for (int from = 0; from < body.length; from += PIECE) {
      int length = Math.min(PIECE, body.length - from);
      TimeUnit.NANOSECONDS.sleep(TimeUnit.SECONDS.toNanos(length) / bytesPerSecond);
      out.write(body, from, length);
      out.flush();
    }
  }
}
