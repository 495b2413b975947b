package io.sfmirror.benchmark;

import static io.sfmirror.benchmark.Benchmark.ROWS;
import static io.sfmirror.benchmark.Benchmark.RUNS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * First loads and merges from an instant Salesforce, beside the database's bare load and a plain
 * replicator.
 */
final class Loads {
  static final int CHANGE_RUNS = 5;
  private static final Path FILE = Benchmark.FOLDER.resolve("rows.tsv");
  private static final String LARGE = Target.SCHEMA + ".sf_large__c";

  private final Sfmirror sfmirror;
  private final Target target;
  private final Timings timings = new Timings();

  Loads(Sfmirror sfmirror) {
    this.sfmirror = sfmirror;
    this.target = sfmirror.target();
  }

  void measure() throws Exception {
    if (!Files.exists(FILE)) {
      Target.writeFile(FILE, ROWS);
    }
    for (int run = 0; run < RUNS; run++) {
      load("bare load", "Large__c", ROWS, () -> target.bareLoad(FILE, LARGE));
      if (target.is("mysql")) {
        Sfmirror inserting =
            new Sfmirror(
                sfmirror.org(),
                new Target(
                    target.url()
                        + (target.url().contains("?") ? "&" : "?")
                        + "allowLoadLocalInfile=false"));
        load("sfmirror by INSERT", "Large__c", ROWS, () -> inserting.run("Large__c", "sync"));
      }
      loadAndChange(
          "sfmirror, a tenth of the rows",
          "1,000 changes into a tenth",
          "Small__c",
          ROWS / 10,
          run == RUNS - 1);
      loadAndChange("sfmirror", "1,000 changes", "Large__c", ROWS, run == RUNS - 1);
    }
    if (Benchmark.includes("plain") && (target.is("postgresql") || target.is("mysql"))) {
      load(
          "plain replicator",
          "Large__c",
          ROWS,
          () ->
              Sfmirror.execute(
                  List.of(
                      Sfmirror.JAVA,
                      "-Xmx256m",
                      "-cp",
                      Benchmark.CLASS_PATH,
                      PlainReplicator.class.getName(),
                      sfmirror.org(),
                      target.url(),
                      LARGE)));
    }
    for (String api : Benchmark.includes("texts") ? List.of("bulk", "soap") : List.<String>of()) {
      load(
          "long texts over " + api,
          "Texts0__c",
          PageServer.TEXT_ROWS,
          () -> sfmirror.run("{name: 'Texts*', api: " + api + "}", "sync", "--create-missing"));
    }
    target.reset();

    timings.print();
    timings.printRatio("sfmirror", "bare load");
    timings.printRatio("sfmirror by INSERT", "bare load");
    timings.printRatio("plain replicator", "sfmirror");
    timings.printRatio("1,000 changes", "1,000 changes into a tenth");
    timings.printRatio("sfmirror", "sfmirror, a tenth of the rows");
  }

  private void loadAndChange(
      String loading, String changing, String object, int rows, boolean change) throws Exception {
    load(loading, object, rows, () -> sfmirror.run(object, "sync"));
    for (int run = 0; change && run < CHANGE_RUNS; run++) {
      target.settle();
      long read = target.countsRowsRead() ? target.rowsRead() : 0;
      timings.time(
          changing,
          () ->
              Benchmark.require(
                  sfmirror.run(object, "sync").at("/objects/0/updated").asLong(),
                  PageServer.CHANGED_ROWS));
      if (run == CHANGE_RUNS - 1 && target.countsRowsRead()) {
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
  private void load(String what, String object, int rows, Timings.Work work) throws Exception {
    target.reset();
    sfmirror.run(object, "init");
    timings.time(what, work);
    Benchmark.require(
        target.number(
            "SELECT COUNT(*) FROM " + Target.SCHEMA + ".sf_" + object.toLowerCase(Locale.ROOT)),
        rows);
  }
}
