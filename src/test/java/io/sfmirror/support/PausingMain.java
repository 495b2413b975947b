package io.sfmirror.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.cli.Main;
import io.sfmirror.cli.Terminal;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;

/** sfmirror, but it stands still for ever at the {@link PausePoint} of its first argument. */
public final class PausingMain {
  private PausingMain() {}

  static String announcement(PausePoint point) {
    return "paused at " + point;
  }

  public static void main(String[] arguments) {
    PausePoint point = PausePoint.valueOf(arguments[0]);
    Predicate<String> reached = point.watcher();
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter log =
        new PrintWriter(System.err, true, UTF_8) {
          // Synchronized, so that any other thread stops at its next statement too.
          @Override
          public synchronized void println(String line) {
            super.println(line);
            if (reached.test(line)) {
              super.println(announcement(point));
              new Semaphore(0).acquireUninterruptibly();
            }
          }
        };
    System.exit(
        Main.run(
            new Terminal(out, log, System.getenv(), null),
            Arrays.copyOfRange(arguments, 1, arguments.length)));
  }
}
