package io.sfmirror.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sfmirror.simulator.Logins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs a packaged jar, in a process of its own, between an org and a database.
 *
 * @param moreOfTarget further keys of the config's target, each after a comma
 * @param moreLines further lines of the config
 */
record Sfmirror(
    String jar, String org, Target target, int connections, String moreOfTarget, String moreLines) {
  private static final int DEFAULT_CONNECTIONS = 5;

  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final Path LOG = Benchmark.FOLDER.resolve("stderr.log");

  Sfmirror(String org, Target target) {
    this("target/sfmirror.jar", org, target, DEFAULT_CONNECTIONS, "", "");
  }

  Sfmirror withConnections(int other) {
    return new Sfmirror(jar, org, target, other, moreOfTarget, moreLines);
  }

  Sfmirror stagingIn(Path folder) {
    return new Sfmirror(jar, org, target, connections, ", staging: '" + folder + "'", moreLines);
  }

  Sfmirror withLines(String lines) {
    return new Sfmirror(jar, org, target, connections, moreOfTarget, lines);
  }

  /** The jar that {@code -Dbenchmark.baseline} names, such as that of the last release. */
  Optional<Sfmirror> baseline() {
    return Optional.of(System.getProperty("benchmark.baseline", ""))
        .filter(other -> !other.isEmpty())
        .map(other -> new Sfmirror(other, org, target, connections, moreOfTarget, moreLines));
  }

  /**
   * {@code objects} are the items of the config's list. Returns the last JSON document that was
   * printed.
   */
  JsonNode run(String objects, String... arguments) throws Exception {
    Process process =
        new ProcessBuilder(command("", objects, arguments)).redirectError(LOG.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(out + Files.readString(LOG));
    }
    return new ObjectMapper().readTree(out.lines().reduce("", (earlier, later) -> later));
  }

  /** Starts {@code run --every 1h} for change events. It prints a line for each cycle. */
  Process follow(String eventsUrl, String objects) throws IOException {
    return new ProcessBuilder(
            command(
                ", eventsUrl: '" + eventsUrl + "'",
                objects,
                "run",
                "--every",
                "1h",
                "--create-missing"))
        .redirectError(LOG.toFile())
        .start();
  }

  private List<String> command(String moreOfSalesforce, String objects, String... arguments)
      throws IOException {
    Path config =
        Files.writeString(
            Benchmark.FOLDER.resolve("sfmirror.yaml"),
            """
            salesforce: {url: '%s', clientId: %s, clientSecret: %s, connections: %s%s}
            target: {url: '%s', schema: %s%s}
            objects: [%s]
            %s
            """
                .formatted(
                    org,
                    Logins.CLIENT_ID,
                    Logins.CLIENT_SECRET,
                    connections,
                    moreOfSalesforce,
                    target.url(),
                    Target.SCHEMA,
                    moreOfTarget + target.templates(),
                    objects,
                    moreLines));
    List<String> command = new ArrayList<>(List.of(JAVA, "-Xmx256m", "-jar", jar));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--json", "--config", config.toString()));
    return command;
  }

  /** The SQL statements that the last command logged, which it does with --verbose. */
  static List<String> statementsLogged() throws IOException {
    try (Stream<String> lines = Files.lines(LOG)) {
      return lines.filter(line -> line.contains(" debug SQL: ")).toList();
    }
  }
}
