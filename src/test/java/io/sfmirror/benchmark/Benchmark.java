package io.sfmirror.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sfmirror.simulator.Logins;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times the whole sfmirror process beside each database's bare load and a plain replicator. See
 * docs/performance.md.
 */
public final class Benchmark {
  private static final int ROWS = Integer.getInteger("benchmark.rows", 1_000_000);
  private static final int RUNS = Integer.getInteger("benchmark.runs", 3);
  private static final int CHANGE_RUNS = 5;
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Path FOLDER = Path.of("target", "benchmark").toAbsolutePath();
  private static final Path FILE = FOLDER.resolve("rows.tsv");
  private static final String LARGE = Target.SCHEMA + ".sf_large__c";

  private interface Work {
    void run() throws Exception;
  }

  private final String org;
  private final Target target;
  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

  private Benchmark(String org, Target target) {
    this.org = org;
    this.target = target;
  }

  public static void main(String[] arguments) throws Exception {
    java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.OFF);
    Files.createDirectories(FOLDER);
    List<String> urls =
        new ArrayList<>(
            Stream.of(System.getenv().getOrDefault("SFMIRROR_BENCHMARK_URLS", "").split("\\s+"))
                .filter(url -> !url.isEmpty())
                .toList());
    Process server =
        new ProcessBuilder(
                JAVA,
                "-Xmx3g",
                "-XX:+UseSerialGC",
                "-cp",
                CLASS_PATH,
                PageServer.class.getName(),
                "" + ROWS,
                "" + CHANGE_RUNS * (urls.size() + 2))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    // The library turns durability off, which no real server does.
    try (EmbeddedPostgres postgres =
        EmbeddedPostgres.builder()
            .setServerConfig("fsync", "on")
            .setServerConfig("synchronous_commit", "on")
            .start()) {
      urls.addAll(
          0,
          List.of(
              postgres.getJdbcUrl("postgres", "postgres"),
              "jdbc:duckdb:" + FOLDER.resolve("benchmark.duckdb")));
      System.out.printf(
          Locale.ROOT,
          "Rendering %,d rows of %d columns. Java %s, %d cores.%n",
          ROWS,
          Rows.FIELDS.size(),
          Runtime.version(),
          Runtime.getRuntime().availableProcessors());
      Target.writeFile(FILE, ROWS);
      System.out.println(Pages.csvSize(Rows.FIELDS) + " bytes of CSV a row.");
      String org = server.inputReader().readLine();
      for (String url : urls) {
        if (url.contains(System.getProperty("benchmark.only", ""))) {
          new Benchmark(org, new Target(url)).measure();
        }
      }
    } finally {
      server.destroy();
      try (Stream<Path> files = Files.list(FOLDER)) {
        files.map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private void measure() throws Exception {
    System.out.println("\n" + target.label());
    for (int run = 0; run < RUNS; run++) {
      load("bare load", "Large__c", ROWS, () -> target.bareLoad(FILE, LARGE));
      if (target.is("mysql")) {
        Target inserting =
            new Target(
                target.url()
                    + (target.url().contains("?") ? "&" : "?")
                    + "allowLoadLocalInfile=false");
        load("sfmirror by INSERT", "Large__c", ROWS, () -> sfmirror(inserting, "Large__c", "sync"));
      }
      if (!target.is("duckdb")) {
        load(
            "plain replicator",
            "Large__c",
            ROWS,
            () ->
                execute(
                    List.of(
                        JAVA,
                        "-Xmx256m",
                        "-cp",
                        CLASS_PATH,
                        PlainReplicator.class.getName(),
                        org,
                        target.url(),
                        LARGE)));
      }
      loadAndChange(
          "sfmirror, a tenth of the rows",
          "1,000 changes into a tenth",
          "Small__c",
          ROWS / 10,
          run == RUNS - 1);
      loadAndChange("sfmirror", "1,000 changes", "Large__c", ROWS, run == RUNS - 1);
    }
    for (String api : List.of("bulk", "soap")) {
      load(
          "long texts over " + api,
          "Texts0__c",
          PageServer.TEXT_ROWS,
          () -> sfmirror(target, "{name: 'Texts*', api: " + api + "}", "sync", "--create-missing"));
    }
    String hundred = "Account, Contact, Opportunity, 'Item*'";
    sfmirror(target, hundred, "sync", "--create-missing");
    time(
        "idle run of 100 objects",
        () ->
            System.out.println(
                "  API calls of the idle run: "
                    + sfmirror(target, hundred, "sync").path("apiCalls")));
    target.reset();

    seconds.forEach(
        (what, times) ->
            System.out.printf(
                Locale.ROOT,
                "  %-32s %6.1f s   %s%n",
                what,
                median(what),
                times.stream().map(time -> String.format(Locale.ROOT, "%.1f", time)).toList()));
    ratio("sfmirror", "bare load");
    ratio("sfmirror by INSERT", "bare load");
    ratio("plain replicator", "sfmirror");
    ratio("1,000 changes", "1,000 changes into a tenth");
    ratio("sfmirror", "sfmirror, a tenth of the rows");
  }

  private void loadAndChange(
      String loading, String changing, String object, int rows, boolean change) throws Exception {
    load(loading, object, rows, () -> sfmirror(target, object, "sync"));
    for (int run = 0; change && run < CHANGE_RUNS; run++) {
      target.settle();
      long read = target.is("duckdb") ? 0 : target.rowsRead();
      time(
          changing,
          () ->
              require(
                  sfmirror(target, object, "sync").at("/objects/0/updated").asLong(),
                  PageServer.CHANGED_ROWS));
      if (run == CHANGE_RUNS - 1 && !target.is("duckdb")) {
        target.settle();
        System.out.printf(
            Locale.ROOT,
            "  Rows that the server read for %s: %,d%n",
            changing,
            target.rowsRead() - read);
      }
    }
  }

  /**
   * Every load starts from the empty table that init creates, and its rows are counted afterwards.
   */
  private void load(String what, String object, int rows, Work work) throws Exception {
    target.reset();
    sfmirror(target, object, "init");
    time(what, work);
    require(
        target.number(
            "SELECT COUNT(*) FROM " + Target.SCHEMA + ".sf_" + object.toLowerCase(Locale.ROOT)),
        rows);
  }

  private static void require(long rows, long expected) {
    if (rows != expected) {
      throw new IllegalStateException(rows + " rows instead of " + expected);
    }
  }

  private void time(String what, Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    seconds.computeIfAbsent(what, key -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
  }

  private double median(String what) {
    return seconds.get(what).stream().sorted().toList().get(seconds.get(what).size() / 2);
  }

  private void ratio(String one, String other) {
    if (seconds.containsKey(one)) {
      System.out.printf(
          Locale.ROOT, "  %5.2fx  %s / %s%n", median(one) / median(other), one, other);
    }
  }

  private JsonNode sfmirror(Target into, String objects, String... arguments) throws Exception {
    Path config =
        Files.writeString(
            FOLDER.resolve("sfmirror.yaml"),
            """
            salesforce: {url: '%s', clientId: %s, clientSecret: %s}
            target: {url: '%s', schema: %s}
            objects: [%s]
            """
                .formatted(
                    org,
                    Logins.CLIENT_ID,
                    Logins.CLIENT_SECRET,
                    into.url(),
                    Target.SCHEMA,
                    objects));
    List<String> command =
        new ArrayList<>(List.of(JAVA, "-Xmx256m", "-jar", "target/sfmirror.jar"));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--json", "--config", config.toString()));
    return new ObjectMapper().readTree(execute(command));
  }

  private static String execute(List<String> command) throws Exception {
    Path log = FOLDER.resolve("stderr.log");
    Process process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(Files.readString(log));
    }
    return out;
  }
}
