package io.sfmirror.benchmark;

import static io.sfmirror.benchmark.Benchmark.ROWS;
import static io.sfmirror.benchmark.Benchmark.RUNS;
import static java.util.stream.Collectors.joining;

import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.Simulator;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Loads into Trino by Parquet and by JSON, beside Trino's own INSERT, and an idle run. */
final class Lakehouse {
  private static final String LARGE = Target.SCHEMA + ".sf_large__c";
  private static final String BY_PARQUET = "sfmirror by Parquet";
  private static final String INSERT = "Trino's INSERT from the same files";
  private static final String BARE_INSERT = "the same without extended statistics";
  private static final String BY_JSON = "sfmirror by JSON, a tenth of the rows";
  private static final int IDLE_OBJECTS = 20;

  private final Sfmirror byJson;
  private final Sfmirror byParquet;
  private final Target target;
  private final Timings timings = new Timings();

  Lakehouse(Sfmirror sfmirror) {
    this.byJson = sfmirror;
    this.byParquet = sfmirror.stagingIn(Benchmark.FOLDER.resolve("staging"));
    this.target = sfmirror.target();
  }

  void measure() throws Exception {
    measureLoads();
    measureIdleRun();
  }

  private void measureLoads() throws Exception {
    // A server that has just started is several times as slow as one that has been at work.
    load("warming up", byParquet, "Large__c", ROWS);
    for (int run = 0; run < RUNS; run++) {

      load(BY_PARQUET, byParquet, "Large__c", ROWS);
      insertFromTheStagedFiles();
    }
    timings.time(
        "1,000 changes",
        () ->
            Benchmark.require(
                byParquet.run("Large__c", "sync", "--verbose").at("/objects/0/updated").asLong(),
                PageServer.CHANGED_ROWS));
    System.out.println("  Statements for those changes: " + Sfmirror.statementsLogged());
    load(BY_JSON, byJson, "Tenth__c", ROWS / 10);
    target.reset();
    timings.print();
    timings.printRatio(BY_PARQUET, INSERT);
    timings.printRatio(BY_PARQUET, BARE_INSERT);
  }

  /** The work table is kept, as it is the staged files. */
  private void load(String what, Sfmirror sfmirror, String object, int rows) throws Exception {
    target.reset();
    sfmirror.run(object, "init");
    timings.time(what, () -> sfmirror.run(object, "sync", "--keep-work-tables"));
    target.requireRows(object, rows);
  }

  private void insertFromTheStagedFiles() throws Exception {
    String columns = Rows.FIELDS.stream().map(Rows::name).collect(joining(", "));
    String copy = Target.SCHEMA + ".copy";
    try (Connection connection = target.connect();
        Statement statement = connection.createStatement()) {
      String insert =
          "INSERT INTO %s (%s) SELECT %s FROM %s"
              .formatted(copy, columns, columns, workTable(statement));
      for (String what : List.of(INSERT, BARE_INSERT)) {
        statement.execute("CREATE TABLE " + copy + " (LIKE " + LARGE + ")");
        timings.time(what, () -> Benchmark.require(statement.executeUpdate(insert), ROWS));
        statement.execute("DROP TABLE " + copy);
        statement.execute(
            "SET SESSION "
                + connection.getCatalog()
                + ".collect_extended_statistics_on_write = false");
      }
    }
  }

  private static String workTable(Statement statement) throws SQLException {
    try (ResultSet row =
        statement.executeQuery("SHOW TABLES FROM " + Target.SCHEMA + " LIKE 'sfw%'")) {
      row.next();
      return Target.SCHEMA + "." + row.getString(1);
    }
  }

  private void measureIdleRun() throws Exception {
    Org org = new Org(Instant::now);
    org.advance(Duration.ofDays(-1));
    for (int i = 0; i < IDLE_OBJECTS; i++) {
      org.define(WholeOrg.madeUp("Object" + i + "__c", 80)).insert(Map.of());
    }
    org.advance(Duration.ofDays(1));
    try (Simulator simulator = new Simulator(org, 0)) {
      Sfmirror sfmirror = new Sfmirror(simulator.url(), target);
      Timings timings = new Timings();
      timings.time(
          "first run of 20 objects", () -> sfmirror.run("'*'", "sync", "--create-missing"));
      timings.time(
          "idle run of 20 objects",
          () -> WholeOrg.requireIdle(sfmirror.run("'*'", "sync", "--verbose")));
      timings.print();
      System.out.println("  Statements of the idle run: " + Sfmirror.statementsLogged());
    }
    target.reset();
  }
}
