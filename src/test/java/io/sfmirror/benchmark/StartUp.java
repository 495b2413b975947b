package io.sfmirror.benchmark;

import static java.util.Objects.requireNonNullElse;

/** What cron pays for every run: a sync of one object in which nothing has changed. */
final class StartUp {
  private static final String OBJECT = "Idle__c";
  private static final String OURS = "idle sync of one object";
  private static final String BASELINE = "the baseline";
  private static final int RUNS = 11;

  private StartUp() {}

  static void measure(Sfmirror sfmirror) throws Exception {
    Sfmirror baseline = sfmirror.baseline().orElse(null);
    sfmirror.target().reset();
    // The baseline may be unable to read what a later release has stored.
    requireNonNullElse(baseline, sfmirror).run(OBJECT, "sync", "--create-missing");
    sfmirror.run(OBJECT, "sync");

    Timings timings = new Timings();
    for (int run = 0; run < RUNS; run++) {
      timings.time(OURS, () -> WholeOrg.requireIdle(sfmirror.run(OBJECT, "sync")));
      if (baseline != null) {
        timings.time(BASELINE, () -> WholeOrg.requireIdle(baseline.run(OBJECT, "sync")));
      }
    }
    sfmirror.target().reset();
    timings.print();
    timings.printRatio(OURS, BASELINE);
  }
}
