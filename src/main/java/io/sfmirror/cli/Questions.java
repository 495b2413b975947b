package io.sfmirror.cli;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.threads.Threads;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the person at the terminal. If there is none, each question has its default for an answer.
 */
final class Questions {
  private final Terminal terminal;
  private final Terminal.@Nullable Keyboard keyboard;

  Questions(Terminal terminal, boolean mayAsk) {
    this.terminal = terminal;
    this.keyboard = mayAsk ? terminal.keyboard() : null;
  }

  boolean canAsk() {
    return keyboard != null;
  }

  /** An empty answer stands for the default. */
  String ask(String question, String usual) {
    if (keyboard == null) {
      return usual;
    }
    String answer =
        read(question + (usual.isEmpty() ? "" : " [" + usual + "]") + ": ", keyboard::readLine)
            .strip();
    return answer.isEmpty() ? usual : answer;
  }

  /** The default is not shown either. */
  String askSecret(String question, String usual) {
    if (keyboard == null) {
      return usual;
    }
    String answer =
        read(
            question + (usual.isEmpty() ? " (not shown): " : " [as before]: "),
            keyboard::readSecret);
    return answer.isEmpty() ? usual : answer;
  }

  boolean confirm(String question, boolean usual) {
    while (true) {
      String answer = ask(question, usual ? "yes" : "no");
      if (answer.matches("(?i)y|yes|n|no")) {
        return answer.matches("(?i)y|yes");
      }
      terminal.println("Answer yes or no.");
    }
  }

  /** On a thread of its own, as Ctrl-C cannot interrupt a read from the terminal. */
  private String read(String prompt, Supplier<@Nullable String> input) {
    terminal.out().print(prompt);
    terminal.out().flush();
    FutureTask<Optional<String>> reading = new FutureTask<>(() -> Optional.ofNullable(input.get()));
    Threads.daemon("keyboard", reading).start();
    return Threads.await(reading).orElseThrow(Cancellation::ofThisThread);
  }
}
