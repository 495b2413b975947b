package io.sfmirror.report;

/**
 * How a table's files stand.
 *
 * @param downloaded by this run
 * @param pending the length of the queue
 * @param failed those in the queue whose last download failed
 */
public record FileCounts(long downloaded, long pending, long failed) {
  public static final FileCounts NONE = new FileCounts(0, 0, 0);

  public FileCounts plus(FileCounts other) {
    return new FileCounts(
        downloaded + other.downloaded, pending + other.pending, failed + other.failed);
  }

  /** The later one says how the queue stands. */
  public FileCounts followedBy(FileCounts later) {
    return new FileCounts(downloaded + later.downloaded, later.pending, later.failed);
  }
}
