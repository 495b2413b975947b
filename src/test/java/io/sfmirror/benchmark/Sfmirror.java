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
import java.util.stream.Stream;

/** Runs the packaged jar, in a process of its own, between an org and a database. */
record Sfmirror(String org, Target target, int connections, String moreOfTarget) {
  private static final int DEFAULT_CONNECTIONS = 5;
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final Path LOG = Benchmark.FOLDER.resolve("stderr.log");

  Sfmirror(String org, Target target) {
    this(org, target, DEFAULT_CONNECTIONS);
  }

  Sfmirror(String org, Target target, int connections) {
    this(org, target, connections, "");
  }

  Sfmirror stagingIn(Path folder) {
    return new Sfmirror(org, target, connections, ", staging: '" + folder + "'");
  }

  /**
   * {@code objects} are the items of the config's list. Returns the last JSON document that was
   * printed.
   */
  JsonNode run(String objects, String... arguments) throws Exception {
    return new ObjectMapper()
        .readTree(
            execute(command("", objects, arguments)).lines().reduce("", (earlier, later) -> later));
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
                    objects));
    List<String> command =
        new ArrayList<>(List.of(JAVA, "-Xmx256m", "-jar", "target/sfmirror.jar"));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--json", "--config", config.toString()));
    return command;
  }

  /** How many SQL statements the last command logged, which it does with --verbose. */
  static long statementsLogged() throws IOException {
    try (Stream<String> lines = Files.lines(LOG)) {
      return lines.filter(line -> line.contains(" debug SQL: ")).count();
    }
  }

  static String execute(List<String> command) throws Exception {
    Process process = new ProcessBuilder(command).redirectError(LOG.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(Files.readString(LOG));
    }
    return out;
  }
}
