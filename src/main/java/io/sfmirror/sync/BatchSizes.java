package io.sfmirror.sync;

/** The sizes for a series of look-ups by Id, of which each should fit the calls that are left. */
final class BatchSizes {
  private final Source source;
  private int lastSize;
  private long callsBeforeLast;

  BatchSizes(Source source) {
    this.source = source;
  }

  /** Call it only after the previous batch has been read, as it measures the calls that took. */
  int next() {
    long calls = source.extractor().apiCalls();
    lastSize =
        lastSize == 0
            ? source.budget().firstBatch()
            : source.budget().batchAfter(lastSize, calls - callsBeforeLast);
    callsBeforeLast = calls;
    return lastSize;
  }
}
