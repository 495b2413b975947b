package io.sfmirror.benchmark;

/** Merges of many changed rows, with history and without. */
final class Merges {
  private static final String PLAIN = "Edited0__c";
  private static final String WITH_HISTORY = "{name: Edited1__c, history: true}";

  private Merges() {}

  static void measure(Sfmirror sfmirror) throws Exception {
    Target target = sfmirror.target();
    Timings timings = new Timings();
    target.reset();
    timings.time("first load", () -> sfmirror.run(PLAIN, "sync", "--create-missing"));
    target.settle();
    timings.time(
        "first load with history", () -> sfmirror.run(WITH_HISTORY, "sync", "--create-missing"));
    for (int run = 0; run < Benchmark.RUNS; run++) {
      merge(sfmirror, timings, "merge", PLAIN);
      merge(sfmirror, timings, "merge with history", WITH_HISTORY);
    }
    Benchmark.require(
        target.number("SELECT COUNT(*) FROM " + Target.SCHEMA + ".sf_edited1__c_versions"),
        Benchmark.ROWS + (long) Benchmark.RUNS * PageServer.EDITED_ROWS);
    target.reset();
    timings.print();
    timings.printRatio("merge with history", "merge");
    timings.printRatio("first load with history", "first load");
  }

  private static void merge(Sfmirror sfmirror, Timings timings, String what, String object)
      throws Exception {
    sfmirror.target().settle();
    timings.time(
        what,
        () ->
            Benchmark.require(
                sfmirror.run(object, "sync").at("/objects/0/updated").asLong(),
                PageServer.EDITED_ROWS));
  }
}
