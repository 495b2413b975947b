package io.sfmirror.benchmark;

import io.sfmirror.simulator.LinkModel;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Measures the whole sfmirror process. See docs/performance.md. */
public final class Benchmark {
  static final int ROWS = Integer.getInteger("benchmark.rows", 1_000_000);
  static final int RUNS = Integer.getInteger("benchmark.runs", 3);
  static final String CLASS_PATH = System.getProperty("java.class.path");
  static final Path FOLDER = Path.of("target", "benchmark").toAbsolutePath();

  /** A model of a real org. Recorded jobs took 3, 7 and 17 seconds. */
  static final LinkModel LINK =
      new LinkModel(Duration.ofMillis(200), Duration.ofSeconds(7), 400_000);

  private Benchmark() {}

  static boolean includes(String part) {
    return !List.of(System.getProperty("benchmark.skip", "").split(",")).contains(part);
  }

  static void require(long found, long expected) {
    if (found != expected) {
      throw new IllegalStateException(found + " instead of " + expected);
    }
  }

  public static void main(String[] arguments) throws Exception {
    java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.OFF);
    Files.createDirectories(FOLDER);
    System.out.printf(
        Locale.ROOT,
        "Java %s, %d cores.%n",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors());
    // The library turns durability off, which no real server does.
    try (EmbeddedPostgres postgres =
        EmbeddedPostgres.builder()
            .setServerConfig("fsync", "on")
            .setServerConfig("synchronous_commit", "on")
            .start()) {
      List<Target> targets =
          Stream.concat(
                  Stream.of(
                      postgres.getJdbcUrl("postgres", "postgres"),
                      "jdbc:duckdb:" + FOLDER.resolve("benchmark.duckdb")),
                  Stream.of(
                      System.getenv().getOrDefault("SFMIRROR_BENCHMARK_URLS", "").split("\\s+")))
              .filter(
                  url -> !url.isEmpty() && url.contains(System.getProperty("benchmark.only", "")))
              .map(Target::new)
              .toList();
      String trino = System.getenv("SFMIRROR_TEST_TRINO");
      if (trino != null && trino.contains(System.getProperty("benchmark.only", ""))) {
        Target target = new Target(trino);
        System.out.println("\nA lakehouse, " + target.label());
        withPageServer(1, (org, server) -> new Lakehouse(new Sfmirror(org, target)).measureLoads());
        Lakehouse.measureIdleRun(target);
      }
      if (targets.isEmpty()) {
        return;
      }
      if (includes("loads") || includes("history") || includes("link")) {
        withPageServer(targets.size(), (org, server) -> measureRows(targets, org, server));
      }
      if (includes("files")) {
        System.out.println("\nFiles, " + targets.get(0).label());
        Downloads.measure(targets.get(0));
      }
      Events.measure(targets);
      for (Target target : includes("org") ? targets : List.<Target>of()) {
        System.out.println("\nA whole org, " + target.label());
        try (WholeOrg org = new WholeOrg()) {
          org.measure(target);
        }
      }
    } finally {
      try (Stream<Path> files = Files.walk(FOLDER)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private interface Measurement {
    void run(String org, Process server) throws Exception;
  }

  private static void withPageServer(int targets, Measurement measurement) throws Exception {
    System.out.printf(
        Locale.ROOT,
        "Rendering %,d rows of %d columns and %d bytes of CSV.%n",
        ROWS,
        Rows.FIELDS.size(),
        Pages.csvSize(Rows.FIELDS));
    Process server =
        new ProcessBuilder(
                Sfmirror.JAVA,
                "-Xmx3g",
                "-Dbenchmark.rows=" + ROWS,
                "-Dbenchmark.runs=" + RUNS,
                "-XX:+UseSerialGC",
                "-cp",
                CLASS_PATH,
                PageServer.class.getName(),
                "" + ROWS,
                "" + Loads.CHANGE_RUNS * targets)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      measurement.run(server.inputReader().readLine(), server);
    } finally {
      server.destroy();
    }
  }

  private static void measureRows(List<Target> targets, String org, Process server)
      throws Exception {
    for (Target target : includes("loads") ? targets : List.<Target>of()) {
      System.out.println("\nLoads, " + target.label());
      new Loads(new Sfmirror(org, target)).measure();
    }
    for (Target target : includes("history") ? targets : List.<Target>of()) {
      System.out.println("\nHistory, " + target.label());
      Merges.measure(new Sfmirror(org, target));
    }
    if (includes("link")) {
      System.out.println("\nOver the slow link, " + targets.get(0).label());
      server.outputWriter().append("\n").flush();
      SlowLink.measure(
          new Sfmirror(org, targets.get(0)), Long.parseLong(server.inputReader().readLine()));
    }
  }
}
