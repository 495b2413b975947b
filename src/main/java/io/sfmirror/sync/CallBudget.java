package io.sfmirror.sync;

import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.Probe;

/**
 * Sizes work by the API calls that are left above the reserve. A step that meets the reserve before
 * its commit has wasted its calls, and would do so again in every run.
 */
record CallBudget(long callsLeft) {
  private static final int PLENTY_OF_CALLS = 300;
  // A quarter of the smallest page, as several objects are read at once.
  private static final int CAUTIOUS_ROWS_PER_CALL = SoapApi.SMALLEST_PAGE / 4;
  private static final int MOST_KEPT_FROM_PROBES = 20;
  private static final long ROWS_IF_TOO_MANY_TO_COUNT = 1_000_000;

  boolean isShort() {
    return callsLeft < PLENTY_OF_CALLS;
  }

  /** {@code rows} may be one of {@link Probe}'s constants. */
  boolean isShortFor(long rows) {
    long assumed = rows == Probe.TOO_MANY_TO_COUNT ? ROWS_IF_TOO_MANY_TO_COUNT : rows;
    return callsLeft - PLENTY_OF_CALLS < Math.max(0, assumed) / CAUTIOUS_ROWS_PER_CALL;
  }

  /** Some calls are kept back, or no run would have any for the changes that the probes find. */
  long callsForProbes() {
    return Math.max(1, callsLeft - Math.min(callsLeft / 2, MOST_KEPT_FROM_PROBES));
  }

  /** How many Ids one step may list, and still have the calls to read all of their rows whole. */
  int idsPerStep() {
    // One call lists the Ids, and one is lost to a page that is not full.
    long pages = Math.max(1, Math.min(callsLeft - 2, PLENTY_OF_CALLS));
    return (int) Math.min(Extractor.IDS_PER_QUERY, pages * SoapApi.SMALLEST_PAGE);
  }

  /** How many Ids to ask for, while it is not known how many rows Salesforce puts in a page. */
  int firstBatch() {
    return isShort() ? (int) Math.max(1, callsLeft / 4) : Extractor.IDS_PER_QUERY;
  }

  /** As many as half of the calls will pay for, going by what the last batch has cost. */
  int batchAfter(int lastIds, long lastCalls) {
    return isShort()
        ? (int)
            Math.max(1, Math.min(idsPerStep(), lastIds * (callsLeft / 2) / Math.max(1, lastCalls)))
        : Extractor.IDS_PER_QUERY;
  }
}
