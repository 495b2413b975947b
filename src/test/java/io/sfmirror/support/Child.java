package io.sfmirror.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.cli.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * sfmirror in a process of its own, for what only a real process shows: signals and its streams.
 */
public final class Child implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;
  private final List<String> lines = new ArrayList<>();

  /** Stdout and stderr arrive as one stream. */
  public Child(String... arguments) throws IOException {
    this(Map.of(), arguments);
  }

  public Child(Map<String, String> environment, String... arguments) throws IOException {
    this(Main.class, environment, List.of(arguments));
  }

  /** Starts a command with --verbose, and returns once it stands still at the point. */
  public static Child pausedAt(PausePoint point, String... arguments) throws IOException {
    List<String> all = new ArrayList<>(List.of(point.name()));
    all.addAll(List.of(arguments));
    all.add("--verbose");
    Child child = new Child(PausingMain.class, Map.of(), all);
    // This fails only if the process has ended, so none is left behind.
    child.await(PausingMain.announcement(point));
    return child;
  }

  private Child(Class<?> main, Map<String, String> environment, List<String> arguments)
      throws IOException {
    List<String> command = new ArrayList<>(ChildJvm.command());
    command.add(
        "-Djava.io.tmpdir="
            + environment.getOrDefault("TMPDIR", Path.of("target").toAbsolutePath().toString()));
    command.add(main.getName());
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    process = builder.start();
    output = process.inputReader(UTF_8);
  }

  /** Reads up to the first line that passes the test. Null if the process ends first. */
  public String readUntil(Predicate<String> wanted) throws IOException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      lines.add(line);
      if (wanted.test(line)) {
        return line;
      }
    }
    return null;
  }

  public String await(String text) throws IOException {
    String line = readUntil(next -> next.contains(text));
    assertThat(line).as("a line with '%s' in %s", text, lines).isNotNull();
    return line;
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public List<String> lines() {
    return lines;
  }

  /** Sends SIGTERM, and returns the exit code. */
  public int terminate() throws IOException {
    // Process.destroy would also close the stream.
    process.toHandle().destroy();
    return finish();
  }

  public int signal(String name) throws IOException {
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().onExit().join();
    return finish();
  }

  /** Sends SIGKILL. */
  public void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  public int finish() throws IOException {
    readUntil(line -> false);
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() throws IOException {
    kill();
    output.close();
  }
}
