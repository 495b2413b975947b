package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** Syncs of which each has only so many API calls, and begins after the last one's look-back. */
public record ShortRuns(Scenario s, int calls) {
  public Result once() {
    s.leaveApiCalls(calls);
    Result result = s.json("sync");
    assertThat(result.code()).as("exit code of %s", result).isIn(Exit.OK, Exit.POSTPONED);
    s.passMinutes(15);
    return result;
  }

  /** Until one exits 0. Afterwards the org has calls to spare again. */
  public List<Result> untilDone(int mostRuns) {
    List<Result> runs = new ArrayList<>();
    do {
      assertThat(runs).as("runs that have not finished the work").hasSizeLessThan(mostRuns);
      runs.add(once());
    } while (runs.get(runs.size() - 1).code() != Exit.OK);
    s.leaveApiCalls(1_000_000);
    return runs;
  }
}
