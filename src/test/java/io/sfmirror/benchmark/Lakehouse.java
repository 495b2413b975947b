package io.sfmirror.benchmark;

import static io.sfmirror.benchmark.Benchmark.ROWS;
import static io.sfmirror.benchmark.Benchmark.RUNS;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Loads into Trino by Parquet and by JSON, beside Trino's own INSERT, and small changes. */
final class Lakehouse {
  private static final String LARGE = Target.SCHEMA + ".sf_large__c";
  private static final String BY_PARQUET = "sfmirror by Parquet";
  private static final String INSERT = "Trino's INSERT from the same files";
  private static final String BY_JSON = "sfmirror by JSON, a tenth of the rows";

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
    // A server that has just started is several times as slow as one that has been at work.
    load("warming up", byParquet, "Large__c", ROWS);
    for (int run = 0; run < RUNS; run++) {

      load(BY_PARQUET, byParquet, "Large__c", ROWS);
      insertFromTheStagedFiles();
    }
    // The first also removes the kept work table.
    change();
    timings.time("1,000 changes", this::change);
    List<String> all = Sfmirror.statementsLogged();
    // From taking its lease up to the look for erasures, with which every run ends.
    long ofObject =
        all.stream()
            .dropWhile(sql -> !sql.matches(".*SQL: update \\S*sfmirror_leases.*"))
            .takeWhile(sql -> !sql.endsWith("'sfmirror_erasures'"))
            .count();
    System.out.println(
        "  Statements for those changes: " + ofObject + " of the run's " + all.size());
    load(BY_JSON, byJson, "Tenth__c", ROWS / 10);
    target.reset();
    timings.print();
    timings.printRatio(BY_PARQUET, INSERT);
  }

  private void change() throws Exception {
    Benchmark.require(
        byParquet.run("Large__c", "sync", "--verbose").at("/objects/0/updated").asLong(),
        PageServer.CHANGED_ROWS);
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
      statement.execute("CREATE TABLE " + copy + " (LIKE " + LARGE + ")");
      timings.time(INSERT, () -> Benchmark.require(statement.executeUpdate(insert), ROWS));
      statement.execute("DROP TABLE " + copy);
    }
  }

  private static String workTable(Statement statement) throws SQLException {
    try (ResultSet row =
        statement.executeQuery("SHOW TABLES FROM " + Target.SCHEMA + " LIKE 'sfw%'")) {
      row.next();
      return Target.SCHEMA + "." + row.getString(1);
    }
  }
}
