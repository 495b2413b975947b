package io.sfmirror.benchmark;

/** What cron pays for every run: a sync of one object in which nothing has changed. */
final class StartUp {
  private static final String OBJECT = "Idle__c";
  private static final String OURS = "idle sync of one object";
  private static final String BASELINE = "the baseline";
  private static final int RUNS_IN_A_ROW = 3;

  private StartUp() {}

  static void measure(Sfmirror sfmirror) throws Exception {
    Timings timings = new Timings();
    for (int turn = 0; turn < Benchmark.RUNS; turn++) {
      timeIdleRuns(sfmirror, timings, OURS);
      for (Sfmirror baseline : sfmirror.baseline().stream().toList()) {
        timeIdleRuns(baseline, timings, BASELINE);
      }
    }
    sfmirror.target().reset();
    timings.print();
    timings.printRatio(OURS, BASELINE);
  }

  /** On tables of its own, as it would upgrade those of another release. */
  private static void timeIdleRuns(Sfmirror sfmirror, Timings timings, String what)
      throws Exception {
    sfmirror.target().reset();
    sfmirror.run(OBJECT, "sync", "--create-missing");
    for (int run = 0; run < RUNS_IN_A_ROW; run++) {
      timings.time(what, () -> WholeOrg.requireIdle(sfmirror.run(OBJECT, "sync")));
    }
  }
}
