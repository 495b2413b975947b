package io.sfmirror.sync;

/** The sizes for a series of look-ups by Id, of which each should fit the calls that are left. */
final class BatchSizes {
  private final Source source;
  private int lastSize;
  private long callsBeforeLast;

  BatchSizes(Source source) {
    this.source = source;
  }

  /** The batch of the size before must be done. */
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
