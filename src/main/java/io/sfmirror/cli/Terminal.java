package io.sfmirror.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.secret.Secrets;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What a command has of its surroundings: streams and variables. Errors and logs pass through the
 * secrets' filter.
 */
public final class Terminal {
  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;
  private final boolean interactive;
  private final Secrets secrets = new Secrets();
  private volatile Runnable canceller = () -> {};

  public Terminal(
      PrintWriter out, PrintWriter err, Map<String, String> environment, boolean interactive) {
    this.out = out;
    this.err = err;
    this.environment = environment;
    this.interactive = interactive;
  }

  /** Output is UTF-8 whatever the locale, as cron often sets none. */
  static Terminal ofProcess() {
    return new Terminal(
        writer(FileDescriptor.out), writer(FileDescriptor.err), System.getenv(), isTerminal());
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(
        new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)), true);
  }

  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    java.io.Console console = System.console();
    if (console == null || "dumb".equals(System.getenv("TERM"))) {
      return false;
    }
    try {
      // Java 22 to 24 return a console for redirected streams too.
      return Boolean.TRUE.equals(java.io.Console.class.getMethod("isTerminal").invoke(console));
    } catch (ReflectiveOperationException e) {
      return true;
    }
  }

  PrintWriter out() {
    return out;
  }

  PrintWriter err() {
    return err;
  }

  Map<String, String> environment() {
    return environment;
  }

  boolean isInteractive() {
    return interactive;
  }

  Secrets secrets() {
    return secrets;
  }

  void onStop(Runnable cancel) {
    canceller = cancel;
  }

  void cancel() {
    canceller.run();
  }

  /** Reports what ended the whole command, and returns the exit code. */
  int fail(Throwable thrown, boolean json) {
    return fail(thrown, json, 0, line -> err.println("error: " + line));
  }

  int fail(Throwable thrown, boolean json, long apiCalls, Consumer<String> errors) {
    Failure failure = Failure.of(thrown);
    boolean cancelled = thrown instanceof Cancellation;
    String message =
        secrets.redact(cancelled ? String.valueOf(thrown.getMessage()) : failure.getMessage());
    message.lines().forEach(errors);
    if (json) {
      out.println(Documents.of(List.of(), apiCalls, message));
    }
    return (cancelled ? ExitCode.POSTPONED : ExitCode.ofCommand(failure.code())).number();
  }
}
