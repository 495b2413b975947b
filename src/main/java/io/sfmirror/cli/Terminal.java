package io.sfmirror.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.secret.Secrets;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a command has of its surroundings: streams and variables. Errors and logs pass through the
 * secrets' filter.
 */
public final class Terminal {
  private static final String RED = "\033[31m";
  private static final String YELLOW = "\033[33m";
  private static final String PLAIN = "\033[0m";

  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;

  private final @Nullable Keyboard keyboard;
  private final Secrets secrets = new Secrets();
  private volatile Runnable canceller = () -> {};

  /** Where the answers to questions come from. Each method gives null at the end of input. */
  public interface Keyboard {
    @Nullable String readLine();

    /** Does not show what is typed. */
    @Nullable String readSecret();
  }

  /** {@code keyboard} is null unless a person is at the other end. */
  public Terminal(
      PrintWriter out,
      PrintWriter err,
      Map<String, String> environment,
      @Nullable Keyboard keyboard) {
    this.out = out;
    this.err = err;
    this.environment = environment;
    this.keyboard = keyboard;
  }

  /** Output is UTF-8 whatever the locale, as cron often sets none. */
  static Terminal ofProcess() {
    return new Terminal(
        writer(FileDescriptor.out),
        writer(FileDescriptor.err),
        System.getenv(),
        isTerminal() ? keyboardOf(requireNonNull(System.console())) : null);
  }

  private static Keyboard keyboardOf(java.io.Console console) {
    return new Keyboard() {
      @Override
      public @Nullable String readLine() {
        return console.readLine();
      }

      @Override
      public @Nullable String readSecret() {
        char[] typed = console.readPassword();
        return typed == null ? null : new String(typed);
      }
    };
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
    return keyboard != null;
  }

  @Nullable Keyboard keyboard() {
    return keyboard;
  }

  /** On a terminal, a word for a failure is red and one for a warning is yellow. */
  String coloured(String word) {
    if (!isInteractive() || !environment.getOrDefault("NO_COLOR", "").isEmpty()) {
      return word;
    }
    return switch (word) {
      case "failed", "error", "problem", "differs" -> RED + word + PLAIN;
      case "postponed", "warning" -> YELLOW + word + PLAIN;
      default -> word;
    };
  }

  /**
   * Prints a warning or an error. On a terminal, long lines are wrapped between words.
   *
   * @param kind a word such as "error". Its first occurrence in the text is coloured, after the
   *     wrapping, as colour codes take no room on the screen.
   */
  void printNote(String kind, String text) {
    String fitted =
        isInteractive()
            ? text.lines().map(line -> TextTable.wrap(line, 2)).collect(joining("\n"))
            : text;
    err.println(fitted.replaceFirst(kind, coloured(kind)));
  }

  /** Prints a line to stdout as it is. */
  void println(String line) {
    out.println(line);
  }

  /** Prints a sentence to stdout, wrapped between words. */
  void say(String text) {
    out.println(TextTable.wrap(text, 0));
  }

  /** For text that starts this far into its line. Off a terminal it stays one line, for grep. */
  String wrapped(String text, int indent) {
    return isInteractive() ? TextTable.wrap(text, indent) : text;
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
    return fail(thrown, json, 0, line -> printNote("error", "error: " + line));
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
