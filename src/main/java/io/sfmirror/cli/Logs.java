package io.sfmirror.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.report.LogContext;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * Sends sfmirror's log to stderr, as text or JSON lines. Libraries stay silent: their failures
 * arrive as errors.
 */
final class Logs extends Handler {
  // Held, as the log manager keeps loggers only weakly.
  private static final Logger OWN = Logger.getLogger("io.sfmirror");

  private final Terminal terminal;

  private final boolean json;

  private Logs(Terminal terminal, boolean verbose, boolean json) {
    this.terminal = terminal;
    setLevel(verbose ? Level.FINE : Level.INFO);
    this.json = json;
  }

  /** Sends the log of this thread, and of the threads that it starts, to this terminal. */
  static synchronized void install(Terminal terminal, boolean verbose, boolean json) {
    Logs logs = new Logs(terminal, verbose, json);
    LogContext.sendTo(logs);
    if (OWN.getHandlers().length == 0) {
      silenceLibraries();
      OWN.setLevel(Level.INFO);
      OWN.addHandler(logs);
    }
    if (verbose) {
      OWN.setLevel(Level.FINE);
    }
  }

  static void silenceLibraries() {
    System.setProperty("org.jooq.no-logo", "true");
    System.setProperty("org.jooq.no-tips", "true");
    Logger.getLogger("").setLevel(Level.OFF);
    Stream.of(Logger.getLogger("").getHandlers()).forEach(Logger.getLogger("")::removeHandler);
  }

  /**
   * Only the process's first log is a registered handler. It passes each line to the log of the
   * calling thread, and prints it itself if that thread has none.
   */
  @Override
  public void publish(LogRecord record) {
    Logs own = LogContext.destination() instanceof Logs ofThread ? ofThread : this;
    if (own.isLoggable(record)) {
      own.print(record);
    }
  }

  private void print(LogRecord record) {
    int severity = record.getLevel().intValue();
    String level =
        severity > Level.WARNING.intValue()
            ? "error"
            : severity > Level.INFO.intValue()
                ? "warning"
                : severity > Level.CONFIG.intValue() ? "info" : "debug";
    StringWriter text = new StringWriter().append(record.getMessage());
    if (record.getThrown() != null) {
      record.getThrown().printStackTrace(new PrintWriter(text.append('\n')));
    }
    String message = terminal.secrets().redact(text.toString());
    String time = record.getInstant().truncatedTo(ChronoUnit.SECONDS).toString();
    if (json) {
      terminal.err().println(jsonLine(time, level, message));
    } else if (severity > Level.INFO.intValue()) {
      terminal.printNote(level, time + " " + level + " " + message);
    } else {
      terminal.err().println(time + " " + level + " " + message);
    }
  }

  private static String jsonLine(String time, String level, String message) {
    ObjectNode line = Documents.object().put("time", time).put("level", level);
    List<String> objects = LogContext.objects();
    if (objects.size() == 1) {
      line.put("object", objects.get(0));
    } else if (objects.size() > 1) {
      line.set("objects", Output.toJson(objects));
    }
    return line.put("message", message).toString();
  }

  @Override
  public void flush() {
    terminal.err().flush();
  }

  @Override
  public void close() {}
}
