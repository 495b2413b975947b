package io.sfmirror.benchmark;

import io.sfmirror.simulator.LinkModel;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Measures the whole sfmirror process. See docs/performance.md.
 *
 * <p>-Dbenchmark.skip=link,org leaves out some of the parts trino, start, loads, history, link,
 * files, events and org. -Dbenchmark.only=mysql keeps the databases whose URL has that text.
 * -Dbenchmark.rows=200000 and -Dbenchmark.runs=1 make it shorter. -Dbenchmark.baseline=JAR also
 * measures another build. -Dsfmirror.recorded=FOLDER builds the whole org from recorded describes,
 * as for the published figures.
 *
 * <p>Without SFMIRROR_BENCHMARK_URLS and .ci/lakehouse, it measures an embedded PostgreSQL and
 * DuckDB. Stop Trino after its part, so that it does not slow the others.
 */
public final class Benchmark {
  static final int ROWS = Integer.getInteger("benchmark.rows", 1_000_000);
  static final int RUNS = Integer.getInteger("benchmark.runs", 3);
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
      Target main = new Target(postgres.getJdbcUrl("postgres", "postgres"));
      Process server = startPageServer();
      try {
        measureRows(main, server);
      } finally {
        server.destroy();
      }
      measure("files", main, () -> Downloads.measure(main));
      measure("events", main, () -> Events.measure(main));
      measure(
          "org",
          main,
          () -> {
            try (WholeOrg org = new WholeOrg()) {
              org.measure(main);
            }
          });
    } finally {
      try (Stream<Path> files = Files.walk(FOLDER)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private static Process startPageServer() throws IOException {
    return new ProcessBuilder(
            Sfmirror.JAVA,
            "-Xmx4g",
            "-Dbenchmark.rows=" + ROWS,
            "-Dbenchmark.runs=" + RUNS,
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            PageServer.class.getName())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  /** The parts that need the {@link PageServer}. */
  private static void measureRows(Target main, Process server) throws Exception {
    String org = server.inputReader().readLine();
    System.out.println(server.inputReader().readLine());

    String trino = System.getenv("SFMIRROR_TEST_TRINO");
    if (trino != null) {
      Target lake = new Target(trino);
      measure("trino", lake, () -> new Lakehouse(new Sfmirror(org, lake)).measure());
    }

    Sfmirror sfmirror = new Sfmirror(org, main);
    measure("start", main, () -> StartUp.measure(sfmirror));
    List<String> urls =
        new ArrayList<>(List.of(main.url(), "jdbc:duckdb:" + FOLDER.resolve("benchmark.duckdb")));
    urls.addAll(List.of(System.getenv().getOrDefault("SFMIRROR_BENCHMARK_URLS", "").split("\\s+")));
    for (Target target : urls.stream().filter(url -> !url.isEmpty()).map(Target::new).toList()) {
      measure("loads", target, () -> new Loads(new Sfmirror(org, target)).measure());
    }
    measure("history", main, () -> Merges.measure(sfmirror));

    server.outputWriter().append("\n").flush();
    server.inputReader().readLine();
    measure("link", main, () -> new SlowLink().measure(sfmirror));
  }

  private static void measure(String part, Target target, Timings.Work work) throws Exception {
    if (includes(part) && target.url().contains(System.getProperty("benchmark.only", ""))) {
      System.out.println("\n" + part + ", on " + target.label());
      work.run();
    }
  }
}
