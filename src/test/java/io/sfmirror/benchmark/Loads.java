package io.sfmirror.benchmark;

import static io.sfmirror.benchmark.Benchmark.ROWS;
import static io.sfmirror.benchmark.Benchmark.RUNS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** First loads and small merges from an instant Salesforce, beside the database's bare load. */
final class Loads {
  private static final String BARE = "bare load, ";
  private static final String OURS = "sfmirror, ";
  private static final String HASHING = "with two hashed columns";
  private static final String BASELINE = "the baseline";
  private static final String INSERTING = "sfmirror by INSERT";
  private static final String NEWEST = OURS + Order.NEWEST_FIRST.label;
  private static final String HASH_RULE =
      "privacy: {hash: [Newest__c.Field9__c, Newest__c.Field10__c], hashKey:"
          + " the-key-of-the-benchmark}";

  private final Sfmirror sfmirror;
  private final Target target;
  private final Timings timings = new Timings();

  Loads(Sfmirror sfmirror) {
    this.sfmirror = sfmirror;
    this.target = sfmirror.target();
  }

  /** The loads take turns, so that a machine that slows down affects all alike. */
  void measure() throws Exception {
    for (int run = 0; run < RUNS; run++) {
      if (target.is("sqlserver")) {
        // Babelfish, which stands in for it, is too slow for more.
        compare(Order.ASCENDING, "Fifth__c", ROWS / 5);
        continue;
      }
      if (!target.is("duckdb")) {
        compare(Order.NEWEST_FIRST, Order.NEWEST_FIRST.object, ROWS);
      }
      if (target.is("postgresql")) {
        sync(HASHING, sfmirror.withLines(HASH_RULE), Order.NEWEST_FIRST.object, ROWS);
        for (Sfmirror baseline : sfmirror.baseline().stream().toList()) {
          sync(BASELINE, baseline, Order.NEWEST_FIRST.object, ROWS);
        }
      }
      compare(Order.ASCENDING, Order.ASCENDING.object, ROWS);
      changeSome();
    }
    if (target.is("mysql")) {
      String url =
          target.url() + (target.url().contains("?") ? "&" : "?") + "allowLoadLocalInfile=false";
      sync(INSERTING, new Sfmirror(sfmirror.org(), new Target(url)), Order.ASCENDING.object, ROWS);
    }
    for (String api : target.is("postgresql") ? List.of("bulk", "soap") : List.<String>of()) {
      load(
          "long texts over " + api,
          sfmirror,
          "Texts0__c",
          PageServer.TEXT_ROWS,
          () -> sfmirror.run("{name: 'Texts*', api: " + api + "}", "sync", "--create-missing"));
    }
    target.reset();

    timings.print();
    Stream.of(Order.values())
        .forEach(order -> timings.printRatio(OURS + order.label, BARE + order.label));
    timings.printRatio(INSERTING, BARE + Order.ASCENDING.label);
    timings.printRatio(HASHING, NEWEST);
    timings.printRatio(NEWEST + Timings.CPU, BASELINE + Timings.CPU);
  }

  private void compare(Order order, String object, int rows) throws Exception {
    Path file = Benchmark.FOLDER.resolve(object + ".tsv");
    if (!Files.exists(file)) {
      Target.writeFile(file, rows, order);
    }
    load(
        BARE + order.label,
        sfmirror,
        object,
        rows,
        () -> target.bareLoad(file, Target.tableOf(object)));
    sync(OURS + order.label, sfmirror, object, rows);
  }

  private void changeSome() throws Exception {
    target.settle();
    timings.time(
        "1,000 changes",
        () ->
            Benchmark.require(
                sfmirror.run(Order.ASCENDING.object, "sync").at("/objects/0/updated").asLong(),
                PageServer.CHANGED_ROWS));
  }

  private void sync(String what, Sfmirror program, String object, int rows) throws Exception {
    load(what, program, object, rows, () -> program.run(object, "sync"));
  }

  /**
   * Every load starts from the empty table that init creates, and its rows are counted after it.
   */
  private void load(String what, Sfmirror creator, String object, int rows, Timings.Work work)
      throws Exception {
    target.reset();
    creator.run(object, "init");
    timings.time(what, work);
    target.requireRows(object, rows);
  }
}
