package io.sfmirror.support;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What a command on another thread logs, for a test to wait on. SQL statements are left out. */
public final class Log {
  // Only a failing test waits this long.
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final List<String> all = new ArrayList<>();
  private final List<String> unclaimed = new ArrayList<>();

  private final Map<Thread, List<String>> linesByThread = new HashMap<>();

  synchronized void add(String line) {
    linesByThread.computeIfAbsent(Thread.currentThread(), thread -> new ArrayList<>()).add(line);
    if (!line.contains(" debug SQL: ")) {
      all.add(line);
      unclaimed.add(line);
      notifyAll();
    }
  }

  /**
   * The first line with the pattern that no earlier call has returned. It may have come already.
   */
  public synchronized String await(String pattern) {
    Predicate<String> matches = Pattern.compile(pattern).asPredicate();
    waitUntil(() -> unclaimed.stream().anyMatch(matches), "a line with " + pattern);
    String line = unclaimed.stream().filter(matches).findFirst().orElseThrow();
    unclaimed.remove(line);
    return line;
  }

  /** Tries the assertions now, and again after each new line, until they hold. */
  public void awaitThat(Runnable assertions) {
    while (true) {
      int seen = lines().size();
      try {
        assertions.run();
        return;
      } catch (AssertionError notYet) {
        waitUntil(() -> all.size() > seen, notYet.getMessage());
      }
    }
  }

  /** The lines so far are no longer returned by {@link #await}. */
  public synchronized void skip() {
    unclaimed.clear();
    linesByThread.clear();
  }

  /**
   * The SQL that the thread which logged this line had sent by then, since the last {@link #skip}.
   */
  public synchronized List<String> statementsBefore(String line) {
    List<String> ofThread =
        linesByThread.values().stream()
            .filter(lines -> lines.contains(line))
            .findFirst()
            .orElseThrow();
    return Result.statementsIn(ofThread.subList(0, ofThread.indexOf(line)).stream());
  }

  public synchronized List<String> lines() {
    return List.copyOf(all);
  }

  public List<String> lines(String pattern) {
    return lines().stream().filter(Pattern.compile(pattern).asPredicate()).toList();
  }

  private synchronized void waitUntil(BooleanSupplier condition, String what) {
    Instant end = Instant.now().plus(PATIENCE);
    try {
      while (!condition.getAsBoolean()) {
        long millis = Duration.between(Instant.now(), end).toMillis();
        if (millis <= 0) {
          throw new AssertionError("Waited in vain for " + what + "\n" + String.join("\n", all));
        }
        wait(millis);
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
